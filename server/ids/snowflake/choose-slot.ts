import { LeafmintError } from '../../../core/errors.js';
import { quote } from '../../../core/requests.js';
import type { ListedSlot, Slot, SlotStore } from './slot-store.js';

/** The worker IDs that a node may take, both ends included. */
export interface WorkerRange {
  readonly first: number;
  readonly last: number;
}

export interface Seeker {
  readonly holder: string;
  readonly name: string;
  readonly range: WorkerRange;
  /** A reservation that ends by this time is as good as over. */
  readonly freeByMs: number;
  /** From 0 to 1: which of the free slots to try, so that nodes which start together can spread out. */
  readonly pick: number;
}

/** Finds a slot worth trying for, or adds one and returns undefined. Any choice is safe; a good one avoids waiting. */
export async function chooseSlot(slots: SlotStore, seeker: Seeker): Promise<Slot | undefined> {
  const { first, last } = seeker.range;
  const all = await slots.list();
  const inRange = all.filter(({ id }) => id >= first && id <= last);
  const lapsed = inRange.filter(({ untilMs }) => untilMs <= seeker.freeByMs);
  const free = lapsed.filter(({ alive }) => !alive);
  const choice =
    inRange.find(({ holder }) => holder === seeker.holder) ?? // Ours already, by a write whose reply was lost.
    free.find(({ name }) => name === seeker.name) ??
    free[Math.floor(seeker.pick * free.length)];
  if (choice) return choice;

  const nextId = Math.max(first, (all.at(-1)?.id ?? -1) + 1);
  if (nextId <= last) {
    await slots.growTo(nextId);
    return undefined;
  }
  if (lapsed[0]) return lapsed[0];
  throw new LeafmintError('FAILED_PRECONDITION', allHeld(inRange, seeker.range));
}

function allHeld(slots: ListedSlot[], { first, last }: WorkerRange): string {
  const [soonest] = slots.toSorted((a, b) => a.untilMs - b.untilMs);
  if (!soonest) return `the store has no worker ID from ${first} to ${last}, and cannot make one`;
  const until = new Date(soonest.untilMs).toISOString();
  return first === last
    ? `worker ID ${first} is held by ${quote(soonest.name)} until ${until}`
    : `every worker ID from ${first} to ${last} is held; the first reservation to end does so at ${until}`;
}
