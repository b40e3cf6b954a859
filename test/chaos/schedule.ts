import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Dice } from '../simulation/dice.js';
import type { Target } from './faults.js';
import type { Fault } from './harm.js';

/**
 * Gives each target a stream of faults. The seed fixes each target's faults, their lengths and the rests between them.
 * How they interleave also depends on how fast the real processes are.
 */
export class Schedule {
  /** Finished faults by kind. */
  readonly done: Record<string, number> = {};
  readonly problems: string[] = [];
  mostAtOnce = 0;
  private active = 0;
  private readonly stopping = new AbortController();
  private readonly streams: Promise<void>[];

  constructor(
    targets: Target[],
    seed: number,
    private readonly tell: (line: string) => void,
  ) {
    setMaxListeners(targets.length, this.stopping.signal);
    const seeds = new Dice(seed);
    this.streams = targets.map((target) =>
      this.afflict(target, new Dice(seeds.next())).catch((error) => {
        this.problems.push(`a fault of ${target.name} could not be made or healed: ${error.message}`);
      }),
    );
  }

  /** Resolves once every fault under way has healed. */
  async heal(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.streams);
  }

  private async afflict({ name, restMs, faults }: Target, dice: Dice): Promise<void> {
    // A deck, so that every kind comes up before any comes twice.
    let deck: [string, Fault][] = [];
    for (let mostRestMs = restMs; await this.rest(dice.between(0, mostRestMs)); mostRestMs = 2 * restMs) {
      if (deck.length === 0) deck = Object.entries(faults);
      const [[kind, fault]] = deck.splice(dice.between(0, deck.length - 1), 1) as [[string, Fault]];
      this.tell(`begins  ${name}  ${kind}`);
      this.mostAtOnce = Math.max(this.mostAtOnce, ++this.active);
      const missed = (await fault(dice)) === false;
      this.active--;
      this.tell(`${missed ? 'missed' : 'ends  '}  ${name}  ${kind}`);
      if (!missed) this.done[kind] = (this.done[kind] ?? 0) + 1;
    }
  }

  /** False if the run is over. */
  private rest(durationMs: number): Promise<boolean> {
    return sleep(durationMs, true, { signal: this.stopping.signal }).catch(() => false);
  }
}
