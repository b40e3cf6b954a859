import { endianness } from 'node:os';
import { systemClock } from '../core/clock.js';
import type { Fetched } from '../core/double-buffer.js';
import { LeafmintError } from '../core/errors.js';
import type { LeaseResponse__Output as LeaseResponse } from '../core/generated/leafmint/v1/LeaseResponse.js';
import type { Origin__Output as Origin } from '../core/generated/leafmint/v1/Origin.js';
import { countOf, idsOf } from '../core/ranges.js';
import { MAX_BATCH, MAX_LEASE, quote } from '../core/requests.js';
import type { Connection } from './connection.js';
import type { Tally } from './events.js';
import { type LeasedRange, Lines } from './leased-range.js';
import { Origins } from './origins.js';
import type { Call, Servers } from './servers.js';

const WIRE_MODES = { segment: 'MODE_SEGMENT', snowflake: 'MODE_SNOWFLAKE' } as const;
const CHECK_STANDBY_EVERY_MS = 5_000;

/** The calls behind one key, or behind Snowflake. No reply is used before its origin has been checked. */
export class Leases {
  /** Whether regions share out this key's IDs, so that its servers need not have one store. Unset until one answers. */
  regional: boolean | undefined;
  /** Told when this key's servers turn out to conflict. */
  onConflict: ((error: LeafmintError) => void) | undefined;
  private formatted: boolean;
  private describedMs = -Infinity;
  private readonly origins: Origins;

  constructor(
    private readonly servers: Servers,
    /** Shared by all keys of a mode that are not regional, which stand or fall together. */
    private readonly modeOrigins: Origins,
    readonly tally: Tally,
    /** For Snowflake IDs whose text is not their decimal. */
    private readonly alphabet = '',
  ) {
    this.formatted = alphabet !== '';
    this.origins = new Origins(`IDs of ${quote(tally.name.key)}`);
  }

  /** Asks all servers, so that a conflict between them shows before the first ID is used. */
  describe(): Promise<{ strict: boolean }> {
    this.describedMs = systemClock.monotonicMs();
    return this.servers.askAll(
      this.counted(async (connection, options) => {
        const reply = await connection.call(connection.ids, 'describe', this.subject, options);
        this.check(connection, reply.origin);
        this.formatted ||= reply.formatted;
        return reply;
      }),
    );
  }

  /** At least one ID and at most `most`. `immediate` promises that none of them goes into stock. */
  lease(most: number, immediate: boolean): Promise<Fetched<LeasedRange>> {
    this.checkStandby();
    const count = Math.min(most, this.formatted ? MAX_BATCH : MAX_LEASE);
    const request = { ...this.subject, count, immediate, acceptPacked: true, withText: true, alphabet: this.alphabet };
    return this.servers.askAny(
      this.counted(async (connection, options) => {
        const { address } = connection;
        const askedMs = systemClock.monotonicMs();
        const reply = await connection.call(connection.ids, 'lease', request, options);
        this.check(connection, reply.origin);
        const ranges = rangesIn(reply, this.formatted, address);
        const tookMs = systemClock.monotonicMs() - askedMs;
        this.tally.record({ type: 'lease', address, count: countOf(ranges), tookMs });
        return { ranges, keepMs: Number(reply.keepMs ?? Infinity) };
      }),
    );
  }

  private get subject() {
    return { mode: WIRE_MODES[this.tally.name.mode], appkey: this.tally.name.key };
  }

  /** No lease would show a conflict with servers on standby, though another process may be drawing from them. */
  private checkStandby(): void {
    if (systemClock.monotonicMs() - this.describedMs < CHECK_STANDBY_EVERY_MS || !this.servers.hasStandby) return;
    // A conflict is reported through onConflict, and any other failure is the lease's to find.
    this.describe().catch(() => {});
  }

  private check(connection: Connection, given: Origin | null): void {
    const origin = this.servers.checkFleet(connection, given);
    this.regional = origin.keyDefinition !== '';
    try {
      if (!this.regional) this.modeOrigins.check(connection.address, origin);
      this.origins.check(connection.address, origin);
    } catch (conflict) {
      this.onConflict?.(LeafmintError.from(conflict));
      throw conflict;
    }
  }

  private counted<Reply>(call: Call<Reply>): Call<Reply> {
    return (connection, options) =>
      call(connection, options).catch((caught: unknown) => {
        const error = LeafmintError.from(caught);
        if (error.code !== 'CANCELLED') this.tally.record({ type: 'failure', address: connection.address, error });
        throw error;
      });
  }
}

function rangesIn({ ranges, packedIds, textLines }: LeaseResponse, formatted: boolean, address: string): LeasedRange[] {
  const fault = (what: string) => new LeafmintError('INTERNAL', `${address} leased ${what}`);
  if (packedIds.length % BigInt64Array.BYTES_PER_ELEMENT !== 0) throw fault('part of an ID');
  const packed = packedIds.length > 0 ? unpack(packedIds) : undefined;
  const spans = ranges.map(({ start, count }) => ({ start: BigInt(start), count: Number(count), list: undefined }));
  const count = packed?.length ?? countOf(spans);
  if (count === 0) throw fault('no IDs');
  const texts = textLines || formatted ? new Lines(textLines) : undefined;
  if (texts && texts.length !== count) throw fault(`${count} IDs with ${texts.length} texts`);
  return packed || texts ? [{ start: 0n, count, list: { ids: packed ?? idsOf(spans), texts } }] : spans;
}

/** It copies, since the bytes lie at any alignment within their message. */
function unpack(bytes: Buffer): BigInt64Array {
  const { buffer } = new Uint8Array(bytes);
  if (endianness() === 'BE') Buffer.from(buffer).swap64();
  return new BigInt64Array(buffer);
}
