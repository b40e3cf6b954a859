import { LeafmintError } from '../core/errors.js';
import type { Origin__Output as Origin } from '../core/generated/leafmint/v1/Origin.js';
import type { Mode } from '../core/requests.js';

/**
 * Checks that all servers draw one mode's IDs from the same stores.
 *
 * A conflict is final. Going on with either server would not be safe: another process might choose the other,
 * and the two would repeat each other's IDs.
 */
export class Origins {
  conflict: LeafmintError | undefined;
  /** The first origin seen in each datacenter. */
  private readonly seen = new Map<number, Origin & { address: string }>();

  constructor(
    private readonly mode: Mode,
    private readonly onConflict: (error: LeafmintError) => void,
  ) {}

  /** Throws unless this origin, and every one before it, can be mixed. */
  check(address: string, origin: Origin | null): void {
    if (!origin) throw new LeafmintError('INTERNAL', `${address} did not say where its IDs come from`);
    for (const known of this.seen.values()) {
      if (known.layout !== origin.layout) this.refuse(known.address, address, 'Snowflake layouts');
      if (known.datacenter === origin.datacenter && known.storeId !== origin.storeId) {
        this.refuse(known.address, address, 'stores');
      }
    }
    if (this.conflict) throw this.conflict;
    if (!this.seen.has(origin.datacenter)) this.seen.set(origin.datacenter, { ...origin, address });
  }

  private refuse(first: string, second: string, what: string): void {
    if (this.conflict) return;
    const finding =
      first === second
        ? `${first} has answered from two different ${what}`
        : `${first} and ${second} use different ${what}`;
    this.conflict = new LeafmintError(
      'FAILED_PRECONDITION',
      `${finding}, so their ${this.mode} IDs can repeat; this client takes no more from any server`,
    );
    this.onConflict(this.conflict);
  }
}
