import { LeafmintError } from '../../core/errors.js';
import { MAX_BATCH } from '../../core/requests.js';

/** A reply up to this size is no bigger than the bookkeeping of its call, so it is not counted. */
export const SMALL_REPLY_IDS = 256;
/** Any connection may use this much. */
const OPEN_IDS = 100 * MAX_BATCH;
/** The rest goes one batch to a connection, so that a few which never read cannot shut the others out. */
const MAX_UNSENT_IDS = 150 * MAX_BATCH;

/** Bounds the memory of large replies that callers have asked for and not yet read. */
export class ReplyBudget {
  private unsentIds = 0;
  private readonly unsentByConnection = new Map<unknown, number>();

  /** Returns the function to call once the reply is sent or its caller is gone. Calling it again does nothing. */
  hold(connection: unknown, count: number): () => void {
    // A count beyond any batch is refused later, with a better message.
    let held = count <= MAX_BATCH ? count : 0;
    const modest = (this.unsentByConnection.get(connection) ?? 0) + held <= MAX_BATCH;
    if (held > 0 && this.unsentIds + held > (modest ? MAX_UNSENT_IDS : OPEN_IDS)) {
      throw new LeafmintError('RESOURCE_EXHAUSTED', 'too many large replies are waiting to be read');
    }
    this.add(connection, held);
    return () => {
      this.add(connection, -held);
      held = 0;
    };
  }

  private add(connection: unknown, count: number): void {
    const unsent = (this.unsentByConnection.get(connection) ?? 0) + count;
    if (unsent > 0) this.unsentByConnection.set(connection, unsent);
    else this.unsentByConnection.delete(connection);
    this.unsentIds += count;
  }
}
