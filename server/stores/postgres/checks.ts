import { type Findings, fail, ok, orOk, type Verdict, warn } from '../../doctor/findings.js';
import type { Role, StoreAddress } from '../kind.js';
import { judgeTls } from '../url-tls.js';
import { Database, literal } from './database.js';
import { inspectTables, SCHEMA_FILE, type Tables } from './schema.js';

const RECONNECT = 'check the URL, the password and the network';
const AS_IN_SCHEMA = `make the tables as in ${SCHEMA_FILE}`;

export async function checkPostgres(
  findings: Findings,
  address: StoreAddress,
  role: Role,
  alone: boolean,
): Promise<boolean> {
  const database = new Database(address);
  try {
    const reached = await findings.check('postgres', RECONNECT, async () => {
      await database.query('SELECT 1');
      return judgeTls(database.label, database.target.tls);
    });
    if (!reached) return false;
    const inspect = (): Promise<Tables> => inspectTables(database, role);
    const usable =
      (await findings.check('postgres tables', AS_IN_SCHEMA, async () => judgeTables(await inspect()))) &&
      (await findings.check('postgres rights', AS_IN_SCHEMA, async () => checkRights(database, await inspect())));
    await findings.check('postgres writes', 'point the URL at the primary', async () => {
      await database.checkWritable();
      return ok('it takes writes');
    });
    if (alone) await findings.check('postgres standbys', RECONNECT, () => checkStandbys(database));
    return usable;
  } finally {
    database.close();
  }
}

function judgeTables({ present, narrow }: Tables): Verdict[] {
  return orOk(
    narrow.map((name) =>
      warn(`sequence.${name} is not a BIGINT, and runs out early`, `ALTER TABLE sequence ALTER ${name} TYPE BIGINT`),
    ),
    present.length > 0 ? `${present.join(', ')}: logged` : 'none yet: `leafmint init` creates them',
  );
}

async function checkRights(database: Database, { present, missing }: Tables): Promise<Verdict[]> {
  const lacks = async (test: string): Promise<boolean> =>
    (await database.query(`SELECT ${test} AS has`))[0]?.has !== '1';
  const problems: Verdict[] = [];
  for (const table of present) {
    for (const right of ['SELECT', 'INSERT', 'UPDATE']) {
      if (!(await lacks(`has_table_privilege(${literal(table)}, '${right}')`))) continue;
      problems.push(fail(`this user lacks ${right} on ${table}`, `GRANT ${right} ON ${table} to it`));
    }
  }
  if (missing.size > 0 && (await lacks(`has_schema_privilege(current_schema(), 'CREATE')`))) {
    const remedy = `apply ${SCHEMA_FILE}, and GRANT SELECT, INSERT, UPDATE on its tables`;
    problems.push(fail(`this user can neither find nor create ${[...missing.keys()].join(', ')}`, remedy));
  }
  return orOk(problems, 'this user has the rights that a server needs');
}

async function checkStandbys(database: Database): Promise<Verdict[]> {
  if ((await database.query('SELECT FROM pg_stat_replication')).length === 0) return [];
  return [
    warn('it has standbys: promoting one that lags repeats IDs', 'fail over only without loss, or add a witness'),
  ];
}
