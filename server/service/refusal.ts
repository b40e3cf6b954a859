import { type ErrorCode, LeafmintError } from '../../core/errors.js';

/** A call was turned away for who made it. */
export class Refusal extends LeafmintError {
  constructor(
    code: ErrorCode,
    message: string,
    /** The token's name. Undefined if it is missing or unknown. */
    readonly caller?: string,
  ) {
    super(code, message);
  }
}
