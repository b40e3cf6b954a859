import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { run } from '../support/child.js';
import { runCli, startServer } from '../support/leafmint.js';
import { startMariadb } from '../support/mariadb.js';
import { ensureCondaProgram } from '../support/programs.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper } from '../support/zookeeper.js';

const SECRETS = {
  MYSQL_PASSWORD: 'mysql-0123456789abcdef',
  ADMIN_TOKEN: 'admin-0123456789abcdef',
  CLIENT_TOKEN: 'client-0123456789abcdef',
};

const composeConfig = (env: Record<string, string>) =>
  run(ensureCondaProgram('docker-compose'), ['-f', 'docker/compose.yml', 'config', '--format', 'json'], {
    env: { PATH: process.env.PATH, HOME: tempDir('home'), ...env },
  });

async function unknownToServe(variables: string[]): Promise<string[]> {
  const { stdout } = await runCli(['serve', '--help']);
  const known = new Set(stdout.match(/LEAFMINT_\w+/g));
  return variables.filter((name) => !known.has(name));
}

it('has no default for any secret in the compose file', async () => {
  for (const name of Object.keys(SECRETS)) {
    const { code, stderr } = await composeConfig({ ...SECRETS, [name]: '' });
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining(name)]);
  }
});

it('composes two servers, published on loopback, with settings that `serve` takes', async () => {
  const { services } = JSON.parse((await composeConfig(SECRETS)).stdout);
  for (const { environment, ports } of [services['leafmint-1'], services['leafmint-2']]) {
    expect(await unknownToServe(Object.keys(environment))).toEqual([]);
    expect(ports).toMatchObject([{ host_ip: '127.0.0.1' }, { host_ip: '127.0.0.1' }]);
  }
  const { LEAFMINT_MYSQL, LEAFMINT_ZOOKEEPER, ...env } = services['leafmint-1'].environment;
  expect([new URL(LEAFMINT_MYSQL).password, LEAFMINT_ZOOKEEPER]).toEqual([SECRETS.MYSQL_PASSWORD, 'zookeeper:2181']);
  const server = await startServer({ env });
  onTestFinished(() => server.kill());
  const drawn = await runCli(['next', '--snowflake', '--addr', server.address, '--token', SECRETS.CLIENT_TOKEN]);
  expect(drawn.code).toBe(0);
});

it("passes the Kubernetes manifest's probes under its settings, and turns unready before it stops serving", async () => {
  const [deployment, ...others] = parseAllDocuments(readFileSync('docker/kubernetes.yml', 'utf8')).map((document) => {
    expect(document.errors).toEqual([]);
    return document.toJS();
  });
  const { metadata, spec } = deployment.spec.template;
  for (const { spec } of [deployment, ...others])
    expect(spec.selector.matchLabels ?? spec.selector).toEqual(metadata.labels);

  const [container] = spec.containers;
  const [mysql, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
  onTestFinished(async () => void (await Promise.all([mysql.kill(), zookeeper.kill()])));
  const secrets = tempDir('secrets');
  writeFileSync(join(secrets, 'mysql'), (await mysql.createDatabase()).url);
  writeFileSync(join(secrets, 'admin-tokens'), SECRETS.ADMIN_TOKEN);
  writeFileSync(join(secrets, 'client-tokens'), `${SECRETS.CLIENT_TOKEN} @snowflake`);
  const env: Record<string, string> = {};
  for (const { name, value } of container.env) env[name] = value.replace(container.volumeMounts[0].mountPath, secrets);
  expect(await unknownToServe(Object.keys(env))).toEqual([]);

  const server = await startServer({ env: { ...env, LEAFMINT_ZOOKEEPER: zookeeper.connectString } });
  onTestFinished(() => server.kill());
  const probes = () =>
    Promise.all(
      [container.startupProbe, container.readinessProbe, container.livenessProbe].map(async ({ grpc }) => {
        expect(grpc.port).toBe(container.ports[0].containerPort);
        return (await runCli(['health', '--addr', server.address, '--service', grpc.service, '--timeout', '5s'])).code;
      }),
    );
  expect(await probes()).toEqual([0, 0, 0]);
  process.kill(server.pid, 'SIGTERM');
  expect(await probes()).toEqual([0, 4, 0]);
  const headers = { authorization: `Bearer ${SECRETS.CLIENT_TOKEN}` };
  expect((await fetch(`${server.httpUrl}/api/snowflake/get/any`, { headers })).status).toBe(200);
});
