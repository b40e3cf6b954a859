import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

/** The files that hold a container's CPU quota and its period, in versions 2 and 1 of Linux's control groups. */
const QUOTA_FILES = [['cpu.max'], ['cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us']];

/** How many processes can each have a whole core. Node 20 counts the host's cores, whatever a container's limit. */
export function usableCores(cgroupRoot = '/sys/fs/cgroup', cores = availableParallelism()): number {
  const limits = QUOTA_FILES.map((names) => {
    const [quota, period] = names.flatMap((name) => wordsOf(join(cgroupRoot, name)));
    return Number(quota) / Number(period);
  });
  // With no limit, the quota is "max" or -1.
  return Math.max(1, Math.floor(Math.min(cores, ...limits.filter((limit) => limit > 0))));
}

function wordsOf(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').trim().split(' ');
  } catch {
    return [];
  }
}
