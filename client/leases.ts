import { LeafmintError } from '../core/errors.js';
import type { IdRange } from '../core/ranges.js';
import type { Mode } from '../core/requests.js';
import type { Origins } from './origins.js';
import type { Servers } from './servers.js';

const WIRE_MODES = { segment: 'MODE_SEGMENT', snowflake: 'MODE_SNOWFLAKE' } as const;

/** The calls behind one key, or behind Snowflake. No reply is used before its origin has been checked. */
export class Leases {
  constructor(
    private readonly servers: Servers,
    private readonly origins: Origins,
    readonly mode: Mode,
    private readonly appkey: string,
  ) {}

  /** Asks all servers, so that a conflict between them shows before the first ID is used. */
  describe(): Promise<{ strict: boolean }> {
    const request = { mode: WIRE_MODES[this.mode], appkey: this.appkey };
    return this.servers.askAll(async (connection, options) => {
      const reply = await connection.call(connection.ids, 'describe', request, options);
      this.origins.check(connection.address, reply.origin);
      return reply;
    });
  }

  /** At least one ID and at most `count`. `immediate` promises that none of them goes into stock. */
  lease(count: number, immediate: boolean): Promise<IdRange[]> {
    const request = { mode: WIRE_MODES[this.mode], appkey: this.appkey, count, immediate };
    return this.servers.askAny(async (connection, options) => {
      const { origin, ranges } = await connection.call(connection.ids, 'lease', request, options);
      this.origins.check(connection.address, origin);
      if (ranges.length === 0) throw new LeafmintError('INTERNAL', `${connection.address} leased no IDs`);
      return ranges.map((range) => ({ start: BigInt(range.start), count: Number(range.count) }));
    });
  }
}
