import { systemClock } from '../core/clock.js';
import { LeafmintError } from '../core/errors.js';
import type { Origin__Output as Origin } from '../core/generated/leafmint/v1/Origin.js';
import { quote } from '../core/requests.js';
import type { WaitOptions } from '../core/waiters.js';
import { ConnectionError } from './call-errors.js';
import type { ConnectionOptions } from './channel.js';
import { Connection } from './connection.js';

const MAX_ADDRESSES = 1_000;
/** One try on one server. A frozen server costs this long, once. */
const ATTEMPT_MS = 3_000;
/** How long the other servers have to answer a question to all, once the first has. */
const STRAGGLER_MS = 500;
const SHORTEST_REST_MS = 1_000;
/** A failing server rests this many times as long as its failure took, which bounds the share of time it wastes. */
const REST_FACTOR = 5;

export type Call<Reply> = (connection: Connection, options: WaitOptions) => Promise<Reply>;

export interface ServersOptions extends ConnectionOptions {
  /** The ID that `leafmint init` printed, or one for each region. A server of any other fleet is not used. */
  fleet?: string | readonly string[] | undefined;
}

interface Server {
  readonly connection: Connection;
  /** As it last told us. Each region is a fleet of its own. */
  fleetId?: string;
  /** Set while the server is resting: it is asked last, until a probe after this time is answered. */
  probeAtMs?: number | undefined;
}

interface Failure {
  address: string;
  error: LeafmintError;
}

/** Spreads calls over the servers of the first region, and moves on to the next server when one fails. */
export class Servers {
  private readonly servers: Server[];
  private readonly pinned: string[] | undefined;
  private rotation: number;

  constructor(
    addresses: readonly string[],
    options: ServersOptions,
    private readonly attemptMs = ATTEMPT_MS,
  ) {
    if (!Array.isArray(addresses) || addresses.length < 1 || addresses.length > MAX_ADDRESSES) {
      const message = `addresses must be an array of 1 to ${MAX_ADDRESSES} servers, such as ['127.0.0.1:7410']`;
      throw new LeafmintError('INVALID_ARGUMENT', message);
    }
    this.pinned = options.fleet === undefined ? undefined : fleetIdsIn(options.fleet);
    this.servers = [...new Set(addresses)].map((address) => ({ connection: new Connection(address, options) }));
    // A random start, so that many short-lived clients do not all pick the first.
    this.rotation = Math.floor(systemClock.random() * this.servers.length);
  }

  /** Whether some servers are of another fleet than the rest, and so get no calls while the rest are well. */
  get hasStandby(): boolean {
    const { home } = this;
    return this.servers.some((server) => this.mayUse(server) && (server.fleetId ?? home) !== home);
  }

  /** Tries each server at most once. Even a refusal is passed on, since another server may have stock or be sound. */
  async askAny<Reply>(call: Call<Reply>): Promise<Reply> {
    const failures: Failure[] = [];
    for (const server of this.roundRobin()) {
      try {
        return await this.attempt(server, call);
      } catch (caught) {
        const error = LeafmintError.from(caught);
        if (error.code === 'INVALID_ARGUMENT' || error.code === 'CANCELLED') throw error;
        failures.push({ address: server.connection.address, error });
      }
    }
    throw verdict(failures);
  }

  /** Asks every server at once, and returns the first reply when the others have had a short time to answer too. */
  async askAll<Reply>(call: Call<Reply>): Promise<Reply> {
    const attempts = this.servers.map((server) => this.attempt(server, call));
    const awaited = attempts.filter((_, index) => this.servers[index]?.probeAtMs === undefined);
    const reply = await Promise.any(attempts).catch(({ errors }: AggregateError) => {
      throw verdict(
        this.servers.map(({ connection: { address } }, index) => ({
          address,
          error: LeafmintError.from(errors[index]),
        })),
      );
    });
    await new Promise<void>((resolve) => {
      const cancelTimer = systemClock.after(STRAGGLER_MS, resolve);
      void Promise.allSettled(awaited).then(cancelTimer).then(resolve);
    });
    return reply;
  }

