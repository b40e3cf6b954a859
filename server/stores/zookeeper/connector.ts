import { once } from 'node:events';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LeafmintError } from '../../../core/errors.js';
import { addressOf, type HostPort } from '../../../core/host-port.js';
import type { ZooKeeperAddress } from './address.js';
import { checkServing, membersAt } from './members.js';
import { CONNECTED, loadNative, type NativeClient } from './native.js';

const SESSION_TIMEOUT_MS = 6_000;
const HANDSHAKE_TIMEOUT_MS = 2_000;
const SILENT = 0;

/**
 * Keeps one connected client at hand. A client that loses its connection is replaced, session and all: the native
 * one never recovers from an expiry or a wipe, and nothing that matters here depends on a session.
 */
export class Connector {
  /** How many there have been. A server that restarts ends the current one. */
  sessions = 0;
  private readonly Native = loadNative();
  private client: NativeClient | undefined;
  private connecting: Promise<NativeClient> | undefined;
  /** Each connection starts with another member, which spreads servers over the ensemble. */
  private nextTurn = Math.floor(Math.random() * 1_000);
  private closed = false;

  constructor(
    private readonly address: ZooKeeperAddress,
    /** `user:password`, for the digest scheme. */
    private readonly auth: string | undefined,
  ) {}

  async send<Result>(call: (client: NativeClient) => Result): Promise<Result> {
    return sendOn(await this.connected(), call);
  }

  private async connected(): Promise<NativeClient> {
    if (this.client?.state === CONNECTED) return this.client;
    this.connecting ??= this.connectToAny().finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  close(): void {
    this.closed = true;
    if (this.client) discard(this.client);
    this.client = undefined;
  }

  private async connectToAny(): Promise<NativeClient> {
    const { servers, label } = this.address;
    let reason = 'the connection is closed';
    const note = ({ code, name, message }: NodeJS.ErrnoException): undefined => {
      reason = name === 'AbortError' ? 'no answer' : (code ?? message);
    };
    const turn = this.nextTurn++;
    for (const server of rotated(servers, turn)) {
      for (const member of rotated((await membersAt(server).catch(note)) ?? [], turn)) {
        const client = this.closed ? undefined : await this.connectTo(member).catch(note);
        if (!client) continue;
        if (this.client) discard(this.client);
        this.client = client;
        this.sessions++;
        if (this.closed) this.close();
        return client;
      }
    }
    throw new LeafmintError('UNAVAILABLE', `cannot reach ZooKeeper at ${label}: ${reason}`);
  }

  private async connectTo(member: HostPort): Promise<NativeClient> {
    const signal = AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS);
    await checkServing(member, signal);
    const client = new this.Native();
    client.once('connecting', () => discard(client));
    try {
      client.init({ connect: addressOf(member), timeout: SESSION_TIMEOUT_MS, debug_level: SILENT });
      await once(client, 'connect', { signal });
    } catch (error) {
      discard(client);
      throw error;
    }
    // The server handles a session's requests in order, so later ones need not wait for these two.
    await sendOn(client, () => {
      if (this.auth) client.add_auth('digest', this.auth, () => {});
      client.a_sync('/', () => {}); // A follower may lag behind what an earlier session has seen.
    });
    return client;
  }
}

function rotated<Item>(items: readonly Item[], turn: number): Item[] {
  const first = turn % items.length;
  return [...items.slice(first), ...items.slice(0, first)];
}

/**
 * When a write fails, the native client closes its socket but goes on polling it, and Node aborts. So the client is
 * closed at once, which is only safe outside its own callbacks: hence the yield.
 */
async function sendOn<Result>(client: NativeClient, call: (client: NativeClient) => Result): Promise<Result> {
  await yieldToEventLoop();
  const result = call(client);
  if (client.state !== CONNECTED) client.close();
  return result;
}

/** Closing a client from inside one of its own events would crash the process. */
function discard(client: NativeClient): void {
  setImmediate(() => client.close());
}
