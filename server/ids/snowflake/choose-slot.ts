import { LeafmintError } from '../../../core/errors.js';
import { quote } from '../../../core/requests.js';
import type { Slot } from './worker-slots.js';

/** The worker IDs that a server may take, both ends included. */
export interface WorkerRange {
  readonly first: number;
  readonly last: number;
}

export interface Seeker {
  readonly name: string;
  readonly range: WorkerRange;
  /** A reservation that ends by this time is as good as over. */
  readonly freeByMs: number;
  /** From 0 to 1: which of the free slots to try, so that servers which start together can spread out. */
  readonly pick: number;
}

/** Servers that race for an unused worker ID spread over this many. */
const UNUSED_CHOICES = 16;

/** Finds a worker ID worth trying for, and counts the others that are free. Any choice is safe; a good one avoids waiting. */
export function chooseSlot(slots: readonly Slot[], seeker: Seeker): { id: number; spare: number } {
  const { first, last } = seeker.range;
  const inRange = slots.filter(({ id }) => id >= first && id <= last);
  const lapsed = inRange.filter(({ freeFromMs }) => freeFromMs <= seeker.freeByMs);
  const free = lapsed.filter(({ alive }) => !alive);
  const used = new Set(inRange.map(({ id }) => id));
  const unused: number[] = [];
  for (let id = first; id <= last && unused.length < UNUSED_CHOICES; id++) if (!used.has(id)) unused.push(id);

  const id =
    lapsed.find(({ ours }) => ours)?.id ?? // By a write whose reply was lost.
    free.find(({ name }) => name === seeker.name)?.id ??
    free[Math.floor(seeker.pick * free.length)]?.id ??
    unused[Math.floor(seeker.pick * unused.length)] ??
    lapsed[0]?.id;
  if (id === undefined) throw new LeafmintError('FAILED_PRECONDITION', allHeld(inRange, seeker.range));
  return { id, spare: last - first - (inRange.length - lapsed.length) };
}

function allHeld(slots: Slot[], { first, last }: WorkerRange): string {
  const [soonest] = slots.toSorted((a, b) => a.untilMs - b.untilMs);
  if (!soonest) return "this server's --worker-range lies outside the fleet's";
  const until = new Date(soonest.untilMs).toISOString();
  return first === last
    ? `worker ID ${first} is held by ${quote(soonest.name)} until ${until}`
    : `every worker ID from ${first} to ${last} is held; the first reservation to end does so at ${until}`;
}
