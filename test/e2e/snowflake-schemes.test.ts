import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fromAddress, fromHostname, fromMac } from '../../server/app/fixed-worker.js';
import { clientOf, repeatsIn, serverForTest } from '../client/fixtures.js';
import { fakeClock } from '../support/fake-clock.js';
import { runCli } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

let mariadb: Mariadb;
let zookeeper: ZooKeeperServer;

beforeAll(async () => {
  [mariadb, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
});
afterAll(() => Promise.all([mariadb.kill(), zookeeper.kill()]));

const nextId = async (server) => BigInt(await (await fetch(`${server.httpUrl}/api/snowflake/get`)).text());
const decode = async (server, id) => (await fetch(`${server.httpUrl}/decodeSnowflakeId?snowflakeId=${id}`)).json();
const workerOf = async (server) => (await decode(server, await nextId(server))).worker;

describe('layouts', () => {
  test.each([
    [['--layout', 'Long'], 2n ** 63n],
    [['--layout', 'js'], 2n ** 53n],
    [['--epoch', '2024-06-01', '--bits', '32,5,13', '--time-unit', '1s'], 2n ** 50n],
  ])('%j gives IDs below %s that `decode` reads', async (args, bound) => {
    const server = await serverForTest({ args });
    const ids = await clientOf([server]).snowflake().take(20_000);
    expect(repeatsIn(ids)).toBe(0);
    expect(ids.at(-1)).toBeLessThan(bound);
    const { stdout } = await runCli(['decode', String(ids.at(-1)), '--json', '--addr', server.address]);
    expect(Math.abs(Date.parse(JSON.parse(stdout).time) - Date.now())).toBeLessThan(10_000);
  });

  test('regions with separate ZooKeeper trees differ by datacenter, and an SDK may use both', async () => {
    const region = async (name, datacenter) => {
      const args = [
        '--zookeeper',
        `${zookeeper.connectString}/${name}`,
        '--datacenter-bits',
        '3',
        '--datacenter',
        datacenter,
      ];
      await runCli(['init', ...args]);
      return serverForTest({ args });
    };
    const servers = await Promise.all([region('east', '1'), region('west', '7')]);
    const decoded = await Promise.all(servers.map(async (server) => decode(server, await nextId(server))));
    expect(decoded).toMatchObject([1, 7].map((datacenter) => ({ datacenter, worker: 0 })));
    expect(repeatsIn(await clientOf(servers).snowflake().take(1_000_000))).toBe(0);
    await expect(region('east', '7')).rejects.toThrow(/in datacenter 1/);
  });
});

describe('worker IDs without ZooKeeper', () => {
  test('MySQL gives each node its own, within --worker-range, and refuses when all are held', async () => {
    const { url } = await mariadb.createDatabase();
    const args = ['--mysql', url, '--witness', 'none', '--worker-id', 'MySQL', '--worker-range', '600-601'];
    await runCli(['init', ...args]);
    const servers = await Promise.all([serverForTest({ args }), serverForTest({ args })]);
    expect((await Promise.all(servers.map(workerOf))).sort()).toEqual([600, 601]);
    await expect(serverForTest({ args })).rejects.toThrow(/every worker ID from 600 to 601 is held/);
  });

  test('a fixed one says what to keep unique, and is refused to a second process on the host', async () => {
    const server = await serverForTest({ args: ['--worker-id', '871'] });
    expect(await workerOf(server)).toBe(871);
    expect(server.output).toContain('no other server may run with --worker-id 871');
    await expect(serverForTest({ args: ['--worker-id', '871'] })).rejects.toThrow(/another process on this host/);
  });

  test('a fixed one goes on above its last ID after kill -9 with the clock back, or names the clock', async () => {
    const clock = fakeClock();
    const { url } = await mariadb.createDatabase();
    const server = await serverForTest({ args: ['--mysql', url, '--worker-id', '872'], env: clock.env });
    const before = await nextId(server);
    await server.kill();
    clock.set('-30');
    await server.start();
    expect(await nextId(server)).toBeGreaterThan(before);

    await server.kill();
    clock.set('-1h');
    await expect(server.start()).rejects.toThrow(/clock is \d+ s behind/);
  });

  test("a fixed one is not used while the clock is far from MySQL's", async () => {
    const args = ['--mysql', (await mariadb.createDatabase()).url, '--worker-id', '873'];
    await expect(serverForTest({ args, env: fakeClock('+1y').env })).rejects.toThrow(/clock is \d+ s ahead/);
  });

  test('a host name gives its ordinal, an address its low bits, and a MAC its odds', () => {
    expect(fromHostname('ids-12.ids.default.svc').id).toBe(12);
    expect(fromHostname('ids-5000').id).toBe(5000);
    expect(() => fromHostname('laptop.office-2.example')).toThrow(/needs a name like ids-3/);
    expect(fromAddress('192.0.2.77', 1024)).toMatchObject({ id: 2 * 256 + 77, duty: expect.stringContaining('/22') });
    expect(fromMac(Buffer.from('020000000001', 'hex'), 1024).duty).toMatch(/4\.3% with 10 and 53\.8% with 40/);
  });
});
