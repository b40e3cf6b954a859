import { LeafmintError } from '../../core/errors.js';
import { MAX_BATCH } from '../../core/requests.js';
import type { Connection } from './connections.js';

/** A reply up to this size is no bigger than the bookkeeping of its call, so it is not counted. */
export const SMALL_REPLY_IDS = 256;

/** How full the budget may be for a connection to add to it, and whose unread replies then give way. */
const TERMS = {
  /** With this reply, the connection has at most one batch unread. */
  modest: { maxIds: 100 * MAX_BATCH, stalledMs: 1_000 },
  greedy: { maxIds: 80 * MAX_BATCH, stalledMs: 10_000 },
};
/** Longer than an HTTP connection may idle, since over HTTP only the next request shows that a reply was read. */
const LONGEST_UNREAD_MS = 90_000;

interface Reply {
  connection: Connection;
  sinceMs: number;
  release(): void;
}

/** How many IDs a reply of text counts as. */
export function weightOf(bytes: number): number {
  return Math.min(MAX_BATCH, Math.ceil(bytes / 10));
}

/** Bounds the memory of large replies that callers have not yet read. Sizes are in IDs, of about ten bytes each. */
export class ReplyBudget {
  private unreadIds = 0;
  private readonly unreadByConnection = new Map<Connection, number>();
  /** Oldest first. */
  private readonly replies = new Set<Reply>();

  /** Drops stalled readers until a reply of this size fits, and throws if it cannot. */
  makeRoom(connection: Connection, count: number): void {
    // A count beyond any batch is refused later, with a better message.
    if (count <= SMALL_REPLY_IDS || count > MAX_BATCH) return;
    const modest = (this.unreadByConnection.get(connection) ?? 0) + count <= MAX_BATCH;
    const { maxIds, stalledMs } = modest ? TERMS.modest : TERMS.greedy;
    for (const oldest of this.replies) {
      if (this.unreadIds + count <= maxIds) return;
      if (oldest.connection === connection || performance.now() - oldest.sinceMs < stalledMs) {
        throw new LeafmintError('RESOURCE_EXHAUSTED', 'too many large replies are waiting to be read');
      }
      abandon(oldest);
    }
  }

  /** Returns the function to call once the reply is sent or its caller is gone. Calling it again does nothing. */
  hold(connection: Connection, count: number): () => void {
    this.makeRoom(connection, count);
    const held = count <= MAX_BATCH ? count : 0;
    const release = (): void => {
      clearTimeout(timer);
      if (this.replies.delete(reply)) this.add(connection, -held);
    };
    const reply = { connection, sinceMs: performance.now(), release };
    const timer = setTimeout(abandon, LONGEST_UNREAD_MS, reply).unref();
    this.replies.add(reply);
    this.add(connection, held);
    return release;
  }

  private add(connection: Connection, count: number): void {
    const unread = (this.unreadByConnection.get(connection) ?? 0) + count;
    if (unread > 0) this.unreadByConnection.set(connection, unread);
    else this.unreadByConnection.delete(connection);
    this.unreadIds += count;
  }
}

function abandon(reply: Reply): void {
  reply.release();
  reply.connection.drop();
}
