import { setTimeout as sleep } from 'node:timers/promises';
import type { Facts } from '../store.js';
import type { Nodes } from './nodes.js';

export const CLOCK = '/clock';

/** Running nodes read the clock at every renewal, so none is running if it has been left for longer than this. */
const SILENCE_MS = 3_500;
/** Within this time of ZooKeeper's return, they have all renewed again. */
const NOTICE_MS = 4_000;

/**
 * ZooKeeper's time, read by writing a node. That node's version only rises, so a lower one gives a restore away.
 * The version is kept outside ZooKeeper too, so that a process which has only just started can tell as well.
 */
export class TreeClock {
  private seen: { seededMs: number; version: number | undefined } | undefined;

  constructor(
    private readonly nodes: Nodes,
    private readonly facts: Facts,
    private readonly treeFact: string,
  ) {}

  /** Takes up the tree that was seeded at this time. False if a later seeding has been seen. */
  async follow(seededMs: number): Promise<boolean> {
    const { seededMs: recordedMs = 0, clockVersion: version } = await recallClock(this.facts, this.treeFact);
    this.seen = { seededMs, version: recordedMs === seededMs ? version : undefined };
    return recordedMs <= seededMs;
  }

  /** Undefined if the node is gone, or has gone back. */
  async now(): Promise<number | undefined> {
    const { seen } = this;
    const before = seen?.version;
    const stat = await this.nodes.set(CLOCK, '');
    // Versions are 32 bits wide, and wrap.
    if (!stat || (before !== undefined && ((stat.version - before) | 0) <= 0)) return undefined;
    if (seen && seen === this.seen) {
      seen.version = stat.version;
      // A renewal must not depend on the other store, and the next one writes again.
      this.facts.put(clockFact(this.treeFact), `${seen.seededMs} ${stat.version}`).catch(() => {});
    }
    return stat.mtime.getTime();
  }

  /** A tree that nobody is renewing may have just been restored. This gives running nodes the time to say so. */
  async waitIfSilent(): Promise<void> {
    const [clock, now] = await Promise.all([this.nodes.get(CLOCK), this.nodes.set('', '')]);
    if (clock && now && now.mtime.getTime() - clock.writtenMs > SILENCE_MS) await sleep(NOTICE_MS);
  }
}

/** The latest version of the clock that any node has noted, and the seeding that it belongs to. */
export async function recallClock(
  facts: Facts,
  treeFact: string,
): Promise<{ seededMs?: number; clockVersion?: number }> {
  const [seededMs, clockVersion] = (await facts.get(clockFact(treeFact)))?.split(' ').map(Number) ?? [];
  return { seededMs, clockVersion };
}

function clockFact(treeFact: string): string {
  return `writes of ${treeFact}`;
}
