import { expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { startPgbouncer, startPostgres } from '../support/postgres.js';
import { startRedis } from '../support/redis.js';
import { allServe, expectNoError, KEY, statusesOf, TIGHT, test } from './scene.js';

for (const role of ['counters', 'witness']) {
  test.concurrent(`the promotion of a lagging standby that holds the ${role} repeats no ID`, async ({ scene }) => {
    const [primary, redis] = await Promise.all([scene.own(startPostgres()), scene.own(startRedis())]);
    const database = await primary.createDatabase();
    const replication = await scene.proxy(primary);
    const standby = await scene.own(primary.startStandby(replication.port));
    const url = database.url.replace('@', `@127.0.0.1:${standby.port},`);
    const flags =
      role === 'counters' ? ['--postgres', url, '--witness', redis.url] : ['--redis', redis.url, '--witness', url];
    const servers = [await scene.server(flags), await scene.server(flags)];
    await scene.createKey(servers[0], TIGHT);
    const loads = servers.flatMap((server) => scene.bothLoads(server));
    await allServe(loads);

    const [{ written }] = await primary.query('SELECT pg_current_wal_lsn() AS written');
    const replayed = `SELECT pg_last_wal_replay_lsn() >= '${written}' AS done`;
    await eventually(async () => (await standby.query(replayed))[0].done);
    replication.refuse();
    const laggingFrom = loads[0].lastId;
    await eventually(() => loads[0].lastId > laggingFrom + 3_000n);
    // Only the other store can remember the last ranges for a server that starts afresh.
    await Promise.all([primary.kill(), servers[0].kill()]);
    await standby.promote();
    await servers[0].start();
    await allServe(loads, 60);

    await scene.expectNoRepeat();
    expect(statusesOf(...loads)).toEqual(['UNAVAILABLE']);
  });
}

test.concurrent('two servers share PgBouncer in transaction mode, and the doctor is content', async ({ scene }) => {
  const postgres = await scene.own(startPostgres());
  const database = await postgres.createDatabase();
  const pgbouncer = await scene.own(startPgbouncer(postgres));
  const flags = ['--postgres', database.urlVia(pgbouncer.port), '--witness', 'none'];
  expect(await runCli(['init', ...flags])).toMatchObject({ code: 0 });
  const servers = [await scene.server(flags), await scene.server(flags)];
  await scene.createKey(servers[0], { strict: true });
  const loads = servers.map((server) => scene.load(server, 'segment'));
  await allServe(loads, 100);
  await scene.expectNoRepeat();
  expectNoError(...loads);
  expect(await runCli(['doctor', ...flags])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('postgres rights'),
  });

  await database.query('UPDATE leafmint_settings SET disabled = true');
  const show = async () => (await fetch(`${servers[0].httpUrl}/api/segment/get/${KEY}`)).text();
  await eventually(async () => expect(await show()).toContain('disabled'));

  await postgres.query(`ALTER ROLE ${postgres.user} SET synchronous_commit = off`);
  const { code, stdout } = await runCli(['doctor', '--postgres', database.url, '--witness', 'none']);
  expect([code, stdout]).toEqual([2, expect.stringContaining('synchronous_commit is off')]);
});
