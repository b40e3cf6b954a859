import { LeafmintError } from '../core/errors.js';
import { MAX_ID } from '../core/ranges.js';
import { checkCount, checkKeyName, MAX_UUIDS, type Mode, quote } from '../core/requests.js';
import type { WaitOptions } from '../core/waiters.js';
import { closedError, DEFAULT_TIMEOUT_MS } from './channel.js';
import { type ClientEvent, type SourceStats, Tally } from './events.js';
import { IdCache } from './id-cache.js';
import { IdSource } from './id-source.js';
import { Leases } from './leases.js';
import { Origins } from './origins.js';
import { type Call, Servers, type ServersOptions } from './servers.js';
import { sharedAnswer } from './shared-calls.js';
import { checkWaitOptions } from './wait-options.js';

const MAX_KEYS = 1_000_000;

export interface ClientOptions extends ServersOptions {
  /** The servers, each as `host:port`. They must share their stores, or be regions of one ID space. */
  addresses: readonly string[];
  /** How long a call waits when it is given no timeout of its own. 10,000 by default. */
  timeoutMs?: number | undefined;
  /** Told of each lease, wait and failure, for metrics and logs. */
  onEvent?: ((event: ClientEvent) => void) | undefined;
}

/** What a LeafmintClient and a FakeClient both do. Code that takes this type can be tested with no server. */
export type IdClient = Pick<LeafmintClient, 'segment' | 'snowflake' | 'stats' | 'dropStock' | 'close'>;

export interface UuidRequest {
  version: 1 | 2 | 3 | 4 | 5 | 6 | 7;
  /** 1 to 10,000; 1 by default. */
  count?: number;
  /** Versions 3 and 5: a UUID, or one of `dns`, `url`, `oid` and `x500`. */
  namespace?: string;
  /** Versions 3 and 5: the name to hash. */
  name?: string;
  /** Versions 1 and 6: put the server's MAC address in the node field, which is otherwise random. */
  realMac?: boolean;
  /** Version 2: the DCE domain. */
  domain?: 'person' | 'group' | 'org';
  /** Version 2: the user, group or organisation number. */
  localId?: number;
}

export interface SnowflakeOptions {
  alphabet?: 'base62' | 'base58' | 'base32' | undefined;
}

export interface DecodedId {
  time: Date;
  datacenter: number;
  worker: number;
  sequence: number;
}

interface Member {
  source: IdSource;
  cache: IdCache;
}

/** One mode's sources: by key, or for Snowflake by alphabet. */
interface Family {
  origins: Origins;
  members: Map<string, Member>;
}

/** A client of one Leafmint service. Make one for the process and keep it: it holds the stock. */
export class LeafmintClient {
  private readonly servers: Servers;
  private readonly timeoutMs: number;
  private readonly onEvent: ClientOptions['onEvent'];
  private readonly families = { segment: this.family('segment'), snowflake: this.family('snowflake') };
  private readonly calls = new Set<{ close(error: LeafmintError): void }>();
  private closedWith: LeafmintError | undefined;

  constructor(options: ClientOptions) {
    const { addresses, timeoutMs = DEFAULT_TIMEOUT_MS, token, tls, fleet, onEvent } = options ?? {};
    checkWaitOptions({ timeoutMs });
    this.timeoutMs = timeoutMs;
    if (onEvent !== undefined && typeof onEvent !== 'function') {
      throw new LeafmintError('INVALID_ARGUMENT', 'onEvent must be a function');
    }
    this.onEvent = onEvent;
    this.servers = new Servers(addresses, { token, tls, fleet });
  }

  /** The IDs of a key. The same key gives the same source, and nothing is leased until it is first asked. */
  segment(key: string): IdSource {
    const known = this.families.segment.members.get(key);
    if (known) return known.source;
    checkKeyName(key);
    return this.addSource('segment', key);
  }

  /** Snowflake IDs, which need no key. With an alphabet, their text is in that and not in decimal. */
  snowflake(options?: SnowflakeOptions): IdSource {
    const alphabet = options?.alphabet ?? '';
    return this.families.snowflake.members.get(alphabet)?.source ?? this.addSource('snowflake', alphabet);
  }

  /** UUIDs made by a server. */
  async uuids(request: UuidRequest, options?: WaitOptions): Promise<string[]> {
    checkUuidRequest(request);
    const reply = await this.ask((server, attempt) => server.call(server.ids, 'nextUuids', request, attempt), options);
    return reply.uuids;
  }

