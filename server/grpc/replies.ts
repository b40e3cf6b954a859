import type { EventEmitter } from 'node:events';
import type { ServerDuplexStream } from '@grpc/grpc-js';
import { cancelled } from '../../core/waiters.js';
import type { Connection } from '../service/connections.js';
import { type ReplyBudget, SMALL_REPLY_IDS } from '../service/reply-budget.js';
import type { Gate } from './gate.js';

type Call = EventEmitter & { cancelled: boolean; getPeer(): string };

/** Counts gRPC's large replies in the server's budget. Each method throws if there is no room for `count` IDs. */
export class Replies {
  constructor(
    private readonly budget: ReplyBudget,
    private readonly gate: Gate,
  ) {}

  /** To be called before IDs are drawn, so that a refusal uses up none. */
  makeRoom(call: Call, count: number): void {
    if (count > SMALL_REPLY_IDS) this.budget.makeRoom(this.connectionOf(call), count);
  }

  /** For a call's only reply. grpc-js says "cancelled" however a call ends. */
  hold(call: Call, count: number): void {
    if (count > SMALL_REPLY_IDS) call.once('cancelled', this.budget.hold(this.connectionOf(call), count));
  }

  /** For one reply of a stream. It resolves once the reply is sent. */
  async write<Reply>(call: ServerDuplexStream<unknown, Reply>, reply: Reply, count: number): Promise<void> {
    const release = count > SMALL_REPLY_IDS ? this.budget.hold(this.connectionOf(call), count) : () => {};
    call.once('cancelled', release);
    await new Promise((sent) => call.write(reply, sent));
    call.off('cancelled', release);
    release();
  }

  private connectionOf(call: Call): Connection {
    const connection = this.gate.connectionOf(call);
    if (!connection || call.cancelled) throw cancelled(undefined);
    return connection;
  }
}
