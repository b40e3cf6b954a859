import type { Run } from './journal.js';

// Each check gives one line for each violation.

export function countIds(runs: Run[]): number {
  return runs.reduce((sum, { first, last }) => sum + Number(last - first) + 1, 0);
}

export function findRepeats(runs: Run[]): string[] {
  const repeats: string[] = [];
  let highest: bigint | undefined;
  for (const { first, last } of sortedBy(runs, 'first')) {
    if (highest !== undefined && first <= highest) {
      repeats.push(`${first} to ${last < highest ? last : highest} came more than once`);
    }
    if (highest === undefined || last > highest) highest = last;
  }
  return repeats;
}

/** A strict key's ID is above every ID that had been returned, to any caller, when its call began. */
export function findDisorder(runs: Run[]): string[] {
  const disorder: string[] = [];
  const returns = sortedBy(runs, 'returnedNs').values();
  let earlier = returns.next().value;
  let highest = -1n;
  for (const { first, calledNs } of sortedBy(runs, 'calledNs')) {
    for (; earlier && earlier.returnedNs < calledNs; earlier = returns.next().value) {
      if (earlier.last > highest) highest = earlier.last;
    }
    if (first <= highest) disorder.push(`${first} was asked for after ${highest} had been returned`);
  }
  return disorder;
}

/** The lowest and the highest ID that a call may return. */
export type Bounds = (run: Run) => [bigint, bigint];

export function findStrays(runs: Run[], boundsOf: Bounds): string[] {
  return runs.flatMap((run) => {
    const [lowest, highest] = boundsOf(run);
    const within = run.first >= lowest && run.last <= highest;
    return within ? [] : `${run.first} to ${run.last} is not within ${lowest} to ${highest}`;
  });
}

function sortedBy(runs: Run[], field: keyof Run): Run[] {
  return runs.toSorted((a, b) => Number(a[field] - b[field]));
}
