import { expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { all, createKey, failureOf, idsFrom, repeatsIn, serve, useDrivers } from './rig.js';

const { openAll } = useDrivers();

const region = (number: number) => serve({ args: ['--datacenter-bits', '1', '--datacenter', `${number}`] });

test('a formatted key gives the text that the server made for each ID, however it is drawn', async () => {
  const server = await serve();
  await all(await openAll([server]), async (client) => {
    const key = await createKey(server, { format: '订单-{seq:9}' });
    const texts = [
      ...(await client.texts('nextString', key, 100)),
      ...(await client.texts('takeStrings', key, 120_000)),
    ];
    const [number] = await client.ids('next', key);
    await client.warm(key, 50);
    texts.push(`订单-000${number}`, ...(await client.texts('nextStringNow', key, 50)));
    expect(texts.join(), client.sdk).toBe(
      idsFrom(1n, texts.length)
        .map((id) => `订单-${`${id}`.padStart(9, '0')}`)
        .join(),
    );
  });
});

test('dated, scrambled and strict keys have their formats too', async () => {
  const server = await serve();
  const clients = await openAll([server]);
  const kinds = [
    [{ format: 'ORD{yyyy}{MM}{dd}-{seq:6}' }, /^ORD20\d{6}-\d{6}$/],
    [{ format: 'cus_{base62:8}', scramble: true }, /^cus_\w{8}$/],
    [{ format: 'INV{yyyy}-{seq:6}', strict: true }, /^INV20\d\d-\d{6}$/],
  ] as const;
  for (const [settings, shape] of kinds) {
    const key = await createKey(server, settings);
    const draw = async (client) => [
      await client.texts('nextString', key, 40),
      await client.texts('takeStrings', key, 600),
    ];
    const texts = (await all(clients, draw)).flat(2);
    expect(texts.filter((text) => !shape.test(text))).toEqual([]);
    expect(repeatsIn(texts)).toBe(0);
  }
});

test('a regional key comes from the region of the first address, and outlives the loss of it', async () => {
  const [near, far] = await all([1, 0], region);
  await all([near, far], (server) => createKey(server, { appkey: 'order' }));
  const clients = await openAll([near, far], { timeoutMs: 60_000 });
  const drawn: bigint[] = [];
  const drawOnlyFrom = (number: bigint) =>
    all(clients, (client) =>
      eventually(
        async () => {
          await client.dropStock();
          const ids = await client.ids('next', 'order', 2_500);
          drawn.push(...ids);
          expect([...new Set(ids.map((id) => (id / 1_000n) % 2n))], client.sdk).toEqual([number]);
        },
        { intervalMs: 500 },
      ),
    );

  await drawOnlyFrom(1n);
  await near.kill();
  await drawOnlyFrom(0n);
  await near.start();
  await drawOnlyFrom(1n);
  expect(repeatsIn(drawn)).toBe(0);
});

test('a key that two regions define differently is refused, and the other keys go on', async () => {
  const [one, other, twin] = await all([0, 1, 0], region);
  await all([one, other, twin], (server) => createKey(server, { appkey: 'sound' }));
  await all([one, other], (server) => createKey(server, { appkey: 'local', regional: false }));
  await createKey(one, { appkey: 'uneven', format: 'A{seq:8}' });
  await createKey(other, { appkey: 'uneven', format: 'B{seq:8}' });
  const refuses = (client, key: string, words: string) =>
    eventually(async () => {
      const failure = await failureOf(client.ids('next', key));
      expect(failure).toMatchObject({ code: 'FAILED_PRECONDITION', message: expect.stringContaining(words) });
    });

  await all(await openAll([one, other]), async (client) => {
    await refuses(client, 'uneven', 'different definitions');
    await refuses(client, 'local', 'different stores');
    expect(await client.ids('next', 'sound', 100)).toHaveLength(100);
  });
  await all(await openAll([one, twin]), (client) => refuses(client, 'sound', 'different stores for region 0'));
});
