import { systemClock as clock } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { journaled } from '../audit/journal.js';
import { note, print } from '../cli/output.js';
import { progressNotes } from '../cli/progress.js';
import type { StoreFlags } from '../cli/store-flags.js';
import { checkCopyable, pagesOf } from '../fleet/fill.js';
import { checkApart, checkHazards, membershipOf, ROLES } from '../fleet/membership.js';
import { checkVacant, type MovePlan, move, type Position, planMove } from '../fleet/move.js';
import { SlotCopies } from '../fleet/slots.js';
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
    const [firstStep, secondStep] = steps;
    if (!firstStep) throw invalid(`${stores[1]?.label} is the fleet's witness already`);
    // Whatever could stop the move is looked for before anything is fenced.
    const firstPlan = await planMove(stores, ...firstStep);
    if (secondStep) await checkPair(firstPlan, secondStep[1]);
    const { keys, summary } = await survey(firstPlan);
    const tell = flags.dryRun ? (text: string) => print(`${text}\n`) : note;
    for (const [position, target] of steps) {
      const route = `from ${stores[position]?.label ?? 'none'} to ${target.label}`;
      await tell(`${flags.dryRun ? 'Would move' : 'Moving'} the ${ROLES[position]} ${route}.`);
    }
    await tell(`The fleet ${firstPlan.record.id} has ${summary}.`);
    if (flags.dryRun) return;

    for (const [position, target] of steps) {
      const plan = await planMove(stores, position, target);
      const carryOut = () =>
        move(plan, clock, {
          fenced: () => note(`Fenced ${stores[position]?.label}. Servers now live on their stock.`),
          pass: (verb) => progressNotes(verb, keys),
        });
      await journaled('move', stores, carryOut, { after: plan.after });
      stores = plan.after;
    }
    await print(`Moved. Restart each server, in turn, on ${stores.map(({ place }) => place).join(' and ')}.\n`);
  } finally {
    await closeStores(opened);
  }
}

/** The witness can be planned only once the counters have moved. It may then be the file that they have left. */
async function checkPair({ target, record }: MovePlan, witness: Store): Promise<void> {
  await checkVacant(await membershipOf(witness), record);
  await checkHazards([target.store, witness]);
  await checkApart([target.store, witness]);
}

/** What there is to copy. It refuses counters that cannot be. */
async function survey({ members, position, recorded, after }: MovePlan): Promise<{ keys: number; summary: string }> {
  const stores = recorded ? after : members.map(({ store }) => store);
  const counters = stores[0]?.counters;
  let [keys, secrets] = [0, 0];
  for await (const page of counters ? pagesOf(counters) : []) {
    if (position === 0 && !recorded) checkCopyable(page);
    keys += page.length;
    secrets += page.filter(({ kind }) => kind.type === 'scrambled').length;
  }
  const slots = await SlotCopies.list(stores.map(({ registers }) => registers));
  const held = slots.filter((slot) => slot.view('?', 0).untilMs > clock.wallMs()).length;
  return { keys, summary: `${keys} keys (${secrets} scrambled) and ${slots.length} worker IDs (${held} held)` };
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
