import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureProgram } from './programs.js';
import { tempDir } from './temp.js';

const SHARED_MEMORY = '/dev/shm';

export interface FakeClock {
  /** A process started with these variables has this wall clock, and the true monotonic one. */
  env: Record<string, string>;
  /** Steps the clock to an offset from the true time: `-5` or `-0.005` seconds, `-1h`, `+1y`, `+0`. */
  set(offset: string): void;
}

export function fakeClock(offset = '+0'): FakeClock {
  removeLeftovers();
  const file = join(tempDir('clock'), 'offset');
  // The wrapper knows where this system keeps the thread-safe library.
  const library = execFileSync(ensureProgram('faketime'), ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD']);
  const set = (next: string) => {
    // A rename, so that no reader sees half a file.
    writeFileSync(`${file}.next`, `${next}\n`);
    renameSync(`${file}.next`, file);
  };
  set(offset);
  return {
    set,
    env: {
      LD_PRELOAD: library.toString().trim(),
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_NO_CACHE: '1',
      DONT_FAKE_MONOTONIC: '1',
    },
  };
}

/** A killed process leaves libfaketime's shared memory behind, which breaks the next one to get its process ID. */
function removeLeftovers(): void {
  for (const name of existsSync(SHARED_MEMORY) ? readdirSync(SHARED_MEMORY) : []) {
    const pid = /^(?:sem\.)?faketime_(?:shm|sem)_(\d+)$/.exec(name)?.[1];
    if (pid && !existsSync(`/proc/${pid}`)) rmSync(join(SHARED_MEMORY, name), { force: true });
  }
}
