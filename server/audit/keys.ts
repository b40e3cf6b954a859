import * as z from 'zod/mini';
import { LeafmintError } from '../../core/errors.js';
import { toFields } from '../fleet/key-fields.js';
import type { KeyRecord } from '../ids/segment/key.js';
import type { KeyStore } from '../ids/segment/key-store.js';
import {
  type Audit,
  type Author,
  type Change,
  changeBy,
  changeSchema,
  type Difference,
  differenceOf,
  isEmpty,
  type Values,
} from './change.js';

/** What a key keeps of its latest change. `revision` is the one that the change gave it. */
const stampSchema = z.extend(changeSchema, { revision: z.number() });
const NO_VALUES: Difference = { before: {}, after: {} };

/**
 * The same keys, but each write is logged as the author's. A key's latest change is stored with it, in the same write
 * as the change itself.
 */
export function audited<Keys extends KeyStore>(keys: Keys, author: Author, audit: Audit): Keys {
  /** A counter is raised in a write of its own, which the stamp of the key's next write then shows too. */
  const raised = new Map<string, Difference>();

  async function logged<Result>(
    key: string,
    action: string,
    write: Promise<Result>,
    made: (result?: Result) => Difference,
  ): Promise<Result> {
    const log = (message: string, difference: Difference, more = {}): void => {
      if (!isEmpty(difference)) audit(message, { key, ...author, action, ...difference, ...more });
    };
    try {
      const result = await write;
      log('changed a key', made(result));
      return result;
    } catch (caught) {
      const { retryable, message } = LeafmintError.from(caught);
      if (retryable) log('may have changed a key', made(), { error: message });
      throw caught;
    }
  }

  const writes: Pick<KeyStore, 'create' | 'update' | 'raise'> = {
    create(key) {
      const lastChange = JSON.stringify({ ...changeBy(author, 'create', NO_VALUES), revision: 1 });
      return logged(key.name, 'create', keys.create({ ...key, lastChange }), (created) =>
        created === false ? NO_VALUES : differenceOf({}, valuesOf(key)),
      );
    },

    update(name, change) {
      const counter = raised.get(name) ?? NO_VALUES;
      raised.delete(name);
      let made = NO_VALUES;
      const write = keys.update(name, (key) => {
        const changes = change(key);
        made = differenceOf(valuesOf(key), valuesOf({ ...key, ...changes }));
        const whole = { before: { ...counter.before, ...made.before }, after: { ...counter.after, ...made.after } };
        // A write that changes nothing leaves the latest change standing.
        const latest = isEmpty(whole) ? lastChangeOf(key) : { ...changeBy(author, 'update', whole), superseded: false };
        if (!latest || latest.superseded) return changes;
        const stamp = stampSchema.parse({ ...latest, revision: key.revision + 1 });
        return { ...changes, lastChange: JSON.stringify(stamp) };
      });
      return logged(name, 'update', write, () => made);
    },

    async raise(name, to) {
      const [key] = await keys.read([name]);
      const rises = key && key.assigned < to;
      const difference = rises ? differenceOf({ reserved: `${key.assigned}` }, { reserved: `${to}` }) : NO_VALUES;
      await logged(name, 'advance', keys.raise(name, to), () => difference);
      raised.set(name, difference);
    },
  };
  return Object.assign(Object.create(keys), writes);
}

/** It is `superseded` if the key has changed since in a way that names nobody: an edit by hand, a halt or a restore. */
export function lastChangeOf({ lastChange, revision }: KeyRecord): (Change & { superseded: boolean }) | undefined {
  try {
    const { revision: given, ...change } = stampSchema.parse(JSON.parse(lastChange ?? ''));
    return { ...change, superseded: given !== revision };
  } catch {
    // No ID depends on it, so a damaged one is no reason to refuse the key.
    return undefined;
  }
}

/** Value by value, so that the scramble secret cannot slip out. */
function valuesOf(key: KeyRecord): Values {
  const { format = '', region = '' } = toFields({ format: key.format, region: key.region });
  const values = {
    kind: key.kind.type,
    format,
    region: region === 'unstated' ? '' : region,
    reserved: key.assigned,
    floor: key.floor,
    max: key.max,
    'imported-max': key.importedMax ?? '',
    'imported-from': key.importedFrom ?? '',
    step: key.step,
    'max-step': key.maxStep,
    description: key.description,
    disabled: key.disabled,
    halted: key.halted,
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
}
