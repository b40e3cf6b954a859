import { systemClock as clock } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { note, print } from '../cli/output.js';
import { progressNotes } from '../cli/progress.js';
import type { StoreFlags } from '../cli/store-flags.js';
import { move, type Position, planMove } from '../fleet/move.js';
import type { Store, Stores } from '../fleet/store.js';
import { closeStores, openStores } from './open-stores.js';
import {
  defaultWitness,
  readStoreSettings,
  readStoreUrl,
  type StoreChoice,
  type StoreSettings,
} from './store-settings.js';

export async function runMove(flags: StoreFlags & { dryRun?: boolean }): Promise<void> {
  const settings = readStoreSettings(flags);
  const targets = readTargets(flags, settings);
  let stores: Stores = await openStores(settings);
  const opened: Store[] = [...stores];
  try {
    const steps: [Position, Store][] = [];
    for (const [position, { kind, address }] of targets) {
      const target = await kind.open(address, position === 0 ? 'first' : 'witness');
      opened.push(target);
      if (target.place !== stores[position]?.place || !settings.witnessByDefault || position === 0)
        steps.push([position, target]);
    }
    for (const [position, target] of steps) {
      const from = stores[position]?.label ?? 'no witness';
      // A dry run leaves the record as it is, so each of its steps is checked against the stores of today.
      const plan = await planMove(stores, position, target);
      note(`${flags.dryRun ? 'Would move' : 'Moving'} the fleet ${plan.record.id} from ${from} to ${target.label}.`);
      if (flags.dryRun) continue;
      await move(plan, clock, progressNotes('copied'));
      stores = plan.after;
    }
    if (!flags.dryRun)
      await print(`Moved. Restart each server on ${stores.map(({ place }) => place).join(' and ')}.\n`);
  } finally {
    await closeStores(opened);
  }
}

/** A witness that no flag names follows its store, so that servers find it with no flag again. */
function readTargets(flags: StoreFlags, { witnessByDefault, dataDir }: StoreSettings): [Position, StoreChoice][] {
  const [to, toWitness] = [readStoreUrl(flags, 'to'), readStoreUrl(flags, 'to-witness')];
  if (to === 'none' || toWitness === 'none') {
    throw invalid('to do without a witness, stop every server and run `leafmint reseed --witness none --all-stopped`');
  }
  if (!to && !toWitness) throw invalid('give --to URL for the counters, or --to-witness URL for the witness');
  const witness = toWitness ?? (to && witnessByDefault ? defaultWitness(to, dataDir) : undefined);
  return [to, witness].flatMap((choice, position) => (choice ? [[position as Position, choice]] : []));
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
