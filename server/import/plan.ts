import { greaterOf } from '../../core/ranges.js';
import { checkKeyName } from '../../core/requests.js';
import type { FleetRecord } from '../fleet/record.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { defectOf } from '../ids/segment/key-rules.js';
import { freeFrom, type OldCounter, type Span, skip, spanOf } from './source.js';

const DEFAULT_RESERVE = 1_000_000_000n;
/** Of a narrow column, a range takes by default no more than this part of what is left. */
const DEFAULT_PARTS = 10n;
/** The limits of INT, of INT UNSIGNED and of JavaScript's numbers, which callers may rely on without saying so. */
const WIDTHS_IN_BITS = [31n, 32n, 53n];

export interface Wishes {
  reserve?: bigint;
  fence?: boolean;
  unfence?: boolean;
  adopt?: boolean;
}

/** One counter, on both sides. */
export interface Standing {
  readonly counter: OldCounter;
  /** The key's name. */
  readonly name: string;
  /** What the key records of the counter: where it is, and its name. */
  readonly origin: string;
  readonly key: KeyRecord | undefined;
  readonly fleet: FleetRecord | undefined;
}

export type Action = 'create' | 'extend' | 'adopt' | 'fence' | 'unfence' | 'keep';

/** What to do with a counter. It throws the reason if the counter must be left alone. */
export function plan(standing: Standing, wishes: Wishes): Action {
  const { counter, name, key, fleet } = standing;
  const { stem } = counter;
  if (counter.flaw) throw skip(counter.flaw);
  checkKeyName(name);
  if (stem?.fence && !fleetNames(fleet).includes(stem.fence.owner)) throw skip(`${stem.name} ${FENCED_FOR_OTHERS}`);
  if (key) checkKey(key);
  return counter.fence ? planFenced(standing, wishes) : planOpen(standing, wishes);
}

/** The range that the key would get, as things stand. */
export function foresee({ counter, key }: Standing, action: Action, { reserve }: Wishes): Span {
  const first = greaterOf(freeFrom(counter), (key?.assigned ?? 0n) + 1n);
  if (action === 'fence') return { first, last: counter.last };
  const span = spanOf(counter, first, reserve ?? defaultReserve(counter, first));
  const bits = WIDTHS_IN_BITS.find((width) => first < 2n ** width && span.next >= 2n ** width);
  if (bits && reserve === undefined) {
    throw skip(`the default range would take its IDs past 2^${bits}, which callers may not hold: choose a --reserve`);
  }
  return span;
}

/** Whether the key's IDs are known to lie in ranges that the counter has passed. */
export function isClear({ counter: { next, stem }, key, fleet }: Standing): boolean {
  if (key?.importedMax === undefined || key.max < key.importedMax) return false;
  // Format 1 knew nothing of stems, and its servers go by the last ID alone.
  if (stem && key.importedFrom === undefined) return false;
  const last = fleet?.format1?.mixed ? key.max : key.importedMax;
  return last < next && last < (stem?.next ?? next);
}

/** Whose a fence is. It names the key if that has another name, since one counter can feed several. */
export function ownerOf({ counter, name }: Standing, fleetName: string | undefined): string {
  return name === counter.name ? `${fleetName}` : `${fleetName}/${name}`;
}

function planOpen(standing: Standing, { fence, unfence, adopt, reserve }: Wishes): Action {
  const { counter, key } = standing;
  if (unfence) return 'keep';
  if (counter.next >= counter.last) throw skip('it has no IDs left');
  const clash = key && clashOf(standing, key);
  if (clash && !adopt) throw skip(clash);
  if (fence) return 'fence';
  if (!key) return 'create';
  if (clash) return 'adopt';
  const left = (key.importedMax ?? 0n) - key.assigned;
  return left * 2n < (reserve ?? defaultReserve(counter, counter.next)) ? 'extend' : 'keep';
}

function clashOf(standing: Standing, { importedFrom, importedMax, max }: KeyRecord): string | undefined {
  const check = 'Both may have issued the same IDs: check, then move the key clear with --adopt';
  const { origin, counter } = standing;
  if (importedFrom !== undefined && importedFrom !== origin) {
    return `the key was imported from ${importedFrom}. If this is that counter at another address, add --adopt`;
  }
  if (isClear(standing)) return undefined;
  if (importedMax === undefined) return `the key is not from an import. ${check}`;
  if (max < importedMax) return "the key's last ID was lowered since the import: --adopt gives it a new range";
  if (counter.stem && importedFrom === undefined) return `its range was not reserved in ${counter.stem.name}. ${check}`;
  return `the old counter is not above the key's range, so it was restored or set back. ${check}`;
}

function planFenced(standing: Standing, { fence, unfence }: Wishes): Action {
  const { counter, key, fleet } = standing;
  if (!fleetNames(fleet).some((name) => ownerOf(standing, name) === counter.fence?.owner)) {
    throw skip(`it ${FENCED_FOR_OTHERS}`);
  }
  if (!key) throw skip('it is fenced, but the store has lost its key: create it with a --start above every ID in use');
  if (unfence) return 'unfence';
  if (key.importedMax === counter.last) return 'keep';
  if (fence) return 'fence';
  throw skip('it is fenced, but its key has another last ID: finish with --fence or --unfence');
}

function checkKey(key: KeyRecord): void {
  const defect = defectOf(key);
  if (defect) throw skip(`its key is stored wrongly: ${defect}`);
  if (key.kind.type === 'scrambled') throw skip('its key is scrambled, so its IDs fall anywhere among the old ones');
  if (key.format) throw skip("its key has a format, which sets that key's IDs");
  if (key.halted) throw skip('its key is halted: run `leafmint keys advance` past every ID in use');
}

function defaultReserve({ last }: OldCounter, first: bigint): bigint {
  const part = greaterOf((last - first) / DEFAULT_PARTS, 1n);
  return part < DEFAULT_RESERVE ? part : DEFAULT_RESERVE;
}

function fleetNames(fleet: FleetRecord | undefined): string[] {
  return [fleet?.id, fleet?.format1?.storeId].filter((name) => name !== undefined);
}

const FENCED_FOR_OTHERS = 'is fenced for another Leafmint fleet or key';
