import type { Findings } from '../doctor/findings.js';
import type { Store } from '../fleet/store.js';

/** Where a store is, and what it takes to get in. */
export interface StoreAddress {
  readonly url: string;
  /** PEM text of the authority that signed the server's certificate. It turns TLS on. */
  readonly tlsCa?: string | undefined;
  /** Credentials that the URL has no place for. */
  readonly auth?: string | undefined;
}

export type Role = 'first' | 'witness';

/** A kind of store. Its driver is loaded only if it is used, which keeps the start quick and the process small. */
export interface StoreKind {
  /** As its flag is spelled. */
  readonly name: string;
  readonly schemes: readonly string[];
  readonly holdsCounters: boolean;
  /** `--NAME`. If its value is a URL, `--NAME-file` and `--NAME-tls-ca` come with it. `authHelp` adds `--NAME-auth`. */
  readonly flag?: { readonly value: 'url' | 'hosts'; readonly help: string; readonly authHelp?: string };
  /** It reaches no server yet. It fails only if the address is malformed. */
  open(address: StoreAddress, role: Role): Promise<Store>;
  /** The doctor's checks, which leave the store as it is. Says whether it can be read. */
  check(findings: Findings, address: StoreAddress, role: Role, alone: boolean): Promise<boolean>;
}
