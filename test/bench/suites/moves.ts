import { rmSync } from 'node:fs';
import { runCli } from '../../support/leafmint.js';
import { tempDir } from '../../support/temp.js';
import type { Report } from '../report.js';
import type { Rig } from '../rig.js';

const KEYS = 100_000;

/** How long `move` and `reseed` take for a large fleet, in the p50 column. Each runs once, on what the last one left. */
export async function moves(report: Report, rig: Rig): Promise<void> {
  const cases = { reseed: `reseed: ${KEYS} keys into ZooKeeper`, move: `move: ${KEYS} keys from MySQL to MySQL` };
  if (!Object.values(cases).some((name) => report.wants(name))) return;
  await report.turn();
  const [database, lost] = [await rig.mariadb.createDatabase(), tempDir('witness')];
  await leafmint('init', '--mysql', database.url, '--data-dir', lost);
  rmSync(lost, { recursive: true });
  await database.query(`INSERT INTO \`sequence\` (appkey) SELECT CONCAT('key-', seq) FROM seq_1_to_${KEYS}`);
  const stores = ['--mysql', database.url, ...rig.witness()];
  const commands = {
    [cases.reseed]: ['reseed', ...stores, '--old-store-gone'],
    [cases.move]: ['move', ...stores, '--to', (await rig.mariadb.createDatabase()).url],
  };
  for (const [name, command] of Object.entries(commands)) {
    const startedMs = performance.now();
    await leafmint(...command);
    const p50 = performance.now() - startedMs;
    await report.compare({ name, measure: async () => ({ p50 }) }, undefined, [{ figure: 'p50', atMost: 60_000 }]);
  }
}

async function leafmint(...args: string[]): Promise<void> {
  const { code, stderr } = await runCli(args);
  if (code !== 0) throw new Error(stderr);
}
