import type { Http2Session } from 'node:http2';
import type { Connection, Connections } from '../service/connections.js';

/** Clients queue further calls by themselves. */
export const MAX_CALLS_PER_CONNECTION = 10_000;
const WIDEN_EVERY_MS = 250;

/**
 * Lowers one connection's limit on open calls while the server is crowded. HTTP/2 then refuses the calls that are on
 * their way before they cost any memory, and the client retries them and queues the rest.
 */
export class Throttle {
  private limit = MAX_CALLS_PER_CONNECTION;
  private widening: NodeJS.Timeout | undefined;

  constructor(
    private readonly session: Http2Session,
    private readonly connection: Connection,
    private readonly connections: Connections,
  ) {}

  narrowIfCrowded(): void {
    const { share } = this.connections;
    // Only by half or more, since a session may have few changes of its settings under way.
    if (this.connection.calls >= share && share <= this.limit / 2) this.set(share);
  }

  /** By steps, or every queued call would come at once. */
  private widen(): void {
    this.widening = undefined;
    const wider = Math.min(2 * this.limit, this.connections.share, MAX_CALLS_PER_CONNECTION);
    if (wider > this.limit && !this.session.pendingSettingsAck) this.set(wider);
    else this.widenLater();
  }

  private set(limit: number): void {
    if (this.session.destroyed) return;
    this.limit = limit;
    this.session.settings({ maxConcurrentStreams: limit });
    this.widenLater();
  }

  private widenLater(): void {
    if (this.limit === MAX_CALLS_PER_CONNECTION || !this.connection.open) return;
    this.widening ??= setTimeout(() => this.widen(), WIDEN_EVERY_MS).unref();
  }
}
