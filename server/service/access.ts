import { type Clock, systemClock } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { type Mode, quote } from '../../core/requests.js';
import type { Allowance } from '../ids/allocators.js';
import { Account, Caller } from './callers.js';
import { textOfQuota } from './quota.js';
import { Refusal } from './refusal.js';
import { ALL_RIGHTS, DRAW_RIGHTS, type Rights, WATCH_SCOPE } from './tokens.js';

export interface AccessPolicy {
  tokens: readonly (readonly [token: string, rights: Rights])[];
  /** Every listener is on a loopback address. */
  loopback: boolean;
  /** Every caller has shown a trusted certificate. */
  mutualTls: boolean;
  allowAnonymous: boolean;
}

/** Decides what a caller may do, from its `authorization` header. */
export class Access {
  /** A caller with no token, if there may be one. */
  anonymous: Caller | undefined;
  /** By name. */
  accounts = new Map<string, Account>();
  /** How many calls had no token, or an unknown one. */
  strangersRefused = 0;
  onRefusal: (refusal: Refusal, from: string | undefined) => void = () => {};
  /** Being on this host is all that a caller with no token has shown. */
  trustsLocalCallers = false;
  // A Map compares a string's seeded hash first, so its timing does not give a token away piece by piece.
  private byHeader = new Map<string, Caller>();

  constructor(
    policy: AccessPolicy,
    private readonly clock: Pick<Clock, 'monotonicMs'> = systemClock,
  ) {
    this.adopt(policy);
  }

  /** Replaces the policy, for a rotation. */
  adopt({ tokens, loopback, mutualTls, allowAnonymous }: AccessPolicy): void {
    if (!loopback && tokens.length === 0 && !mutualTls && !allowAnonymous) {
      throw new LeafmintError(
        'INVALID_ARGUMENT',
        'listening beyond loopback needs --client-token-file, --admin-token-file, --tls-client-ca or --allow-anonymous',
      );
    }
    checkTokens(tokens);
    const certificateSuffices = mutualTls && tokens.every(([, rights]) => rights.admin);
    const trusting = loopback && tokens.length === 0 && !allowAnonymous;
    const anonymous = trusting ? ALL_RIGHTS : allowAnonymous || certificateSuffices ? DRAW_RIGHTS : undefined;
    this.openAccounts([...tokens.map(([, rights]) => rights), ...(anonymous ? [anonymous] : [])]);
    const callerOf = (rights: Rights): Caller => new Caller(rights, this.accounts.get(rights.name) as Account);
    this.byHeader = new Map(tokens.map(([token, rights]) => [`Bearer ${token}`, callerOf(rights)]));
    this.anonymous = anonymous && callerOf(anonymous);
    this.trustsLocalCallers = loopback && this.anonymous !== undefined && !mutualTls;
  }

  /** With no tokens configured, the header need not be looked at. */
  get hasTokens(): boolean {
    return this.byHeader.size > 0;
  }

  identify(header: string | undefined): Caller {
    if (header === undefined || !this.hasTokens) {
      if (this.anonymous) return this.anonymous;
      throw new Refusal('UNAUTHENTICATED', 'this server needs a token');
    }
    const caller = this.byHeader.get(header) ?? this.byHeader.get(header.replace(/^\s*bearer\s+/i, 'Bearer ').trim());
    if (caller) return caller;
    throw new Refusal('UNAUTHENTICATED', 'this server does not know the token');
  }

  checkDraw(header: string | undefined, mode: Mode, key: string): Allowance {
    const caller = this.identify(header);
    const allowance = caller.allowanceFor(mode, key);
    if (allowance) return allowance;
    const shown = this.byHeader.has(`Bearer ${key}`) ? 'a key that is itself a token' : `key ${quote(key)}`;
    const what = mode === 'snowflake' ? 'Snowflake IDs' : shown;
    throw new Refusal('PERMISSION_DENIED', `the token does not cover ${what}`, caller.rights.name);
  }

  /** Returns the token's name. */
  checkAdmin(header: string | undefined): string {
    const { admin, name } = this.identify(header).rights;
    if (!admin) throw lacking(header, name, 'an admin token');
    return name;
  }

  checkWatch(header: string | undefined): void {
    const { scopes, name } = this.identify(header).rights;
    if (!scopes.has(WATCH_SCOPE)) throw lacking(header, name, 'an admin token, or a client token with @watch');
  }

  /** To be told by the transport, which knows where the call came from. */
  refused(refusal: Refusal, from: string | undefined): void {
    const account = refusal.caller === undefined ? undefined : this.accounts.get(refusal.caller);
    if (account) account.refused++;
    else this.strangersRefused++;
    this.onRefusal(refusal, from);
  }

  private openAccounts(all: readonly Rights[]): void {
    const byName = new Map<string, Rights[]>();
    for (const rights of all) byName.set(rights.name, [...(byName.get(rights.name) ?? []), rights]);
    const before = this.accounts;
    this.accounts = new Map();
    for (const [name, namesakes] of byName) {
      const account = before.get(name) ?? new Account(name);
      account.limit(namesakes, this.clock);
      this.accounts.set(name, account);
    }
  }
}

function checkTokens(tokens: AccessPolicy['tokens']): void {
  const invalid = (message: string) => new LeafmintError('INVALID_ARGUMENT', message);
  const secrets = new Set(tokens.map(([token]) => token));
  if (secrets.size < tokens.length) throw invalid('a token is listed twice');
  const limits = new Map<string, string | undefined>();
  for (const [, { name, scopes }] of tokens) {
    if (secrets.has(name)) throw invalid('a token is also given as a name, which would show it in logs and metrics');
    for (const [scope, quota] of scopes) {
      const [place, limit] = [`${name} ${scope}`, quota && textOfQuota(quota)];
      if (limits.has(place) && limits.get(place) !== limit) {
        throw invalid(`the tokens named ${quote(name)} share their quotas, so they must give a scope the same one`);
      }
      limits.set(place, limit);
    }
  }
}

function lacking(header: string | undefined, name: string, what: string): Refusal {
  return new Refusal(header === undefined ? 'UNAUTHENTICATED' : 'PERMISSION_DENIED', `this needs ${what}`, name);
}
