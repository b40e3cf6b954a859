import { LeafmintError } from '../../core/errors.js';
import { type Mode, quote } from '../../core/requests.js';
import { ALL_RIGHTS, DRAW_RIGHTS, type Rights } from './tokens.js';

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
  /** What a caller with no token may do. */
  anonymous: Rights | undefined;
  /** Being on this host is all that a caller with no token has shown. */
  trustsLocalCallers = false;
  // A Map compares a string's seeded hash first, so its timing does not give a token away piece by piece.
  private byHeader = new Map<string, Rights>();

  constructor(policy: AccessPolicy) {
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
    const byHeader = new Map(tokens.map(([token, rights]) => [`Bearer ${token}`, rights]));
    if (byHeader.size < tokens.length) throw new LeafmintError('INVALID_ARGUMENT', 'a token is listed twice');
    this.byHeader = byHeader;
    const certificateSuffices = mutualTls && tokens.every(([, rights]) => rights.admin);
    if (loopback && tokens.length === 0 && !allowAnonymous) this.anonymous = ALL_RIGHTS;
    else this.anonymous = allowAnonymous || certificateSuffices ? DRAW_RIGHTS : undefined;
    this.trustsLocalCallers = loopback && this.anonymous !== undefined && !mutualTls;
  }

  /** With no tokens configured, the header need not be looked at. */
  get hasTokens(): boolean {
    return this.byHeader.size > 0;
  }

  identify(header: string | undefined): Rights {
    if (header === undefined || !this.hasTokens) {
      if (this.anonymous) return this.anonymous;
      throw new LeafmintError('UNAUTHENTICATED', 'this server needs a token');
    }
    const rights = this.byHeader.get(header) ?? this.byHeader.get(header.replace(/^\s*bearer\s+/i, 'Bearer ').trim());
    if (rights) return rights;
    throw new LeafmintError('UNAUTHENTICATED', 'this server does not know the token');
  }

  checkDraw(header: string | undefined, mode: Mode, key: string): void {
    if (this.identify(header).mayDraw(mode, key)) return;
    const what = mode === 'snowflake' ? 'Snowflake IDs' : `key ${quote(key)}`;
    throw new LeafmintError('PERMISSION_DENIED', `the token does not cover ${what}`);
  }

  checkAdmin(header: string | undefined): void {
    if (!this.identify(header).admin) throw lacking(header, 'an admin token');
  }

  checkWatch(header: string | undefined): void {
    if (!this.identify(header).watch) throw lacking(header, 'an admin token, or a client token with @watch');
  }
}

function lacking(header: string | undefined, what: string): LeafmintError {
  return new LeafmintError(header === undefined ? 'UNAUTHENTICATED' : 'PERMISSION_DENIED', `this needs ${what}`);
}
