import type { ActiveKey } from './active-key.js';
import { MAX_NAMES_PER_READ } from './key-reader.js';
import type { KeyStore } from './key-store.js';

/** The most keys in use that one poll reads. Any others come first at the next. */
const MAX_IN_USE = 5_000;
/** One poll also reads this many of all the keys, in turn. */
const IN_TURN = 500;

/**
 * Keeps a server's keys in step with the store, at a cost to the store that does not grow with idle keys.
 *
 * A change that Leafmint makes moves the store's token, and then every key is read again. An edit by hand moves
 * nothing, so each poll also reads the keys that have issued IDs since they were last read, and a few of the others.
 */
export class KeyFollower {
  private readonly followed: Followed[] = [];
  private token: string | undefined;
  private nextInUse = 0;
  private nextInTurn = 0;

  constructor(private readonly keys: KeyStore) {}

  /** It counts as in use: it may have changed between its first read and now, and the token have been seen since. */
  add(key: ActiveKey): void {
    this.followed.push({ key, issuedAtRead: -1 });
  }

  async poll(): Promise<void> {
    const token = await this.keys.changeToken();
    const due = token === this.token ? [...new Set([...this.inUse(), ...this.inTurn()])] : [...this.followed];
    for (let at = 0; at < due.length; at += MAX_NAMES_PER_READ) {
      await Promise.all(due.slice(at, at + MAX_NAMES_PER_READ).map(read));
    }
    this.token = token;
  }

  /** A key that is refused issues nothing, and may be mended by hand at any time, so it counts too. */
  private inUse(): Followed[] {
    const { followed } = this;
    const found: Followed[] = [];
    for (let looked = 0; looked < followed.length && found.length < MAX_IN_USE; looked++) {
      this.nextInUse = (this.nextInUse + 1) % followed.length;
      const entry = followed[this.nextInUse] as Followed;
      if (entry.key.issued !== entry.issuedAtRead || entry.key.refusal) found.push(entry);
    }
    return found;
  }

  private inTurn(): Followed[] {
    const from = this.nextInTurn;
    this.nextInTurn = from + IN_TURN < this.followed.length ? from + IN_TURN : 0;
    return this.followed.slice(from, from + IN_TURN);
  }
}

interface Followed {
  readonly key: ActiveKey;
  issuedAtRead: number;
}

async function read(entry: Followed): Promise<void> {
  const { issued } = entry.key;
  await entry.key.refresh();
  entry.issuedAtRead = issued;
}
