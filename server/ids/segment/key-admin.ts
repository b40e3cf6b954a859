import { LeafmintError } from '../../../core/errors.js';
import { greaterOf } from '../../../core/ranges.js';
import { checkKeyName, quote } from '../../../core/requests.js';
import { Format } from '../format/format.js';
import { type ParsedText, parseText } from '../format/parse.js';
import { Template } from '../format/template.js';
import { DEFAULT_SETTINGS, type KeyChanges, type KeyRecord } from './key.js';
import { ceilingOf, floorOf, keyNotFound, keyRefused, regionOf } from './key-rules.js';
import type { KeyStore } from './key-store.js';
import { checkValues, differenceOf, type NewKey, recordFor } from './new-key.js';
import { Numbering } from './numbering.js';
import { isRegion, ownerOf, type Region } from './region.js';

export type KeyEdit = Pick<KeyChanges, 'max' | 'step' | 'maxStep' | 'description' | 'disabled'>;

/** Creates, reads and changes keys. No call here can lower a counter or change what a key's IDs look like. */
export class KeyAdmin {
  constructor(
    private readonly keys: KeyStore,
    /** Lets this node take a change on at once, ahead of its next poll. */
    private readonly onChange: (name: string) => Promise<void> | undefined = () => undefined,
    private readonly nowMs: () => Promise<number> = () => keys.now(),
  ) {}

  /** The same admin, writing through a wrapper of its store. */
  through(wrap: (keys: KeyStore) => KeyStore): KeyAdmin {
    return new KeyAdmin(wrap(this.keys), this.onChange, this.nowMs);
  }

  async create(request: NewKey): Promise<{ key: KeyRecord; created: boolean }> {
    checkKeyName(request.name);
    const key = await this.draft(request);
    if (await this.keys.create(key)) return { key: await this.changed(key.name), created: true };
    const existing = await this.get(key.name);
    const difference = differenceOf(existing, key, request, this.keys.region);
    if (request.ifMissing && !difference) return { key: existing, created: false };
    throw new LeafmintError(
      'ALREADY_EXISTS',
      `key ${quote(key.name)} already exists${difference ? `, and ${difference}` : ''}`,
    );
  }

  /** The key that this request would create. It is checked, but not stored. */
  async draft(request: NewKey): Promise<KeyRecord> {
    const nowMs = request.format && new Template(request.format).lastsCentury ? await this.nowMs() : 0;
    return recordFor(request, await this.keys.regionForNewKey(), nowMs);
  }

  /** The region whose blocks a key of this fleet keeps to. */
  regionOf(key: KeyRecord): Region | undefined {
    return regionOf(key, this.keys.region);
  }

  get hasRegions(): boolean {
    return this.keys.region !== undefined;
  }

  /** Those among `names` (up to 1,000) that exist. */
  async read(names: readonly string[]): Promise<KeyRecord[]> {
    for (const name of names) checkKeyName(name);
    return this.keys.read(names);
  }

  async get(name: string): Promise<KeyRecord> {
    const [key] = await this.read([name]);
    if (!key) throw keyNotFound(name);
    return key;
  }

  /** The keys that follow the one named `after`, which is '' for the first page. */
  list(after: string, limit: number): Promise<KeyRecord[]> {
    return this.keys.list(after, limit);
  }

  update(name: string, edit: KeyEdit): Promise<KeyRecord> {
    return this.change(name, (key) => {
      checkEdit(key, edit);
      return edit;
    });
  }

  /** From now on no ID at or below `to` is issued, not even from a server's stock. */
  async advance(name: string, to: bigint, confirmed = false): Promise<KeyRecord> {
    const key = await this.get(name);
    if (to < 0n || to > ceilingOf(key))
      throw invalid(`key ${quote(name)} can go from 0 to ${ceilingOf(key)} (got ${to})`);
    if (key.halted && to < key.assigned) {
      throw invalid(`key ${quote(name)} is halted at ${key.assigned}: advance it past every ID in use`);
    }
    const format = key.format && Format.of(key.format);
    if (format?.periods && format.periodOf(to) > format.periods.at(await this.nowMs())) {
      throw invalid(`${to} belongs to ${format.periods.nameOf(format.periodOf(to))}, which has not begun`);
    }
    if (!confirmed) await this.checkSkip(key, to);
    await this.keys.raise(name, to);
    return this.change(name, ({ floor }) => ({ floor: greaterOf(floor, to), ...(key.halted && { halted: false }) }));
  }

