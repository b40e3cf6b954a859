import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK } from './ports.js';

/** `requests` flow from the client to the server, and `replies` back. */
export type Direction = 'requests' | 'replies';

type Matcher = string | RegExp | ((request: Buffer) => boolean);

interface Lane {
  delayMs: number;
  dropping: boolean;
  held?: { over: Promise<void>; end(): void };
}

/** A TCP proxy to a loopback port, which misbehaves on demand. A fault with no direction applies to both. */
export class FaultProxy {
  readonly address: string;
  /** Connections accepted so far, refused ones included. */
  connections = 0;
  readonly bytes = { requests: 0, replies: 0 };
  readonly #lanes: Record<Direction, Lane> = {
    requests: { delayMs: 0, dropping: false },
    replies: { delayMs: 0, dropping: false },
  };
  readonly #cutters = new Set<() => void>();
  readonly #server = createServer({ noDelay: true }, (client) => this.#accept(client));
  #refusing = false;
  #trap: { matcher: Matcher; sprung(): void } | undefined;

  /** `targetPort` can be changed, as in a failover. Open connections stay where they are. */
  constructor(
    readonly port: number,
    public targetPort: number,
  ) {
    this.address = `${LOOPBACK}:${port}`;
  }

  get openConnections(): number {
    return this.#cutters.size;
  }

  async listen(): Promise<this> {
    await once(this.#server.listen(this.port, LOOPBACK), 'listening');
    return this;
  }

  /** Adds `delayMs` each way, or one way. */
  delay(delayMs: number, direction?: Direction): void {
    for (const lane of this.#lanesOf(direction)) lane.delayMs = delayMs;
  }

  /** Keeps bytes back until `heal`, which delivers them even if their sender has gone. */
  hold(direction?: Direction): void {
    for (const lane of this.#lanesOf(direction)) {
      let end = () => {};
      const over = new Promise<void>((resolve) => {
        end = resolve;
      });
      lane.held ??= { over, end };
    }
  }

  /** Discards bytes until `heal`. A connection that lost some is cut when more arrive after that. */
  drop(direction?: Direction): void {
    for (const lane of this.#lanesOf(direction)) lane.dropping = true;
  }

  /** Cuts every open connection. New ones are accepted. */
  cut(): void {
    for (const cut of this.#cutters) cut();
  }

  /** Cuts every open connection, and each new one until `heal`. */
  refuse(): void {
    this.#refusing = true;
    this.cut();
  }

  /** Lets the next matching request through, and cuts its connection in place of the reply. Resolves at the cut. */
  cutBeforeReply(matcher: Matcher = () => true): Promise<void> {
    return new Promise((sprung) => {
      this.#trap = { matcher, sprung };
    });
  }

  /** Ends every fault. */
  heal(): void {
    this.#refusing = false;
    this.#trap = undefined;
    for (const lane of this.#lanesOf()) {
      lane.held?.end();
      Object.assign(lane, { delayMs: 0, dropping: false, held: undefined });
    }
  }

  async stop(): Promise<void> {
    this.refuse();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #lanesOf(direction?: Direction): Lane[] {
    return direction ? [this.#lanes[direction]] : Object.values(this.#lanes);
  }

  #accept(client: Socket): void {
    this.connections++;
    client.on('error', () => {});
    if (this.#refusing) return void client.resetAndDestroy();

    const server = connect({ port: this.targetPort, host: LOOPBACK, noDelay: true }).on('error', () => {});
    const cut = () => {
      this.#cutters.delete(cut);
      client.destroy();
      server.destroy();
    };
    this.#cutters.add(cut);

    let sprung: (() => void) | undefined;
    client.on('data', (request) => {
      if (!this.#trap || !matches(this.#trap.matcher, request)) return;
      sprung = this.#trap.sprung;
      this.#trap = undefined;
    });
    server.on('data', () => {
      if (!sprung) return;
      cut();
      sprung();
    });
    this.#relay('requests', client, server, cut);
    this.#relay('replies', server, client, cut);
  }

  #relay(direction: Direction, from: Socket, to: Socket, cut: () => void): void {
    const lane = this.#lanes[direction];
    let queue = Promise.resolve();
    let torn = false;
    const inOrder = (deliver: () => void) => {
      const due = lane.delayMs > 0 ? sleep(lane.delayMs) : undefined;
      queue = queue.then(async () => {
        await due;
        await lane.held?.over;
        deliver();
      });
    };
    from.on('data', (chunk) => {
      this.bytes[direction] += chunk.length;
      if (lane.dropping) torn = true;
      // TCP never delivers a stream with a hole in it.
      else inOrder(torn ? cut : () => to.write(chunk));
    });
    from.on('close', () => inOrder(() => to.end(cut)));
  }
}

export async function startFaultProxy(targetPort: number): Promise<FaultProxy> {
  return new FaultProxy(await freePort(), targetPort).listen();
}

function matches(matcher: Matcher, request: Buffer): boolean {
  if (typeof matcher === 'function') return matcher(request);
  return typeof matcher === 'string' ? request.includes(matcher) : matcher.test(request.toString('latin1'));
}
