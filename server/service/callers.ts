import type { Clock } from '../../core/clock.js';
import { type Mode, quote } from '../../core/requests.js';
import type { Allowance } from '../ids/allocators.js';
import { Bucket, textOfQuota } from './quota.js';
import { Refusal } from './refusal.js';
import { type Rights, SNOWFLAKE_SCOPE } from './tokens.js';

/** A name's IDs of any further keys count only towards its total. */
const MAX_COUNTED_KEYS = 1_000;

interface Tally {
  issued: number;
}

/** What the tokens of one name have used in this process. It outlives a reload, so a rotation resets no quota. */
export class Account {
  issued = 0;
  refused = 0;
  /** Snowflake IDs are under their scope. */
  readonly byKey = new Map<string, Tally>();
  /** By scope. */
  buckets = new Map<string, Bucket>();

  constructor(readonly name: string) {}

  /** Takes the quotas of all the tokens that have this name. */
  limit(tokens: readonly Rights[], clock: Pick<Clock, 'monotonicMs'>): void {
    const before = this.buckets;
    this.buckets = new Map();
    for (const [scope, quota] of tokens.flatMap(({ scopes }) => [...scopes])) {
      if (quota) this.buckets.set(scope, Object.assign(before.get(scope) ?? new Bucket(quota, clock), { quota }));
    }
  }
}

/** Whoever shows one token, or none. */
export class Caller {
  /** Only for keys that have given it IDs, so that made-up names take no room. Snowflake's is under undefined. */
  private readonly meters = new Map<string | undefined, Meter>();
  /** The longest first. */
  private readonly prefixes: string[];

  constructor(
    readonly rights: Rights,
    private readonly account: Account,
  ) {
    const wide = [...rights.scopes.keys()].filter((scope) => scope.endsWith('*'));
    this.prefixes = wide.map((scope) => scope.slice(0, -1)).sort((a, b) => b.length - a.length);
  }

  /** Undefined if no scope covers these IDs. */
  allowanceFor(mode: Mode, key: string): Allowance | undefined {
    const source = mode === 'segment' ? key : undefined;
    return this.meters.get(source) ?? this.meterFor(source);
  }

  private meterFor(key: string | undefined): Meter | undefined {
    const scope = this.narrowestScope(key);
    if (scope === undefined) return undefined;
    const { account } = this;
    const meter: Meter = new Meter(account, scope, account.buckets.get(scope), () => {
      const label = key ?? SNOWFLAKE_SCOPE;
      const tally = account.byKey.get(label) ?? { issued: 0 };
      if (account.byKey.size < MAX_COUNTED_KEYS) account.byKey.set(label, tally);
      if (account.byKey.has(label)) this.meters.set(key, meter);
      return tally;
    });
    return meter;
  }

  private narrowestScope(key: string | undefined): string | undefined {
    const { scopes } = this.rights;
    if (key === undefined) return scopes.has(SNOWFLAKE_SCOPE) ? SNOWFLAKE_SCOPE : undefined;
    if (scopes.has(key) && !key.startsWith('@')) return key;
    return this.prefixes.find((prefix) => key.startsWith(prefix))?.concat('*');
  }
}

/** Counts one caller's IDs of one key, and holds it to its quota. */
class Meter implements Allowance {
  private tally: Tally | undefined;

  constructor(
    private readonly account: Account,
    private readonly scope: string,
    private readonly bucket: Bucket | undefined,
    private readonly openTally: () => Tally,
  ) {}

  covers(count: number): boolean {
    return this.bucket === undefined || this.bucket.left >= count;
  }

  hold(least: number, most: number): number {
    const { bucket, account, scope } = this;
    if (!bucket) return most;
    const count = Math.min(most, bucket.left);
    if (count >= least) {
      bucket.take(count);
      return count;
    }
    const quota = `the quota of token ${quote(account.name)} for ${quote(scope)}, ${textOfQuota(bucket.quota)},`;
    throw least > bucket.quota.ids
      ? new Refusal('PERMISSION_DENIED', `${quota} is less than the ${least} IDs of this call`, account.name)
      : new Refusal('RESOURCE_EXHAUSTED', `${quota} is used up for now`, account.name);
  }

  settle(issued: number, held: number): void {
    this.bucket?.take(issued - held);
    if (issued === 0) return;
    this.tally ??= this.openTally();
    this.tally.issued += issued;
    this.account.issued += issued;
  }
}
