import { LeafmintError } from '../../core/errors.js';
import { isKeyName, type Mode } from '../../core/requests.js';

const MIN_TOKEN_LENGTH = 16;
const MAX_TOKEN_LENGTH = 4_096;
// RFC 6750's alphabet. So quotes around a token, or a rule of dashes in a file, never pass for part of one.
const TOKEN = /^[\w.~+/-]+=*$/;
const LETTER_OR_DIGIT = /[a-z\d]/i;

/** What a caller may do. */
export class Rights {
  private readonly keys: ReadonlySet<string>;
  private readonly prefixes: readonly string[];
  private readonly snowflake: boolean;
  /** Read the metrics and the status page. */
  readonly watch: boolean;

  /** A scope is a key, a prefix followed by `*`, `@snowflake` or `@watch`. */
  constructor(
    scopes: readonly string[],
    readonly admin = false,
  ) {
    const words = scopes.filter((scope) => scope.startsWith('@')).map((scope) => scope.toLowerCase());
    this.keys = new Set(scopes.filter((scope) => !scope.startsWith('@') && !scope.endsWith('*')));
    this.prefixes = scopes.filter((scope) => scope.endsWith('*')).map((scope) => scope.slice(0, -1));
    this.snowflake = words.includes('@snowflake');
    this.watch = words.includes('@watch');
  }

  mayDraw(mode: Mode, key: string): boolean {
    if (mode === 'snowflake') return this.snowflake;
    return this.keys.has(key) || this.prefixes.some((prefix) => key.startsWith(prefix));
  }
}

export const ALL_RIGHTS = new Rights(['*', '@snowflake', '@watch'], true);
export const DRAW_RIGHTS = new Rights(['*', '@snowflake']);

/**
 * Reads tokens, one to a line or between semicolons; `#` starts a comment. A client token is followed by its
 * scopes. No error quotes any part of an entry, since a misplaced word may be a secret.
 */
export function parseTokens(text: string, kind: 'admin' | 'client'): [token: string, rights: Rights][] {
  const entries = text.split(/[\r\n]+/).flatMap((line) => line.replace(/(^|\s)#.*/s, '').split(';'));
  const tokens = entries
    .map((entry) => entry.split(/[\s,]+/).filter(Boolean))
    .filter((words) => words.length > 0)
    .map(([token = '', ...scopes], index): [string, Rights] => {
      const fault = faultOf(token, scopes, kind);
      if (fault) throw new LeafmintError('INVALID_ARGUMENT', `${kind} token number ${index + 1} ${fault}`);
      return [token, kind === 'admin' ? ALL_RIGHTS : new Rights(scopes)];
    });
  if (tokens.length === 0) throw new LeafmintError('INVALID_ARGUMENT', `the list of ${kind} tokens is empty`);
  return tokens;
}

function faultOf(token: string, scopes: string[], kind: 'admin' | 'client'): string | undefined {
  const fits = token.length >= MIN_TOKEN_LENGTH && token.length <= MAX_TOKEN_LENGTH;
  if (!fits || !TOKEN.test(token) || !LETTER_OR_DIGIT.test(token)) {
    return `must be at least ${MIN_TOKEN_LENGTH} and at most ${MAX_TOKEN_LENGTH} letters, digits or - . _ ~ + /, with no quotes: make one with \`openssl rand -hex 24\``;
  }
  if (kind === 'admin') return scopes.length > 0 ? 'must stand alone on its line' : undefined;
  if (scopes.length === 0) return 'must be followed by what it may use: keys, prefix*, @snowflake or @watch';
  return scopes.every(isScope) ? undefined : 'has a scope that is not a key, a prefix*, @snowflake or @watch';
}

function isScope(scope: string): boolean {
  return /^(\*|@snowflake|@watch)$/i.test(scope) || isKeyName(scope.replace(/\*$/, ''));
}
