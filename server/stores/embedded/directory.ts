import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LeafmintError } from '../../../core/errors.js';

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
