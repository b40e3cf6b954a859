/** For one transport, on all its connections together. */
export interface ConnectionLimits {
  connections: number;
  /** With more calls open, a connection is held to its equal share of this number. */
  crowdedCalls: number;
  calls: number;
  /** The memory of requests that have been read and not yet answered. */
  requestBytes: number;
}

/** Sockets in their TLS handshake are not connections yet, and have this much room of their own. */
const MAX_HANDSHAKES = 1_000;

/** So that an open stream or health watch leaves room for other calls. */
const SMALLEST_SHARE = 4;

type Holding = 'calls' | 'requestBytes';

/** One caller's connection, and what the server holds for it. */
export class Connection {
  calls = 0;
  requestBytes = 0;
  /** Orders connections by their latest use. */
  usedAt = 0;
  open = true;

  constructor(
    private readonly all: Connections,
    private readonly cut: () => void,
  ) {}

  /** Closes it at once. What it held counts as free from here on, though its calls end a moment later. */
  drop(): void {
    if (!this.open) return;
    this.all.remove(this);
    this.cut();
  }
}

/**
 * Bounds what the callers of one transport can make the server hold. Room is always made at the cost of whoever holds
 * the most, or has been silent the longest, so a flood cannot shut a modest caller out.
 */
export class Connections {
  readonly totals: Record<Holding, number> = { calls: 0, requestBytes: 0 };
  private readonly open = new Set<Connection>();
  private uses = 0;

  constructor(private readonly limits: ConnectionLimits) {}

  /** How many calls one connection may have open at present. */
  get share(): number {
    const { crowdedCalls } = this.limits;
    if (this.totals.calls <= crowdedCalls) return Number.POSITIVE_INFINITY;
    return Math.max(SMALLEST_SHARE, Math.floor(crowdedCalls / this.open.size));
  }

  get maxSockets(): number {
    return this.limits.connections + MAX_HANDSHAKES;
  }

  add(cut: () => void): Connection {
    if (this.open.size >= this.limits.connections) this.dropHighest(({ usedAt }) => -usedAt);
    const connection = new Connection(this, cut);
    this.open.add(connection);
    this.use(connection);
    return connection;
  }

  remove(connection: Connection): void {
    if (!connection.open) return;
    connection.open = false;
    this.open.delete(connection);
    this.totals.calls -= connection.calls;
    this.totals.requestBytes -= connection.requestBytes;
  }

  use(connection: Connection): void {
    connection.usedAt = ++this.uses;
  }

  /** A negative amount gives room back. The connection that is dropped for room may be this one. */
  hold(connection: Connection, holding: Holding, amount: number): void {
    if (!connection.open) return;
    connection[holding] += amount;
    this.totals[holding] += amount;
    while (this.totals[holding] > this.limits[holding]) this.dropHighest((each) => each[holding]);
  }

  private dropHighest(score: (connection: Connection) => number): void {
    let highest: Connection | undefined;
    for (const each of this.open) if (!highest || score(each) > score(highest)) highest = each;
    highest?.drop();
  }
}
