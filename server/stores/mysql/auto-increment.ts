import { escapeId, escape as literal } from 'mysql2';
import { MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import {
  among,
  noteAround,
  type OldCounter,
  readNote,
  type Source,
  type Span,
  skip,
  spanOf,
} from '../../import/source.js';
import type { StoreAddress } from '../kind.js';
import { errnoOf, type Row, type Session } from './database.js';
import { SourceDatabase } from './source-database.js';

const MAX_TABLES = 10_000;
const LOCK_WAIT_TIMEOUT = 1205;
const BITS: Record<string, bigint> = { tinyint: 8n, smallint: 16n, mediumint: 24n, int: 32n, bigint: 64n };
/** InnoDB can step back by a session's `auto_increment_increment`, which is less than this, when the next has a lower one. */
const LONGEST_INCREMENT = 65_536n;
/** In a narrow column the margin is no more than this part of it. */
const MARGIN_PARTS = 256n;

/** A table's counter, and the highest value that its column holds. */
interface Table extends OldCounter {
  readonly top: bigint;
}

/**
 * The AUTO_INCREMENT counters of a database's tables.
 *
 * An insert that carries its own ID raises the counter only if the ID is not below it. A key's range always is, so
 * the key's inserts leave the counter alone, and the old writers go on above the range.
 */
export class AutoIncrementTables implements Source {
  readonly place: string;
  private readonly database: SourceDatabase;

  constructor(address: StoreAddress) {
    this.database = new SourceDatabase(address);
    this.place = this.database.place;
  }

  lock(): Promise<void> {
    return this.database.lock();
  }

  async doubt(): Promise<string | undefined> {
    const [row] = await this.database.query(
      'SELECT VERSION() AS version, @@global.auto_increment_increment AS increment',
    );
    const { label } = this.database;
    const [version, increment] = [String(row?.version), Number(row?.increment)];
    if (/tidb/i.test(version))
      return `${label} is TiDB, whose nodes each cache IDs and may go on inside the key's range`;
    if (!remembersCounters(version)) {
      return `${label} is version ${version}, where a restart sets AUTO_INCREMENT back to the highest row, which may be inside the key's range`;
    }
    if (increment === 1) return undefined;
    return `${label} has auto_increment_increment = ${increment}, so other servers may number the same tables, inside the key's range`;
  }

  async list(names: readonly string[] | undefined): Promise<OldCounter[]> {
    const tables = await this.database.use((session) => readTables(session, names));
    if (tables.length > MAX_TABLES) throw this.database.refusal(`has more than ${MAX_TABLES} tables: name some`);
    const noneSuch = `${this.database.label} has no table with an AUTO_INCREMENT column`;
    if (!names && tables.length === 0) throw skip(`${noneSuch} that this user can see`);
    return among(tables, names, (name) => `${noneSuch} named ${quote(name)}`);
  }

  reserve({ name }: OldCounter, least: bigint, count: bigint): Promise<Span> {
    return this.locked(name, async (table, alter) => {
      const span = spanOf(table, least, count);
      if (table.fence || (await alter(span.next)).next < span.next) throw skip(NOT_KEPT);
      return span;
    });
  }

  /** With the counter at the end of its column, an insert that brings no ID fails. The note is the table's comment. */
  fence({ name }: OldCounter, owner: string): Promise<bigint> {
    return this.locked(name, async ({ fence, next, last, top, description }, alter) => {
      const first = fence?.first ?? next;
      if (first > last) throw skip('it has no IDs left');
      const beyond = top < 2n ** 64n - 1n ? top + 1n : top;
      const fenced = await alter(beyond, noteAround(owner).join(String(first)) + description);
      if (fenced.fence?.owner !== owner) throw skip(NOT_KEPT);
      return first;
    });
  }

  unfence({ name, fence }: OldCounter, next: bigint): Promise<void> {
    return this.locked(name, async (table, alter, session) => {
      if (table.fence?.note !== fence?.note) throw skip('its fence has changed meanwhile: run this again');
      if ((await alter(next, table.description)).next <= table.last) return;
      // The server keeps the counter above every row, so the fence stands, and must keep its note.
      await session.query(`ALTER TABLE ${escapeId(name, true)} COMMENT = ?`, [`${fence?.note}${table.description}`]);
      throw skip(`it has a row with an ID above ${table.last}, which AUTO_INCREMENT cannot go back below: renumber it`);
    });
  }

  close(): void {
    this.database.close();
  }

  /**
   * Under the lock no insert comes between reading the counter and setting it, and since it lasts as long as the
   * connection, neither can one before a statement that arrives late. `alter` returns the table as it then is.
   */
  private locked<Result>(
    name: string,
    work: (
      table: Table,
      alter: (next: bigint, comment?: string) => Promise<Table>,
      session: Session,
    ) => Promise<Result>,
  ): Promise<Result> {
    return this.database.use(async (session) => {
      const read = async (): Promise<Table> => {
        const table = (await readTables(session, [name])).find((table) => table.name === name);
        if (table && !table.flaw) return table;
        throw skip('it has changed meanwhile: run this again');
      };
      const alter = async (next: bigint, comment?: string): Promise<Table> => {
        const also = comment === undefined ? '' : `, COMMENT = ${literal(comment)}`;
        await session.query(`ALTER TABLE ${escapeId(name, true)} AUTO_INCREMENT = ${next}${also}, ALGORITHM = INPLACE`);
        return read();
      };
      await session.checkWritable();
      // The table's queries queue behind us for as long as we wait, which is a second at most.
      await session.query(`LOCK TABLES ${escapeId(name, true)} WRITE`).catch((error) => {
        throw errnoOf(error) === LOCK_WAIT_TIMEOUT ? skip('a long transaction is using it: run this again') : error;
      });
      // After an error the connection is closed, which ends the lock.
      const result = await work(await read(), alter, session);
      await session.query('UNLOCK TABLES');
      return result;
    });
  }
}

const NOT_KEPT = 'the server did not keep the AUTO_INCREMENT that was set';

/** InnoDB keeps a counter on disk from MySQL 8.0 and MariaDB 10.2.4 on. */
function remembersCounters(version: string): boolean {
  const since = /mariadb/i.test(version) ? '10.2.4' : '8';
  return version.localeCompare(since, 'en', { numeric: true }) >= 0;
}

async function readTables(session: Session, names: readonly string[] | undefined): Promise<Table[]> {
  // MySQL 8 would otherwise answer with the counters of up to a day ago.
  await session.query('/*!80003 SET information_schema_stats_expiry = 0 */');
  // Not a join, for which MariaDB would open every table on the server.
  const ours = `table_schema = DATABASE()${names ? ` AND table_name IN (${literal([...names])})` : ''}`;
  const columns = await session.query(
    `SELECT table_name AS name, data_type AS type, column_type AS declared FROM information_schema.columns
     WHERE ${ours} AND extra LIKE '%auto_increment%' LIMIT ${MAX_TABLES + 1}`,
  );
  const tables = await session.query(
    `SELECT table_name AS name, engine AS engine, auto_increment AS next, table_comment AS comment
     FROM information_schema.tables WHERE ${ours} AND table_type <> 'VIEW' ORDER BY name`,
  );
  const columnOf = new Map(columns.map((column) => [column.name, column]));
  return tables.flatMap((table) => (columnOf.has(table.name) ? tableOf(table, columnOf.get(table.name) as Row) : []));
}

function tableOf(table: Row, column: Row): Table {
  const bits = BITS[String(column.type)] ?? 0n;
  const top = 2n ** (/unsigned/.test(column.declared) || !bits ? bits : bits - 1n) - 1n;
  const margin = top / MARGIN_PARTS < LONGEST_INCREMENT ? top / MARGIN_PARTS + 1n : LONGEST_INCREMENT;
  const last = top - margin < MAX_ID ? top - margin : MAX_ID;
  const next = BigInt(table.next ?? 1);
  const [fence, description] = readNote(String(table.comment ?? ''));
  const flaw = flawOf(table, column);
  return {
    name: String(table.name),
    next,
    last,
    top,
    margin,
    fence: next > last ? fence : undefined,
    description,
    flaw,
  };
}

function flawOf({ engine }: Row, { type }: Row): string | undefined {
  if (!BITS[String(type)]) return `its AUTO_INCREMENT column is a ${type}, which rounds IDs`;
  return engine === 'InnoDB' ? undefined : `its engine, ${engine}, could forget a reservation: make it ENGINE=InnoDB`;
}
