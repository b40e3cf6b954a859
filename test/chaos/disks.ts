import { join } from 'node:path';
import { step } from '../support/checkout.js';
import { tempDir } from '../support/temp.js';
import type { Backend } from './backends.js';
import { kill } from './harm.js';

/** `blank` is from before the fleet was founded, and `first` from before it issued an ID. */
export type Backup = 'blank' | 'first' | 'latest';

/** A store's disks, as its administrator sees them. */
export class Disks {
  private readonly shelf = tempDir('backups');
  private queue: Promise<unknown> = Promise.resolve();

  constructor(readonly backend: Backend) {}

  /** One thing at a time may be done to the daemons. */
  alone<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(() => this.revive()).then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  /** A database may crash by itself under these faults. To the fleet that is one more crash. False if all were running. */
  async revive(): Promise<boolean> {
    const dead = this.backend.daemons.filter(({ running }) => !running);
    for (const daemon of dead) {
      console.error(`A store ended by itself, and is started again. It last said:\n${daemon.output.slice(-3_000)}`);
      await daemon.start();
    }
    return dead.length > 0;
  }

  backUp(backup: Backup): Promise<void> {
    return this.copy(backup, (live, kept) => [live, kept]);
  }

  restore(backup: Backup): Promise<void> {
    return this.copy(backup, (live, kept) => [kept, live]);
  }

  private copy(backup: Backup, direction: (live: string, kept: string) => string[]): Promise<void> {
    const { daemons } = this.backend;
    const replace = (dataDir: string, at: number) =>
      step(
        [
          'sh',
          '-c',
          'rm -rf "$2" && cp -a "$1" "$2"',
          'sh',
          ...direction(dataDir, join(this.shelf, `${backup}-${at}`)),
        ],
        {},
      );
    return this.alone(() =>
      kill(daemons, 0, () => Promise.all(daemons.map(({ dataDir }, at) => replace(dataDir, at)))),
    );
  }
}
