import { escape as literal } from 'mysql2';
import { LeafmintError } from '../../../core/errors.js';
import type { Database, Row } from './database.js';

const COLUMNS = `SELECT LOWER(column_name) AS name, data_type AS type, character_set_name AS charset,
    collation_name AS collation
  FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'sequence'`;

const UNIQUE_NAMES = `SELECT 1 FROM information_schema.statistics
  WHERE table_schema = DATABASE() AND table_name = 'sequence' AND non_unique = 0
  GROUP BY index_name HAVING COUNT(*) = 1 AND LOWER(MIN(column_name)) = 'appkey'`;

const TEXT_TYPE = /^(varchar|char|varbinary|(tiny|medium|long)?text)$/;
const INTEGER_TYPE = /^(tiny|small|medium|big)?int$/;

/**
 * SQL that finds rows of `sequence` by their exact names, however the table was made. Its collation may ignore case,
 * accents or trailing spaces, so a name is compared twice: in that collation for the index, then byte by byte.
 */
export class SequenceTable {
  /** A row's name, as UTF-8 bytes. */
  readonly #bytes: string;

  private constructor(
    private readonly appkey: Row,
    /** Whether an index rules out two rows with one name. */
    private readonly unique: boolean,
  ) {
    this.#bytes = appkey.charset ? 'CAST(CONVERT(appkey USING utf8mb4) AS BINARY)' : 'appkey';
  }

  static async inspect(database: Database): Promise<SequenceTable> {
    const columns = await database.query(COLUMNS);
    const column = (name: string, type: RegExp, wanted: string): Row => {
      const found = columns.find((row) => row.name === name);
      if (found && type.test(found.type)) return found;
      throw new LeafmintError(
        'FAILED_PRECONDITION',
        `the column sequence.${name} in ${database.label} is ${found?.type ?? 'missing'}: it must be ${wanted}`,
      );
    };
    const appkey = column('appkey', TEXT_TYPE, 'text, such as VARCHAR(128)');
    for (const name of ['max_index', 'assigned_index']) column(name, INTEGER_TYPE, 'an integer, such as BIGINT');
    return new SequenceTable(appkey, (await database.query(UNIQUE_NAMES)).length > 0);
  }

  /** A condition: the row has one of these names. */
  named(...names: string[]): string {
    const collated = names.map((name) => this.#collated(name));
    return `appkey IN (${collated.join()}) AND ${this.#bytes} IN (${names.map(bytesOf).join()})`;
  }

  /** A condition: the row is the only one with this name. Two counters for one key would give the same IDs. */
  onlyRowNamed(name: string): string {
    const named = this.named(name);
    if (this.unique) return named;
    // FOR UPDATE, because claims that each began with a shared lock would deadlock.
    const copies = `SELECT COUNT(*) AS copies FROM \`sequence\` WHERE ${named} FOR UPDATE`;
    return `${named} AND (SELECT copies FROM (${copies}) AS counted) = 1`;
  }

  /** A query for `name`, `max_index`, `assigned_index` and `copies`, with one row for each name. */
  select(condition: string): string {
    return this.unique
      ? `SELECT ${this.#bytes} AS name, max_index, assigned_index, 1 AS copies, appkey AS position
         FROM \`sequence\` WHERE ${condition}`
      : `SELECT ${this.#bytes} AS name, MAX(max_index) AS max_index, MAX(assigned_index) AS assigned_index,
           COUNT(*) AS copies, MIN(${this.#bytes}) AS position
         FROM \`sequence\` WHERE ${condition} GROUP BY 1`;
  }

  /** Like `select`, for a page in the order of `position`. Without a unique index, the collation has ties. */
  selectPage(after: string, limit: number): string {
    const follows = this.unique ? `appkey > ${this.#collated(after)}` : `${this.#bytes} > ${bytesOf(after)}`;
    return `${this.select(follows)} ORDER BY position LIMIT ${literal(limit)}`;
  }

  /** Letters that the column cannot hold turn into "?", where a plain literal would fail the whole statement. */
  #collated(name: string): string {
    const { charset, collation } = this.appkey;
    return charset ? `CONVERT(${literal(name)} USING ${charset}) COLLATE ${collation}` : bytesOf(name);
  }
}

function bytesOf(name: string): string {
  return literal(Buffer.from(name));
}
