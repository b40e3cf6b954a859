import { escape as literal } from 'mysql2';
import { type Findings, fail, ok, orOk, type Verdict, warn } from '../../doctor/findings.js';
import type { Role, StoreAddress } from '../kind.js';
import { judgeTls } from '../url-tls.js';
import { targetOf } from './connection.js';
import { Database, errnoOf, type Row } from './database.js';
import { type Engines, readEngines, readSchema } from './schema.js';
import { SequenceTable } from './sequence-table.js';

const DENIED = new Set([1044, 1142, 1143, 1227]);
const SYNTAX_ERROR = 1064;
const RECONNECT = 'check the URL, the password and the network';
const AS_IN_SCHEMA = 'make the tables as in sql/schema.sql';

export async function checkMysql(
  findings: Findings,
  address: StoreAddress,
  role: Role,
  alone: boolean,
): Promise<boolean> {
  const database = new Database(address);
  try {
    let engines: Engines = new Map();
    const reached = await findings.check('mysql', RECONNECT, async () => {
      engines = await readEngines(database);
      return judgeTls(database.label, targetOf(address).tls);
    });
    if (!reached) return false;
    const passed = [
      await findings.check('mysql tables', AS_IN_SCHEMA, () => checkTables(database, engines, role)),
      await findings.check('mysql rights', AS_IN_SCHEMA, () => checkRights(database, engines, role)),
    ];
    await findings.check('mysql writes', 'point the URL at the primary, or turn read_only off', async () => {
      await database.use((session) => session.checkWritable());
      return ok('it takes writes');
    });
    if (alone) await findings.check('mysql replicas', RECONNECT, () => checkReplicas(database));
    return passed.every(Boolean);
  } finally {
    database.close();
  }
}

async function checkTables(database: Database, engines: Engines, role: Role): Promise<Verdict[]> {
  const present = [...(await readSchema(role)).keys()].filter((table) => engines.has(table));
  const problems = present
    .filter((table) => engines.get(table) !== 'InnoDB')
    .map((table) => fail(`${table} is ${engines.get(table) ?? 'a view'}`, `ALTER TABLE \`${table}\` ENGINE = InnoDB`));
  if (present.includes('sequence')) {
    await SequenceTable.inspect(database);
    problems.push(...(await checkSequence(database)));
  }
  return orOk(
    problems,
    present.length > 0 ? `${present.join(', ')}: InnoDB` : 'none yet: `leafmint init` creates them',
  );
}

/** What a server can work with, but not well. */
async function checkSequence(database: Database): Promise<Verdict[]> {
  const columns = await database.query('SHOW FULL COLUMNS FROM `sequence`');
  return columns.flatMap(({ Field: name, Type: type, Collation: collation, Key: index }) => {
    const column = `sequence.${name}`;
    if (/^(max|assigned)_index$/i.test(name) && !/^bigint/.test(type)) {
      return warn(
        `${column} is ${type}, which runs out early`,
        `ALTER TABLE \`sequence\` MODIFY ${name} BIGINT NOT NULL`,
      );
    }
    if (!/^appkey$/i.test(name)) return [];
    if (!index) return warn(`${column} has no index, so each claim locks every row`, 'make it the primary key');
    const ignoresCase = /_ci$/.test(collation ?? '');
    return ignoresCase
      ? warn(`${column} cannot hold keys that differ only in case`, 'give it COLLATE utf8mb4_bin')
      : [];
  });
}

/** EXPLAIN and PREPARE need the rights of their statement, and do not run it. */
async function checkRights(database: Database, engines: Engines, role: Role): Promise<Verdict[]> {
  const problems: Verdict[] = [];
  for (const [table, create] of await readSchema(role)) {
    const column = /\(\s+(\w+)/.exec(create)?.[1];
    const trials = engines.has(table)
      ? {
          SELECT: `EXPLAIN SELECT * FROM \`${table}\``,
          INSERT: `PREPARE trial FROM 'INSERT INTO \`${table}\` (${column}) VALUES (?)'`,
          UPDATE: `PREPARE trial FROM 'UPDATE \`${table}\` SET ${column} = ?'`,
        }
      : { CREATE: `PREPARE trial FROM ${literal(create)}` };
    for (const [right, statement] of Object.entries(trials)) {
      if (await unlessDenied(database, statement)) continue;
      problems.push(
        right === 'CREATE'
          ? fail(
              `${table} is missing or hidden`,
              'apply sql/schema.sql, and GRANT SELECT, INSERT, UPDATE on its tables',
            )
          : fail(`this user lacks ${right} on ${table}`, `GRANT ${right} ON \`${table}\` to it`),
      );
    }
  }
  return orOk(problems, 'this user has the rights that a server needs');
}

async function checkReplicas(database: Database): Promise<Verdict[]> {
  const { log_bin } = await database.use((session) => session.variables('log_bin'));
  if (log_bin !== 'ON') return [];
  const replicas =
    (await unlessDenied(database, 'SHOW REPLICAS')) ?? (await unlessDenied(database, 'SHOW SLAVE HOSTS'));
  if (replicas?.length === 0) return [];
  const found = replicas ? 'it has replicas' : 'it may have replicas, which this user cannot list';
  return [warn(`${found}: a failover to one that lags repeats IDs`, 'fail over only without loss, or add a witness')];
}

/** Undefined if this user may not run the statement, or this server does not know it. */
function unlessDenied(database: Database, statement: string): Promise<Row[] | undefined> {
  return database.use((session) =>
    session.query(statement).catch((error) => {
      if (DENIED.has(errnoOf(error)) || errnoOf(error) === SYNTAX_ERROR) return undefined;
      throw error;
    }),
  );
}
