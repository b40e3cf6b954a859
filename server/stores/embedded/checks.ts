import { accessSync, constants, statfsSync, statSync } from 'node:fs';
import { type Findings, fail, ok, type Verdict, warn } from '../../doctor/findings.js';
import type { StoreAddress } from '../kind.js';
import { directoryOf, diskIsFull, nearestExisting } from './directory.js';

/** By the numbers that Linux gives them. */
const UNFIT_FILE_SYSTEMS = new Map([
  [0x01021994, 'in memory (tmpfs)'],
  [0x794c7630, "in a container's own layer (overlayfs)"],
  [0x6969, 'on NFS, whose locks cannot be relied on'],
]);

export function checkEmbedded(findings: Findings, { url }: StoreAddress): Promise<boolean> {
  return findings.check('directory', 'give a whole path', async () => checkDirectory(directoryOf(url)));
}

function checkDirectory(directory: string): Verdict {
  const nearest = nearestExisting(directory);
  const remedy = 'give a directory on a lasting local disk, which this user can write';
  if (!statSync(nearest).isDirectory()) return fail(`${nearest} is not a directory`, remedy);
  try {
    accessSync(nearest, constants.W_OK | constants.X_OK);
  } catch {
    return fail(`this user cannot write in ${nearest}`, remedy);
  }
  if (diskIsFull(nearest)) return fail(`the disk of ${directory} is full`, 'free some space');
  const unfit = UNFIT_FILE_SYSTEMS.get(statfsSync(nearest).type);
  return unfit ? warn(`${directory} is ${unfit}`, remedy) : ok(`${directory} can be written`);
}