  /** From now on the key issues only this region's blocks, and only above `above`. */
  async regionalize(name: string, above: bigint, confirmed = false): Promise<KeyRecord> {
    const key = await this.get(name);
    const region = await this.checkRegionalize(key, above);
    if (!confirmed) await this.checkSkip(key, above);
    // One change sets both. Were the counter raised first, a server could reserve another region's IDs above it.
    await this.change(name, ({ region: before, floor }) => ({
      floor: greaterOf(floor, above),
      region: { ...region, above: greaterOf(above, (isRegion(before) && before.above) || 0n) },
    }));
    await this.keys.raise(name, above);
    return this.changed(name);
  }

  /** The region that the key would keep to. */
  async checkRegionalize(key: KeyRecord, above: bigint): Promise<Region> {
    const { name } = key;
    const region = await this.keys.regionForNewKey();
    if (region === 'older') throw keyRefused(name, 'can be made regional only after `leafmint upgrade`');
    if (!isRegion(region)) throw keyRefused(name, 'cannot be regional: this fleet has no --datacenter-bits');
    if (key.kind.type === 'scrambled') {
      throw keyRefused(name, 'is scrambled, so its IDs lie all over its range: create a new key, which is regional');
    }
    if (key.format && Format.of(key.format).periods) {
      throw keyRefused(name, 'resets, so it is regional from its creation or never');
    }
    if (!this.regionOf(key) && above < key.assigned) {
      throw invalid(
        `key ${quote(name)} has reserved IDs up to ${key.assigned}: give an ID above those of every region`,
      );
    }
    if (above < 0n || above >= ceilingOf(key)) throw invalid(`key ${quote(name)} has no IDs above ${above}`);
    return region;
  }

  async unscramble(name: string, id: bigint): Promise<bigint> {
    const key = await this.get(name);
    if (key.kind.type !== 'scrambled') throw keyRefused(name, 'is not scrambled');
    const counter = new Numbering(key, this.regionOf(key)).unscramble(id);
    if (counter === undefined) throw invalid(`${id} is an ID of another region, which alone can unscramble it`);
    return counter;
  }

  /** What a text of a formatted key stands for and, if the key is regional, which region gives it. */
  async parse(name: string, text: string): Promise<ParsedText & { region: number | undefined }> {
    const key = await this.get(name);
    if (!key.format) throw keyRefused(name, 'has no format');
    const parsed = parseText(Format.of(key.format), text);
    const region = this.regionOf(key);
    return { ...parsed, region: region && ownerOf(parsed.sequence, region) };
  }

  /** A counter never goes back, so one mistyped number could end a key, or its present period. */
  async checkSkip(key: KeyRecord, to: bigint): Promise<void> {
    const format = key.format && Format.of(key.format);
    let [reached, last] = [greaterOf(key.assigned, floorOf(key)), ceilingOf(key)];
    if (format?.periods) {
      const base = BigInt(format.periods.at(await this.nowMs())) * format.capacity;
      [reached, last] = [greaterOf(reached, base), base + format.capacity - 1n];
    }
    if (to <= reached || 2n * (to - reached) <= last - reached) return;
    const left = `${last - reached} IDs left${format?.periods ? ' in this period' : ''}`;
    const remedy = 'if you mean it, add --yes (in a call, set confirmed)';
    throw keyRefused(key.name, `has ${left}, and skipping ${to - reached} of them cannot be undone: ${remedy}`);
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

export function checkEdit(key: KeyRecord, edit: KeyEdit): void {
  if (edit.max !== undefined && edit.max !== key.max) checkMax(key, edit.max);
  // A key that was broken by hand can still be disabled or described.
  const touchesSteps = edit.step !== undefined || edit.maxStep !== undefined;
  const steps = touchesSteps ? { step: key.step, maxStep: key.maxStep } : {};
  checkValues({ ...DEFAULT_SETTINGS, ...steps, name: key.name, assigned: 0n, max: key.max, ...edit });
}

function checkMax({ name, kind, format, importedMax }: KeyRecord, max: bigint): void {
  if (format && Format.of(format).periods) throw keyRefused(name, 'resets, so its format sets its last ID');
  if (format && max > Format.of(format).last) throw keyRefused(name, `has no text above ${Format.of(format).last}`);
  if (kind.type === 'scrambled' && max !== kind.last) throw keyRefused(name, 'is scrambled, so its last ID is fixed');
  if (importedMax !== undefined && max > importedMax) {
    throw keyRefused(
      name,
      `was imported, and the IDs above ${importedMax} are not its own: run \`leafmint import\` again`,
    );
  }
  if (max < 1n) throw invalid(`the last ID must be at least 1 (got ${max})`);
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
