import { createConnection } from 'mysql2/promise';
import { CLI_PATH } from '../../support/leafmint.js';
import { startPostgres } from '../../support/postgres.js';
import { outputOf } from '../cores.js';
import { overHttp, type Target } from '../drivers.js';
import type { Contender, Goal, Report } from '../report.js';
import { createKeys, type Rig } from '../rig.js';

const KEYS = [
  { appkey: 'strict', strict: true },
  { appkey: 'tight', step: 10, maxStep: 10 },
];
const LOCKED = Array.from({ length: 24 }, (_, n) => `locked-${n}`);
const LISTED_KEYS = 120_000;

const get = (name: string, server: Target, key: string, connections: number): Contender =>
  overHttp(name, server, { path: `/api/segment/get/${key}`, connections });

/** What the stores themselves cost. */
export async function storeCosts(report: Report, rig: Rig): Promise<void> {
  const [ofMysql, ofPostgres] = [
    await rig.mariadb.createDatabase(),
    await rig.keep(await startPostgres()).createDatabase(),
  ];
  const mysql = await rig.server(['--mysql', ofMysql.url], KEYS);
  const postgres = await rig.server(['--postgres', ofPostgres.url], KEYS);
  const asFast: Goal[] = [{ ratioOf: 'rate', atLeast: 1 }];
  for (const [name, key, connections] of [
    ['Strict, one caller', 'strict', 1],
    ['Strict, 64 callers', 'strict', 64],
    ['A refill every 10 IDs', 'tight', 64],
  ] as const) {
    await report.compare(
      get(`${name}, PostgreSQL`, postgres, key, connections),
      get('MySQL', mysql, key, connections),
      asFast,
    );
  }

  await ofMysql.query(`INSERT INTO \`sequence\` (appkey) SELECT CONCAT('key-', seq) FROM seq_0_to_${LISTED_KEYS - 1}`);
  await ofPostgres.query(`INSERT INTO sequence (appkey) SELECT 'key-' || generate_series(0, ${LISTED_KEYS - 1})`);
  await createKeys(
    mysql,
    LOCKED.map((appkey) => ({ appkey, strict: true })),
  );
  await report.compare(besideLocks(mysql, ofMysql.url), get('no locks', mysql, 'strict', 1));
  for (const [store, server] of Object.entries({ MySQL: mysql, PostgreSQL: postgres })) {
    await report.compare(listing(`keys list of 120,000, ${store}`, server), undefined, [
      { figure: 'p50', atMost: 2_500 },
    ]);
  }
}

/** Callers keep asking for the locked keys meanwhile. */
function besideLocks(server: Target, url: string): Contender {
  const name = `Strict, one caller, beside ${LOCKED.length} locked keys`;
  return {
    name,
    async measure(seconds, warmUp) {
      const locker = await createConnection(url);
      await locker.query('BEGIN');
      await locker.query('SELECT 1 FROM `sequence` WHERE appkey IN (?) FOR UPDATE', [LOCKED]);
      let locked = true;
      const callers = LOCKED.map(async (key) => {
        while (locked) await (await fetch(`${server.httpUrl}/api/segment/get/${key}`)).arrayBuffer();
      });
      try {
        return await get(name, server, 'strict', 1).measure(seconds, warmUp);
      } finally {
        locked = false;
        await Promise.all([locker.end(), ...callers]);
      }
    },
  };
}

/** The time is in the p50 column. */
function listing(name: string, { address }: Target): Contender {
  const pipeline = ['-c', '"$@" | wc -l', 'sh', process.execPath, CLI_PATH, 'keys', 'list', '--addr', address];
  return {
    name,
    async measure() {
      const startedMs = performance.now();
      const lines = Number(await outputOf('sh', pipeline));
      if (lines < LISTED_KEYS) throw new Error(`keys list printed ${lines} of ${LISTED_KEYS} keys`);
      return { p50: performance.now() - startedMs };
    },
  };
}
