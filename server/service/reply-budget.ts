import { LeafmintError } from '../../client/core/errors.js';
import { MAX_BATCH } from '../../client/core/requests.js';

/** A reply up to this size is no bigger than the bookkeeping of its call, so it is not counted. */
export const SMALL_REPLY_IDS = 256;
const MAX_UNSENT_IDS = 100 * MAX_BATCH;

/** Bounds the memory of large replies that callers have asked for and not yet read. */
export class ReplyBudget {
  private unsentIds = 0;

  /** Returns the function to call once the reply is sent or its caller is gone. Calling it again does nothing. */
  hold(count: number): () => void {
    // A count beyond any batch is refused later, with a better message.
    let held = count <= MAX_BATCH ? count : 0;
    if (this.unsentIds + held > MAX_UNSENT_IDS) {
      throw new LeafmintError('RESOURCE_EXHAUSTED', 'too many large replies are waiting to be read');
    }
    this.unsentIds += held;
    return () => {
      this.unsentIds -= held;
      held = 0;
    };
  }
}
