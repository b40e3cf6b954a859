import type { LeafmintError } from '../../core/errors.js';
import type { Mode } from '../../core/requests.js';
import type { Report } from './events.js';

/** How the latest routine call to a mode's stores went. It reports changes only, so an outage is logged once. */
export class StoreHealth {
  failure: LeafmintError | undefined;

  constructor(
    private readonly mode: Mode,
    private readonly report: Report,
  ) {}

  failed(error: LeafmintError): void {
    if (this.failure?.code !== error.code) this.report({ type: 'store-lost', mode: this.mode, error });
    this.failure = error;
  }

  succeeded(): void {
    if (this.failure) this.report({ type: 'store-back', mode: this.mode });
    this.failure = undefined;
  }
}
