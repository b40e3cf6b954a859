import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';

const made: string[] = [];

process.on('exit', () => {
  for (const directory of made) rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
});

/** A new, empty directory that is removed when this process exits. */
export function tempDir(name = 'test'): string {
  const directory = mkdtempSync(join(tmpdir(), `leafmint-${name}-`));
  made.push(directory);
  return directory;
}

/** A path for something that is slow to make and worth keeping between runs. */
export function cachePath(name: string): string {
  const { cache } = envPaths('leafmint-tests', { suffix: '' });
  mkdirSync(cache, { recursive: true });
  return join(cache, name);
}
