import { randomBytes } from 'node:crypto';
import { LeafmintError } from '../../../core/errors.js';
import { greaterOf, MAX_ID } from '../../../core/ranges.js';
import { checkKeyName, quote } from '../../../core/requests.js';
import { DEFAULT_SETTINGS, type KeyChanges, type KeyKind, type KeyRecord } from './key.js';
import { ceilingOf, defectOf, floorOf, keyNotFound, keyRefused, STRICT_AND_SCRAMBLED } from './key-rules.js';
import type { KeyStore } from './key-store.js';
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
  /** Accept a key that exists already, if it is of the same kind and gives no ID outside `start` to `max`. */
  ifMissing?: boolean;
  /** `max` is where the range ends that an import has reserved. */
  imported?: boolean;
}

export type KeyEdit = Pick<KeyChanges, 'max' | 'step' | 'maxStep' | 'description' | 'disabled'>;

/** Creates, reads and changes keys. No call here can lower a counter or change what a key's IDs look like. */
export class KeyAdmin {
  constructor(
    private readonly keys: KeyStore,
    /** Lets this node take a change on at once, ahead of its next poll. */
    private readonly onChange: (name: string) => Promise<void> | undefined = () => undefined,
  ) {}

  async create(request: NewKey): Promise<{ key: KeyRecord; created: boolean }> {
    const key = recordFor(request);
    checkKeyName(key.name);
    if (await this.keys.create(key)) return { key: await this.changed(key.name), created: true };
    const existing = await this.get(key.name);
    const difference = differenceOf(existing, key, request);
    if (request.ifMissing && !difference) return { key: existing, created: false };
    throw new LeafmintError(
      'ALREADY_EXISTS',
      `key ${quote(key.name)} already exists${difference ? `, and ${difference}` : ''}`,
    );
  }

  async get(name: string): Promise<KeyRecord> {
    const key = await this.find(name);
    if (!key) throw keyNotFound(name);
    return key;
  }

  /** The keys that follow the one named `after`, which is '' for the first page. */
  list(after: string, limit: number): Promise<KeyRecord[]> {
    return this.keys.list(after, limit);
  }

  update(name: string, edit: KeyEdit): Promise<KeyRecord> {
    return this.change(name, (key) => {
      if (edit.max !== undefined && edit.max !== key.max) checkMax(key, edit.max);
      // A key that was broken by hand can still be disabled or described.
      const touchesSteps = edit.step !== undefined || edit.maxStep !== undefined;
      const steps = touchesSteps ? { step: key.step, maxStep: key.maxStep } : {};
      checkValues({ ...DEFAULT_SETTINGS, ...steps, name, assigned: 0n, max: key.max, ...edit });
      return edit;
    });
  }

  /** From now on no ID at or below `to` is issued, not even from a server's stock. */
  async advance(name: string, to: bigint): Promise<KeyRecord> {
    const key = await this.get(name);
    if (to < 0n || to > ceilingOf(key))
      throw invalid(`key ${quote(name)} can go from 0 to ${ceilingOf(key)} (got ${to})`);
    if (key.halted && to < key.assigned) {
      throw invalid(`key ${quote(name)} is halted at ${key.assigned}: advance it past every ID in use`);
    }
    await this.keys.raise(name, to);
    return this.change(name, ({ floor }) => ({ floor: greaterOf(floor, to), ...(key.halted && { halted: false }) }));
  }

  async unscramble(name: string, id: bigint): Promise<bigint> {
    const { kind } = await this.get(name);
    if (kind.type !== 'scrambled') throw keyRefused(name, 'is not scrambled');
    return new Permutation(kind).backward(id);
  }

  private async find(name: string): Promise<KeyRecord | undefined> {
    checkKeyName(name);
    return (await this.keys.read([name]))[0];
  }

  private async change(name: string, changesFor: (key: KeyRecord) => KeyChanges): Promise<KeyRecord> {
    checkKeyName(name);
    if (!(await this.keys.update(name, changesFor))) throw keyNotFound(name);
    return this.changed(name);
  }

  private async changed(name: string): Promise<KeyRecord> {
    await this.onChange(name);
    return this.get(name);
  }
}

/** Why a key that exists is not the one that was asked for. Servers may hold any of its IDs above its floor. */
function differenceOf(existing: KeyRecord, wanted: KeyRecord, { start, max }: NewKey): string | undefined {
  const defect = defectOf(existing);
  if (defect) return `is stored wrongly: ${defect}`;
  const { kind } = existing;
  if (kind.type !== wanted.kind.type) return `is ${kind.type}, not ${wanted.kind.type}`;
  const [first, last] =
    kind.type === 'scrambled' ? [kind.first, kind.last] : [floorOf(existing) + 1n, ceilingOf(existing)];
  if (start !== undefined && first < start) {
    return `may give IDs from ${first}${kind.type === 'scrambled' ? '' : `: run \`leafmint keys advance ${existing.name} --to ${start - 1n}\``}`;
  }
  return max !== undefined && last > max ? `may give IDs up to ${last}` : undefined;
}

function checkMax({ name, kind, importedMax }: KeyRecord, max: bigint): void {
  if (kind.type === 'scrambled' && max !== kind.last) throw keyRefused(name, 'is scrambled, so its last ID is fixed');
  if (importedMax !== undefined && max > importedMax) {
    throw keyRefused(
      name,
      `was imported, and the IDs above ${importedMax} are not its own: run \`leafmint import\` again`,
    );
  }
  if (max < 1n) throw invalid(`the last ID must be at least 1 (got ${max})`);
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
    importedMax: request.imported ? max : undefined,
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
