import { expect, test } from 'vitest';
import { selfSigned } from '../support/self-signed.js';
import { SNOWFLAKE } from './driver.js';
import { all, failureOf, serve, useDrivers, using } from './rig.js';

const { openAll } = useDrivers();

const TOKEN = 'the-token-of-the-order-service';
const ADMIN_TOKEN = 'the-token-of-the-operator';

test('a token opens only the keys that it covers', async () => {
  const server = await serve({ env: { LEAFMINT_CLIENT_TOKEN: `${TOKEN} order*`, LEAFMINT_ADMIN_TOKEN: ADMIN_TOKEN } });
  await using(server, (connection) => connection.call(connection.admin, 'createKey', { appkey: 'order' }), ADMIN_TOKEN);
  await all(await openAll([server], { token: ` ${TOKEN} ` }), async (client) => {
    expect(await client.ids('next', 'order')).toHaveLength(1);
    expect(await failureOf(client.ids('next', 'invoice'))).toMatchObject({ code: 'PERMISSION_DENIED' });
  });
  for (const token of [undefined, 'a-token-that-nobody-knows']) {
    await all(await openAll([server], { token }), async (client) => {
      expect(await failureOf(client.ids('next', 'order'))).toMatchObject({ code: 'UNAUTHENTICATED' });
    });
  }
});

test('mutual TLS works with a list of servers, each checked under its own name', async () => {
  const [named, numbered, own] = ['DNS:localhost,DNS:ids.test', 'IP:127.0.0.1', 'DNS:client'].map(selfSigned);
  const tls = ({ certFile, keyFile }) => [
    '--tls-cert',
    certFile,
    '--tls-key',
    keyFile,
    '--tls-client-ca',
    own.certFile,
  ];
  const first = await serve({ args: tls(named) });
  const second = await serve({ args: tls(numbered), dataDir: first.dataDir });
  const byName = { address: `localhost:${first.port}` };
  const identity = { cert: own.certFile, certKey: own.keyFile };

  const sound = await Promise.all([
    openAll([second, byName], { ...identity, ca: named.certFile }),
    openAll([byName, second], { ...identity, ca: numbered.certFile }),
    openAll([first], { ...identity, ca: named.certFile, serverName: 'ids.test' }),
  ]);
  for (const [at, { address }] of [byName, second, first].entries()) {
    await all(sound[at], async (client) => {
      await client.ids('next', SNOWFLAKE, 1, 60_000);
      expect(await client.events('lease')).toMatchObject([{ address }]);
    });
  }

  const unsound = await Promise.all([
    openAll([first], { ...identity, ca: named.certFile }),
    openAll([byName], { ...identity, ca: own.certFile }),
    openAll([byName], { ca: named.certFile }),
    openAll([byName]),
  ]);
  await all(unsound.flat(), async (client) => {
    const { code } = await failureOf(client.ids('next', SNOWFLAKE, 1, 1_500));
    expect(code, client.sdk).toMatch(/UNAVAILABLE|DEADLINE_EXCEEDED/);
  });
});
