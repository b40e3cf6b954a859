import { LeafmintError } from '../../core/errors.js';
import { isKeyName } from '../../core/requests.js';
import { parseQuota, type Quota } from './quota.js';

const MIN_TOKEN_LENGTH = 16;
const MAX_TOKEN_LENGTH = 4_096;
// RFC 6750's alphabet. So quotes around a token, or a rule of dashes in a file, never pass for part of one.
const TOKEN = /^[\w.~+/-]+=*$/;
const LETTER_OR_DIGIT = /[a-z\d]/i;
/** Shorter than the tokens that the manual makes, so that one in the place of a name is refused and never shown. */
const MAX_NAME_LENGTH = 31;
const NAME = new RegExp(`^[\\p{L}\\p{M}\\p{N}._@:-]{1,${MAX_NAME_LENGTH}}$`, 'u');
/** With a slash, it is the quota of a key that is called `name`. */
const NAMING = /^name=([^/]*)$/i;

export const SNOWFLAKE_SCOPE = '@snowflake';
export const WATCH_SCOPE = '@watch';

/** Who a caller is, and what it may do. */
export interface Rights {
  /** Unlike the token, it may be shown. */
  name: string;
  admin: boolean;
  /** A scope is a key, a prefix followed by `*`, `@snowflake` or `@watch`. */
  scopes: ReadonlyMap<string, Quota | undefined>;
}

type Kind = 'admin' | 'client';

const unlimited = (...scopes: string[]): Rights['scopes'] => new Map(scopes.map((scope) => [scope, undefined]));

export const ALL_RIGHTS: Rights = {
  name: 'anonymous',
  admin: true,
  scopes: unlimited('*', SNOWFLAKE_SCOPE, WATCH_SCOPE),
};
export const DRAW_RIGHTS: Rights = { name: 'anonymous', admin: false, scopes: unlimited('*', SNOWFLAKE_SCOPE) };

/**
 * Reads tokens, one to a line or between semicolons; `#` starts a comment. A token is followed by `name=NAME`, if it has
 * one, and a client token by its scopes. No error quotes any part of an entry, since a misplaced word may be a secret.
 */
export function parseTokens(text: string, kind: Kind): [token: string, rights: Rights][] {
  const entries = text.split(/[\r\n]+/).flatMap((line) => line.replace(/(^|\s)#.*/s, '').split(';'));
  const tokens = entries
    .map((entry) => entry.split(/[\s,]+/).filter(Boolean))
    .filter((words) => words.length > 0)
    .map(([token = '', ...rest], index): [string, Rights] => {
      const refuse = (fault: string): never => {
        throw new LeafmintError('INVALID_ARGUMENT', `${kind} token number ${index + 1} ${fault}`);
      };
      if (!isToken(token)) {
        refuse(
          `must be at least ${MIN_TOKEN_LENGTH} and at most ${MAX_TOKEN_LENGTH} letters, digits or - . _ ~ + /, with no quotes, and come first: make one with \`openssl rand -hex 24\``,
        );
      }
      const words = rest
        .join(' ')
        .replace(/ ?([=/]) ?/g, '$1')
        .split(' ');
      const name = nameIn(words, refuse) ?? `${kind}-${index + 1}`;
      const scopes = words.filter((word) => word !== '' && !NAMING.test(word));
      if (kind === 'client') return [token, { name, admin: false, scopes: scopesOf(scopes, refuse) }];
      if (scopes.length > 0) refuse('must stand alone on its line, or with name=NAME');
      return [token, { ...ALL_RIGHTS, name }];
    });
  if (tokens.length === 0) throw new LeafmintError('INVALID_ARGUMENT', `the list of ${kind} tokens is empty`);
  return tokens;
}

function isToken(word: string): boolean {
  const fits = word.length >= MIN_TOKEN_LENGTH && word.length <= MAX_TOKEN_LENGTH;
  return fits && TOKEN.test(word) && LETTER_OR_DIGIT.test(word);
}

function nameIn(words: string[], refuse: (fault: string) => never): string | undefined {
  const [name, other] = words.flatMap((word) => NAMING.exec(word)?.[1] ?? []);
  if (other !== undefined) refuse('has two names');
  if (name === undefined || NAME.test(name)) return name?.normalize();
  return refuse(`has a name that is not 1 to ${MAX_NAME_LENGTH} letters, digits or . _ @ : -`);
}

function scopesOf(words: string[], refuse: (fault: string) => never): Rights['scopes'] {
  if (words.length === 0) refuse('must be followed by what it may use: keys, prefix*, @snowflake or @watch');
  const scopes = new Map<string, Quota | undefined>();
  for (const word of words) {
    const [typed = '', limit] = word.split(/=(.*)/);
    const scope = typed.startsWith('@') ? typed.toLowerCase() : typed;
    if (!isScope(scope)) refuse('has a scope that is not a key, a prefix*, @snowflake or @watch');
    const quota = limit === undefined || scope === WATCH_SCOPE ? undefined : parseQuota(limit);
    if (limit !== undefined && !quota) {
      refuse('has a quota that is not like order=100000/day, with no commas, by the second, minute, hour or day');
    }
    if (scopes.has(scope) && (quota || scopes.get(scope))) refuse('lists a scope that has a quota twice');
    scopes.set(scope, quota);
  }
  return scopes;
}

function isScope(scope: string): boolean {
  return ['*', SNOWFLAKE_SCOPE, WATCH_SCOPE].includes(scope) || isKeyName(scope.replace(/\*$/, ''));
}