  /** Notes which fleet a server has answered from, and throws if that is not one to use. */
  checkFleet(connection: Connection, origin: Origin | null): Origin {
    const { address } = connection;
    if (!origin) throw new LeafmintError('INTERNAL', `${address} did not say where its IDs come from`);
    const server = this.servers.find((each) => each.connection === connection) as Server;
    server.fleetId = origin.fleetId.toLowerCase();
    if (this.mayUse(server)) return origin;
    const message = `${address} belongs to fleet ${quote(origin.fleetId)}, not to ${this.pinned?.map(quote).join(' or ')}`;
    throw new LeafmintError('FAILED_PRECONDITION', message);
  }

  close(): void {
    for (const { connection } of this.servers) connection.close();
  }

  /** The fleet of the first address that has answered. */
  private get home(): string | undefined {
    return this.servers.find((server) => server.fleetId !== undefined && this.mayUse(server))?.fleetId;
  }

  private mayUse({ fleetId = '' }: Server): boolean {
    return this.pinned?.includes(fleetId) ?? true;
  }

  private roundRobin(): Server[] {
    const ready = this.servers.filter((server) => server.probeAtMs === undefined);
    const resting = this.servers.filter((server) => server.probeAtMs !== undefined);
    if (ready.length > 0) for (const server of resting) this.probeIfDue(server);
    this.rotation++;
    // A server that has not told us its fleet yet counts as near, so that it is soon asked.
    const { home } = this;
    const isNear = ({ fleetId = home }: Server): boolean => fleetId === home;
    const tiers = [ready.filter(isNear), ready.filter((server) => !isNear(server)), resting];
    return tiers.flatMap((tier) => rotate(tier, this.rotation));
  }

  /** The probe runs beside the calls, so none of them waits to learn that a server is still frozen. */
  private probeIfDue(server: Server): void {
    if ((server.probeAtMs ?? Infinity) > systemClock.monotonicMs()) return;
    server.probeAtMs = Infinity;
    // Any answer will do, even a refusal: attempt() records the outcome.
    this.attempt(server, (connection, options) => this.identify(connection, options)).catch(() => {});
  }

  private async identify(connection: Connection, options: WaitOptions): Promise<void> {
    this.checkFleet(connection, (await connection.call(connection.ids, 'describe', {}, options)).origin);
  }

  private async attempt<Reply>(server: Server, call: Call<Reply>): Promise<Reply> {
    const startedMs = systemClock.monotonicMs();
    try {
      const options = { timeoutMs: this.attemptMs };
      if (!this.mayUse(server)) await this.identify(server.connection, options);
      const reply = await call(server.connection, options);
      server.probeAtMs = undefined;
      return reply;
    } catch (error) {
      const nowMs = systemClock.monotonicMs();
      const restMs = Math.max(SHORTEST_REST_MS, REST_FACTOR * Math.min(nowMs - startedMs, this.attemptMs));
      server.probeAtMs = LeafmintError.from(error).retryable ? nowMs + restMs : undefined;
      throw error;
    }
  }
}

function fleetIdsIn(fleet: string | readonly string[]): string[] {
  const ids = [fleet].flat().flatMap((text) => (typeof text === 'string' ? text.split(',') : ''));
  if (ids.length > 0 && ids.every((id) => id.trim())) return ids.map((id) => id.trim().toLowerCase());
  throw new LeafmintError('INVALID_ARGUMENT', 'fleet must be the ID that `leafmint init` printed, or a list of them');
}

function rotate<Item>(items: Item[], places: number): Item[] {
  const first = places % items.length;
  return [...items.slice(first), ...items.slice(0, first)];
}

/**
 * What the caller is told when every server failed. A refusal of the request itself outranks a passing fault.
 * A passing fault outranks one server's own trouble, since the server that is away may come back sound.
 */
function verdict(failures: Failure[]): LeafmintError {
  const errors = failures.map(({ error }) => error);
  const final = errors.find(
    ({ retryable, code }) => !retryable && code !== 'FAILED_PRECONDITION' && code !== 'INTERNAL',
  );
  if (final) return final;
  const chief = errors.find(({ retryable }) => retryable) ?? LeafmintError.from(errors[0]);
  if (errors.every(({ message }) => message === chief.message)) return chief;
  const lines = failures.map(({ address, error: { message } }) =>
    message.includes(address) ? message : `${address}: ${message}`,
  );
  const Kind = errors.every((error) => error instanceof ConnectionError) ? ConnectionError : LeafmintError;
  return new Kind(chief.code, lines.join('; '), { cause: chief });
}
