import { fileURLToPath } from 'node:url';
import type { Sdk } from '../sdks/driver.js';
import { Daemon } from '../support/daemon.js';
import type { Program } from '../support/sdks.js';

export interface CallerPlan {
  name: string;
  /** Where the journals go. */
  directory: string;
  servers: { address: string; httpUrl: string }[];
  /** The SDKs of other languages to draw through too, each with its driver. */
  drivers: [Sdk, Program][];
}

export interface Tally {
  /** By series. Counted apart from the journals, so that a lost record shows. */
  ids: Record<string, number>;
  /** Those that succeeded, by interface. */
  calls: Record<string, number>;
  errors: Record<string, number>;
  problems: string[];
}

const MAIN = fileURLToPath(new URL('caller-main.ts', import.meta.url));

/** A client process. */
export class Caller extends Daemon {
  constructor(plan: CallerPlan) {
    super({
      command: process.execPath,
      args: ['--import', import.meta.resolve('tsx'), MAIN, JSON.stringify(plan)],
      isReady: (output) => output.includes('}\n'),
    });
  }

  get tally(): Tally {
    const wholeLines = this.output.split('\n').slice(0, -1);
    return JSON.parse(wholeLines.findLast((line) => line.startsWith('{')) as string);
  }

  /** Resolves once it has had IDs in every way from every server, or has given up. */
  async finish(): Promise<void> {
    if ((await this.stop()) !== 0) throw new Error(`a client crashed or hung:\n${this.output.slice(-2_000)}`);
  }
}

export function sumOf(counts: Record<string, number>[]): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const [name, count] of counts.flatMap(Object.entries)) sums[name] = (sums[name] ?? 0) + count;
  return sums;
}

export function totalOf(counts: Record<string, number>): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}
