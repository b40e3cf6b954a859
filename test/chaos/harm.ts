import { setTimeout as sleep } from 'node:timers/promises';
import type { Dice } from '../simulation/dice.js';
import type { Daemon } from '../support/daemon.js';

/** Does its harm, and heals it before it resolves. It gives false if it found nothing to harm. */
export type Fault = (dice: Dice) => Promise<unknown>;

/** ZooKeeper's sessions time out after 6 s. */
export const PAST_SESSION_MS = 8_000;

export async function kill(daemons: Daemon[], downMs: number, meanwhile?: () => Promise<unknown>): Promise<void> {
  await Promise.all(daemons.map((daemon) => daemon.kill()));
  await Promise.all([sleep(downMs), meanwhile?.()]);
  await Promise.all(daemons.map((daemon) => daemon.start()));
}

export async function freeze(daemons: Daemon[], durationMs: number): Promise<void> {
  for (const daemon of daemons) daemon.freeze();
  await sleep(durationMs);
  for (const daemon of daemons) daemon.thaw();
}
