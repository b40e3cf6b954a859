import { existsSync, realpathSync, statfsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LeafmintError } from '../../../core/errors.js';

/** More than a commit of a thousand keys takes. */
const LEAST_FREE_BYTES = 2 ** 20;

export function directoryOf(url: string): string {
  if (!/^\s*file:\/\/\/./i.test(url)) {
    throw new LeafmintError(
      'INVALID_ARGUMENT',
      'a file URL has three slashes and a whole path, as in file:///var/lib/ids',
    );
  }
  return resolve(fileURLToPath(url.trim()));
}

/** With every link followed, as far as the path exists. */
export function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

export function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

export function diskIsFull(path: string): boolean {
  const { blocks, bfree, bavail, bsize } = statfsSync(nearestExisting(path));
  // Some file systems tell no sizes at all, and most keep a share back for root.
  return blocks > 0 && (process.getuid?.() === 0 ? bfree : bavail) * bsize < LEAST_FREE_BYTES;
}
