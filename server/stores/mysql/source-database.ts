import { LeafmintError } from '../../../core/errors.js';
import type { StoreAddress } from '../kind.js';
import { Database } from './database.js';

/** A database that counters are imported from. */
export class SourceDatabase extends Database {
  /** Does nothing else, so that its one connection lasts as long as the lock must. */
  readonly #lockHolder: Database;

  constructor(address: StoreAddress) {
    super(address);
    this.#lockHolder = new Database(address);
  }

  /** Keeps other imports out until `close`. */
  async lock(): Promise<void> {
    const [row] = await this.#lockHolder.query("SELECT GET_LOCK(LEFT(CONCAT('leafmint ', DATABASE()), 64), 1) AS held");
    if (!Number(row?.held)) throw this.refusal('is being imported by another process: wait for it to end');
  }

  refusal(reason: string): LeafmintError {
    return new LeafmintError('FAILED_PRECONDITION', `${this.label} ${reason}`);
  }

  override close(): void {
    super.close();
    this.#lockHolder.close();
  }
}
