import { randomBytes } from 'node:crypto';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { checkKeyName, quote } from '../../../core/requests.js';
import type { CounterStore } from './counter-store.js';
import { DEFAULT_SETTINGS, type KeyChanges, type KeyKind, type KeyRecord } from './counter-store.js';
import { MAX_NAMES_PER_READ } from './key-reader.js';
import { ceilingOf, defectOf, keyNotFound, keyRefused, STRICT_AND_SCRAMBLED } from './key-rules.js';
import type { Ledger } from './ledger.js';
import { Permutation } from './permutation.js';

export const MAX_DESCRIPTION_LENGTH = 256;

export interface NewKey {
  name: string;
  /** The first ID. */
  start?: bigint;
  /** The last ID. */
  max?: bigint;
  step?: number;
  maxStep?: number;
  description?: string;
  strict?: boolean;
  scramble?: boolean;
  /** Accept a key of the same kind that exists already. */
  ifMissing?: boolean;
}

export type KeyEdit = Pick<KeyChanges, 'max' | 'step' | 'maxStep' | 'description' | 'disabled'>;

/** Creates, reads and changes keys. No call here can lower a counter or change what a key's IDs look like. */
export class KeyAdmin {
  constructor(
    private readonly counters: CounterStore,
    private readonly ledger: Ledger,
    /** Lets this node take a change on at once, ahead of its next poll. */
    private readonly onChange: (name: string) => Promise<void> | undefined = () => undefined,
  ) {}

  async create(request: NewKey): Promise<{ key: KeyRecord; created: boolean }> {
    const key = recordFor(request);
    if (!(await this.find(key.name))) {
      await this.ledger.checkForm(key);
      if (await this.counters.create(key)) {
        await this.ledger.raise(key, key.assigned);
        return { key: await this.changed(key.name), created: true };
      }
    }
    const existing = await this.get(key.name);
    const sameKind = existing.kind.type === key.kind.type;
    if (request.ifMissing && sameKind) return { key: existing, created: false };
    const difference = sameKind ? '' : ', and differs in being strict or scrambled';
    throw new LeafmintError('ALREADY_EXISTS', `key ${quote(key.name)} already exists${difference}`);
  }

  async get(name: string): Promise<KeyRecord> {
    const key = await this.find(name);
    if (!key) throw keyNotFound(name);
    return key;
  }

  /** The keys that follow the one named `after`, which is '' for the first page. */
  list(after: string, limit: number): Promise<KeyRecord[]> {
    return this.counters.list(after, limit);
  }

  async update(name: string, edit: KeyEdit): Promise<KeyRecord> {
    const key = await this.get(name);
    if (edit.max !== undefined && edit.max !== key.max) {
      if (key.kind.type === 'scrambled' && edit.max !== key.kind.last)
        throw keyRefused(name, 'is scrambled, so its last ID is fixed');
      if (edit.max < 1n) throw invalid(`the last ID must be at least 1 (got ${edit.max})`);
    }
    // A key that was broken by hand can still be disabled or described.
    const touchesSteps = edit.step !== undefined || edit.maxStep !== undefined;
    checkValues({
      ...(touchesSteps ? key : { ...key, ...DEFAULT_SETTINGS }),
      ...edit,
      assigned: 0n,
      defect: undefined,
    });
    await this.counters.update(name, edit);
    return this.changed(name);
  }

  /** From now on no ID at or below `to` is issued, not even from a server's stock. */
  async advance(name: string, to: bigint): Promise<KeyRecord> {
    const key = await this.get(name);
    if (to < 0n || to > ceilingOf(key))
      throw invalid(`key ${quote(name)} can go from 0 to ${ceilingOf(key)} (got ${to})`);
    if (key.halted && to < key.assigned) {
      throw invalid(`key ${quote(name)} is halted at ${key.assigned}: advance it past every ID in use`);
    }
    await this.ledger.raise(key, to);
    await this.counters.update(name, { ...(to > key.floor && { floor: to }), ...(key.halted && { halted: false }) });
    return this.changed(name);
  }

  async unscramble(name: string, id: bigint): Promise<bigint> {
    const { kind } = await this.get(name);
    if (kind.type !== 'scrambled') throw keyRefused(name, 'is not scrambled');
    return new Permutation(kind).backward(id);
  }

  private async find(name: string): Promise<KeyRecord | undefined> {
    checkKeyName(name);
    return (await this.counters.read([name]))[0];
  }

  private async changed(name: string): Promise<KeyRecord> {
    await this.onChange(name);
    return this.get(name);
  }
}

/** Every key in the store, a page at a time. */
export async function* pagesOfKeys(counters: CounterStore): AsyncGenerator<KeyRecord[]> {
  let page = await counters.list('', MAX_NAMES_PER_READ);
  for (let last = page.at(-1); last; last = page.at(-1)) {
    yield page;
    page = await counters.list(last.name, MAX_NAMES_PER_READ);
  }
}

function recordFor(request: NewKey): KeyRecord {
  const { name, start = 1n, max = MAX_ID, maxStep = 0, description = '' } = request;
  if (start < 1n) throw invalid(`the first ID must be at least 1 (got ${start})`);
  if (max < start) throw invalid(`the last ID (${max}) is below the first (${start})`);
  const key: KeyRecord = {
    ...DEFAULT_SETTINGS,
    name,
    assigned: start - 1n,
    floor: start - 1n,
    max,
    step: request.step ?? Math.min(DEFAULT_SETTINGS.step, maxStep > 0 ? maxStep : Infinity),
    maxStep,
    description,
    kind: kindFor(request, start, max),
  };
  checkValues(key);
  return key;
}

function kindFor({ strict, scramble }: NewKey, first: bigint, last: bigint): KeyKind {
  if (strict && scramble) throw invalid(STRICT_AND_SCRAMBLED);
  if (scramble) return { type: 'scrambled', secret: randomBytes(32).toString('hex'), first, last };
  return { type: strict ? 'strict' : 'plain' };
}

function checkValues(key: KeyRecord): void {
  const defect = defectOf(key);
  if (defect) throw invalid(defect);
  if (!Number.isSafeInteger(key.maxStep)) throw invalid(`the maximum step must be below 2^53 (got ${key.maxStep})`);
  if ([...key.description].length > MAX_DESCRIPTION_LENGTH) {
    throw invalid(`a description has at most ${MAX_DESCRIPTION_LENGTH} characters`);
  }
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
