import { createHash } from 'node:crypto';

const PRIME = 2 ** 31 - 1;

/** The simulation's only source of chance: a Lehmer generator, so that a seed replays exactly. */
export class Dice {
  private state: number;

  constructor(seed: number) {
    this.state = (createHash('sha256').update(String(seed)).digest().readUInt32BE() % (PRIME - 1)) + 1;
  }

  /** From 0 up to, but not including, 1. */
  next(): number {
    this.state = (this.state * 48_271) % PRIME;
    return this.state / PRIME;
  }

  chance(share: number): boolean {
    return this.next() < share;
  }

  /** A whole number, both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }
}
