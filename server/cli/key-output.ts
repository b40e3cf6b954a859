import type { Key__Output as Key } from '../../core/generated/leafmint/v1/Key.js';
import { type Reset, UNITS } from '../ids/format/periods.js';
import { textOfValues } from './change-output.js';
import { note, type OutputFlags, printFields, printJson, printJsonArray, printTable } from './output.js';

const HEADINGS = ['KEY', 'KIND', 'STATE', 'RESERVED', 'MAX', 'STEP', 'DESCRIPTION'];

export function printKey(key: Key, { json }: OutputFlags): Promise<void> {
  if (json) return printJson(key);
  return printFields({
    key: key.appkey,
    kind: kindOf(key),
    state: key.state,
    halted: key.halted ? 'since its counter went back' : undefined,
    defect: key.defect,
    ...formatFields(key),
    region: key.region ? `${key.region.index} of ${key.region.count}` : undefined,
    'regional-above': key.region?.above,
    reserved: key.assignedIndex,
    max: key.maxIndex,
    step: key.step,
    'max-step': key.maxStep === '0' ? undefined : key.maxStep,
    description: key.description,
    ...changeFields(key),
  });
}

/** Holds one page at a time, so each page's columns are aligned on their own. */
export async function printKeyList(pages: AsyncIterable<Key[]>, { json }: OutputFlags): Promise<void> {
  if (json) return printJsonArray(pages);
  let printed = 0;
  for await (const keys of pages) {
    if (keys.length > 0) await printTable(printed === 0 ? [HEADINGS, ...keys.map(rowOf)] : keys.map(rowOf));
    printed += keys.length;
  }
  if (printed === 0) note('there are no keys yet: create one with "leafmint keys create KEY"');
}

function rowOf(key: Key): string[] {
  return [key.appkey, kindOf(key), key.state, key.assignedIndex, key.maxIndex, key.step, key.description];
}

function formatFields({ format }: Key): Record<string, string | number | undefined> {
  if (!format) return {};
  const { template, reset, timezone, yearStart, sample, capacity } = format;
  const each = reset ? ` a ${UNITS[reset as Reset]}` : '';
  return {
    format: template,
    reset,
    timezone,
    'year-start': yearStart || undefined,
    sample,
    capacity: `${capacity} IDs${each}`,
  };
}

function changeFields({ lastChange }: Key): Record<string, string | undefined> {
  if (!lastChange) return {};
  const { at, who, from, action, superseded } = lastChange;
  return {
    [action === 'create' ? 'created' : 'changed']: `${at} by ${who} from ${from}`,
    change: textOfValues(lastChange),
    'changed-since': superseded ? 'by hand, by a halt or while a store was restored' : undefined,
  };
}

function kindOf({ strict, scrambled, format, region }: Key): string {
  const traits = [strict && 'strict', scrambled && 'scrambled', format && 'formatted', region && 'regional'];
  return traits.filter(Boolean).join(',') || 'plain';
}
