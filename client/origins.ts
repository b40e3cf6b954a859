import { LeafmintError } from '../core/errors.js';
import type { Origin__Output as Origin } from '../core/generated/leafmint/v1/Origin.js';

/**
 * Checks that the servers behind some IDs cannot repeat each other.
 *
 * A conflict is final. Going on with either server would not be safe: another process might choose the other,
 * and the two would repeat each other's IDs.
 */
export class Origins {
  private conflict: LeafmintError | undefined;
  /** The latest origin seen of each store in each datacenter. */
  private seen: { address: string; origin: Origin }[] = [];

  constructor(
    /** The IDs, as a message names them. */
    private readonly subject: string,
    private readonly onConflict?: (error: LeafmintError) => void,
  ) {}

  /** Throws unless this origin, and every one before it, can be mixed. */
  check(address: string, origin: Origin): void {
    for (const known of this.seen) {
      const difference = clashOf(known.origin, origin);
      if (difference) this.refuse(known.address, address, difference);
    }
    if (this.conflict) throw this.conflict;
    const others = this.seen.filter(
      (known) => known.origin.storeId !== origin.storeId || known.origin.datacenter !== origin.datacenter,
    );
    this.seen = [...others, { address, origin }];
  }

  private refuse(first: string, second: string, what: string): void {
    if (this.conflict) return;
    const finding =
      first === second
        ? `${first} has answered from two different ${what}`
        : `${first} and ${second} use different ${what}`;
    this.conflict = new LeafmintError(
      'FAILED_PRECONDITION',
      `${finding}, so their ${this.subject} can repeat; this client takes no more from any server`,
    );
    this.onConflict?.(this.conflict);
  }
}

/** What differs between two origins, if that lets them give the same ID. */
function clashOf(one: Origin, other: Origin): string | undefined {
  if (one.layout !== other.layout) return 'Snowflake layouts';
  if (one.storeId === other.storeId || one.datacenter !== other.datacenter) return undefined;
  if (one.keyDefinition !== other.keyDefinition) return 'definitions of a key';
  if (!one.keyDefinition) return 'stores';
  return one.region === other.region ? `stores for region ${one.region}` : undefined;
}
