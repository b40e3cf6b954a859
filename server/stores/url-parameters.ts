import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';

export const SWITCH = { true: true, 1: true, yes: true, on: true, false: false, 0: false, no: false, off: false };

/** They tune another program's driver, and have nothing to do with where it connects or how safely. */
const TUNING = new RegExp(
  `^(${[
    '.*(timeout|timezone|encoding|charset|collation|reconnect|keepalive|pool|cache|batch|prepst|prepare|fetch).*',
    'useunicode|charactersetresults|parsetime|loc|zerodatetimebehavior|uselegacydatetimecode|tinyint1isbit',
    'allowmultiqueries|multiplestatements|useaffectedrows|usecompression|failoverreadonly|useinformationschema',
    'nullcatalogmeanscurrent|createdatabaseifnotexist|supportbignumbers|bignumberstrings|connectionlimit',
    'applicationname|stringtype|pgbouncer|supa|family|protocol|clientname|decoderesponses|healthcheckinterval',
  ].join('|')})$`,
);

/** `ssl-mode`, `ssl_mode` and `sslMode` are one word. */
const plain = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '');

/** The parameters of a store's URL. Each is taken by whoever knows it, and one that is left over is refused. */
export class UrlParameters {
  #left: [name: string, value: string][];

  constructor(
    private readonly product: string,
    search: URLSearchParams,
  ) {
    this.#left = [...search];
  }

  /** `names` are the parameter's spellings, in lower case and with no - or _. */
  take(...names: string[]): string | undefined {
    const [first, ...others] = this.#left.filter(([name]) => names.includes(plain(name)));
    this.#left = this.#left.filter(([name]) => !names.includes(plain(name)));
    if (others.some(([, value]) => value !== first?.[1])) throw this.refusal(`gives ${names[0]} twice`);
    return first?.[1];
  }

  /** What `meanings` has for the parameter's value. */
  choose<Meaning>(name: string, meanings: Record<string, Meaning>): Meaning | undefined {
    const value = this.take(name);
    if (value === undefined) return undefined;
    const found = Object.entries(meanings).find(([word]) => plain(word) === plain(value));
    if (found) return found[1];
    throw this.refusal(`takes as ${name} one of ${Object.keys(meanings).join(', ')}`);
  }

  /** A parameter that is not known may be a misspelt demand for TLS, so it is never passed over. */
  finish(): void {
    const unknown = this.#left.find(([name]) => !TUNING.test(plain(name)));
    if (unknown) throw this.refusal(`has the parameter ${quote(unknown[0])}, which Leafmint does not know: remove it`);
  }

  refusal(reason: string): LeafmintError {
    return new LeafmintError('INVALID_ARGUMENT', `the ${this.product} URL ${reason}`);
  }
}
