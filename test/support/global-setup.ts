import { chmodSync } from 'node:fs';
import { tempDir } from './temp.js';

/** Test workers are killed rather than left to exit, so their files go under a directory that the runner removes. */
export function setup(): void {
  process.env.TMPDIR = tempDir('run');
  // PostgreSQL runs as another user when the tests run as root.
  chmodSync(process.env.TMPDIR, 0o711);
}
