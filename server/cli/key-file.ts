import { isAlias, isMap, isScalar, LineCounter, type Node, type Pair, parseDocument, stringify } from 'yaml';
import type { KeyDefinition } from '../../core/generated/leafmint/v1/KeyDefinition.js';
import { quote } from '../../core/requests.js';
import { bigInteger, keyName, month } from './arguments.js';

const MAX_KEYS = 200_000;
const MAX_TEXT_LENGTH = 256;
/** YAML's own words for no value. */
const NULL = /^(|~|null)$/i;

/** Each reads a value from the text that was typed, so that YAML's guess at a type never rounds a number or a name. */
const READERS = {
  integer: (text: string) => String(bigInteger(text)),
  month,
  text(text: string) {
    if ([...text].length <= MAX_TEXT_LENGTH) return text;
    throw new Error(`It can have ${MAX_TEXT_LENGTH} characters at most.`);
  },
  boolean(text: string) {
    if (/^(true|yes|on|false|no|off)$/i.test(text.trim())) return /^(true|yes|on)$/i.test(text.trim());
    throw new Error('It must be true or false.');
  },
};

/** The settings are named as the flags of `keys create` are, in the order in which they are written. */
const SETTINGS: readonly [name: string, field: keyof KeyDefinition, type: keyof typeof READERS][] = [
  ['description', 'description', 'text'],
  ['start', 'start', 'integer'],
  ['max', 'maxIndex', 'integer'],
  ['step', 'step', 'integer'],
  ['max-step', 'maxStep', 'integer'],
  ['strict', 'strict', 'boolean'],
  ['scramble', 'scramble', 'boolean'],
  ['format', 'format', 'text'],
  ['reset', 'reset', 'text'],
  ['timezone', 'timezone', 'text'],
  ['year-start', 'yearStart', 'month'],
  ['regional', 'regional', 'boolean'],
  ['regional-above', 'regionalAbove', 'integer'],
  ['imported', 'imported', 'boolean'],
  ['disabled', 'disabled', 'boolean'],
];

export const FILE_HEAD =
  '# Definitions only, with no counters: on another fleet these keys would repeat their IDs.\nkeys:\n';

export interface Entry {
  readonly definition: KeyDefinition & { appkey: string };
  readonly line: number;
}

/** The lines of these keys, to stand under `FILE_HEAD`. */
export function textOfKeys(definitions: readonly KeyDefinition[]): string {
  const keys = definitions.map((definition) => {
    const given = SETTINGS.filter(([, field]) => definition[field] || (field === 'regional' && field in definition));
    const settings = given.map(([name, field, type]) => {
      const value = definition[field];
      return [name, type === 'integer' ? BigInt(value as string) : value];
    });
    return [definition.appkey, Object.fromEntries(settings)] as const;
  });
  // Older readers of YAML take more words for numbers and truth values, so those are quoted too.
  return keys.length === 0
    ? ''
    : stringify({ keys: new Map(keys) }, { lineWidth: 0, compat: 'yaml-1.1' }).slice('keys:\n'.length);
}

/** The file's keys, and a line for each mistake in it. */
export function readKeys(saved: string): { entries: Entry[]; mistakes: [line: number, reason: string][] } {
  const text = saved.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  // The library's own search for a repeated name takes quadratic time.
  const document = parseDocument(text, { lineCounter, schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const mistakes: [number, string][] = document.errors.map(({ pos, message }) => [
    lineCounter.linePos(pos[0]).line,
    message,
  ]);
  const lineOf = (node: unknown): number => lineCounter.linePos((node as Node | null)?.range?.[0] ?? 0).line;
  const resolve = (node: unknown): unknown => (isAlias(node) ? (node.resolve(document) ?? node) : node);

  /** Gives each of a mapping's names once, and notes what `read` throws against that name's line. */
  const forEach = (node: unknown, read: (name: string, value: unknown, line: number) => void): void => {
    if (isEmpty(node)) return;
    if (!isMap(node)) throw new Error('what stands under it must be lines of the form `name: value`');
    const seen = new Set<string>();
    for (const { key, value } of node.items as Pair[]) {
      const name = isScalar(key) ? String(key.value).trim() : '';
      try {
        if (seen.has(name)) throw new Error('it is given twice');
        seen.add(name);
        read(name, resolve(value), lineOf(key));
      } catch (error) {
        mistakes.push([lineOf(key), `${quote(name)}: ${(error as Error).message}`]);
      }
    }
  };

  const entries: Entry[] = [];
  const readKey = (name: string, settings: unknown, line: number): void => {
    const definition = { appkey: keyName(name) };
    forEach(settings, (setting, value) => readSetting(definition, setting, value));
    entries.push({ definition, line });
  };
  const { contents } = document;
  if (mistakes.length > 0) {
    // The parser trips over these only further on, and does not name them.
    const odd = text.search(/^ *[\t\u00a0]|:\u00a0/m);
    if (odd < 0) return { entries, mistakes };
    return { entries, mistakes: [[lineCounter.linePos(odd).line, 'a tab or no-break space stands for a plain space']] };
  }
  if (!isMap(contents)) return { entries, mistakes: [[lineOf(contents), 'the file must start with `keys:`']] };
  forEach(contents, (name, keys) => {
    if (name.toLowerCase() !== 'keys') throw new Error('only `keys:` can stand here, with each key indented under it');
    if (isMap(keys) && keys.items.length > MAX_KEYS) throw new Error(`a file can have ${MAX_KEYS} at most`);
    forEach(keys, readKey);
  });
  return { entries, mistakes };
}

function readSetting(definition: KeyDefinition, typed: string, value: unknown): void {
  const letters = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
  const [, field, type] = SETTINGS.find(([name]) => letters(name) === letters(typed)) ?? [];
  if (!field || !type) throw new Error(`a key's settings are ${SETTINGS.map(([name]) => name).join(', ')}`);
  if (field in definition) throw new Error('it is given twice');
  // A template that has lost its value to an unset variable would make a key that can never have a format.
  if (isEmpty(value) && field !== 'description') throw new Error('it has no value');
  if (!isEmpty(value) && !isScalar(value))
    throw new Error('it must be one value; put quotes around one that has { or [');
  Object.assign(definition, {
    [field]: isEmpty(value) ? '' : READERS[type](String((value as { value: unknown }).value)),
  });
}

function isEmpty(node: unknown): boolean {
  return (
    node === null || (isScalar(node) && (node.type === 'PLAIN' ? NULL.test(String(node.value)) : node.value === ''))
  );
}