  /** Splits a Snowflake ID into its fields, by the servers' layout. */
  async decode(id: bigint | string | number, options?: WaitOptions): Promise<DecodedId> {
    const request = { id: decimalOf(id) };
    const { timeMs, datacenter, worker, sequence } = await this.ask(
      (server, attempt) => server.call(server.ids, 'decode', request, attempt),
      options,
    );
    return { time: new Date(Number(timeMs)), datacenter, worker, sequence };
  }

  /** The first and last Snowflake ID of the time from `from` up to, but not including, `to`. */
  async bounds(from: Date, to: Date, options?: WaitOptions): Promise<{ first: bigint; last: bigint }> {
    if (!(from instanceof Date && to instanceof Date && from < to)) {
      throw new LeafmintError('INVALID_ARGUMENT', 'a span of time is two Dates, the earlier first');
    }
    const request = { fromMs: from.getTime(), toMs: to.getTime() };
    const reply = await this.ask((server, attempt) => server.call(server.ids, 'bounds', request, attempt), options);
    return { first: BigInt(reply.first), last: BigInt(reply.last) };
  }

  /** The figures of every source, for metrics. */
  stats(): SourceStats[] {
    return this.members.map(({ source }) => source.stats());
  }

  /**
   * Drops all stock and any lease under way, and ends all warming. Nothing is leased until a source is asked again.
   * Call it just before a snapshot of the process, whose copies would otherwise give out the same IDs.
   */
  dropStock(): void {
    for (const { cache } of this.members) cache.dropStock();
  }

  /** Drops the stock and the connections. Waiting and later calls fail with CANCELLED. */
  async close(): Promise<void> {
    this.closedWith ??= closedError();
    for (const { cache } of this.members) cache.close(this.closedWith);
    for (const call of this.calls) call.close(this.closedWith);
    this.servers.close();
  }

  private get members(): Member[] {
    return Object.values(this.families).flatMap(({ members }) => [...members.values()]);
  }

  private family(mode: Mode): Family {
    const members = new Map<string, Member>();
    const origins = new Origins(`${mode} IDs`, (conflict) => {
      // A source with no answer yet may turn out to be regional. If not, its first answer brings this conflict.
      for (const { cache } of members.values()) if (cache.leases.regional === false) cache.close(conflict);
    });
    return { origins, members };
  }

  private addSource(mode: Mode, key: string): IdSource {
    const { origins, members } = this.families[mode];
    if (members.size >= MAX_KEYS) {
      throw new LeafmintError('RESOURCE_EXHAUSTED', `one client serves at most ${MAX_KEYS} keys`);
    }
    const leases = new Leases(
      this.servers,
      origins,
      new Tally({ mode, key }, this.onEvent),
      mode === 'snowflake' ? key : '',
    );
    const cache = new IdCache(leases, this.timeoutMs);
    const source = new IdSource(cache);
    members.set(key, { source, cache });
    if (this.closedWith) cache.close(this.closedWith);
    return source;
  }

  private async ask<Reply>(call: Call<Reply>, options: WaitOptions = {}): Promise<Reply> {
    checkWaitOptions(options);
    if (this.closedWith) throw this.closedWith;
    const retrying = sharedAnswer(() => this.servers.askAny(call));
    this.calls.add(retrying);
    try {
      return await retrying.wait(undefined, { ...options, timeoutMs: options.timeoutMs ?? this.timeoutMs });
    } finally {
      this.calls.delete(retrying);
    }
  }
}

/** Refuses what the wire would hide from the server: it wraps a bad number, and sends a missing field as 0 or ''. */
function checkUuidRequest(request: UuidRequest): void {
  checkWhole('version', request?.version, 1, 7);
  const { version, count = 1, name, localId } = request;
  checkCount(count, MAX_UUIDS);
  if (version === 2 || localId !== undefined) checkWhole('localId', localId as number, 0, 2 ** 32 - 1);
  // Every missing name, and every object or promise, would hash to the same UUID.
  if ((version === 3 || version === 5) && typeof name !== 'string') {
    throw new LeafmintError('INVALID_ARGUMENT', `version ${version} needs a name, as a string (got ${typeof name})`);
  }
}

function checkWhole(name: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new LeafmintError('INVALID_ARGUMENT', `${name} must be a whole number from ${min} to ${max} (got ${value})`);
}

function decimalOf(id: bigint | string | number): string {
  if (typeof id === 'number' && id > Number.MAX_SAFE_INTEGER) {
    throw new LeafmintError('INVALID_ARGUMENT', `${id} has been rounded; pass the ID as a bigint or a string`);
  }
  const text = String(id).trim();
  if (/^\d{1,19}$/.test(text) && BigInt(text) <= MAX_ID) return text;
  throw new LeafmintError('INVALID_ARGUMENT', `an ID is a whole number from 0 to ${MAX_ID} (got ${quote(text)})`);
}
