import Table from 'cli-table3';
import prettyMs from 'pretty-ms';
import { totalOf } from './caller.js';
import type { Outcome } from './run.js';

export function report(outcome: Outcome): string {
  const { series, faults, problems } = outcome;
  const ids = series.reduce((sum, { ids }) => sum + ids, 0);
  const counts = (head: string[], counted: Record<string, number>) => table(head, Object.entries(counted).sort());
  return [
    table(
      ['Series', 'IDs', 'Runs', 'Repeats'],
      series.map(({ name, ids, runs, repeats }) => [name, ids, runs, repeats]),
    ),
    counts(['Fault', 'Times'], faults),
    counts(['Interface', 'Calls served'], outcome.calls),
    counts(['Caller error', 'Calls'], outcome.errors),
    counts(['Servers logged', 'Lines'], outcome.logged),
    table(
      ['RSS in MB, 95th percentile', 'First third', 'Middle', 'Last'],
      Object.entries(outcome.rssMb).map(([name, thirds]) => [name, ...thirds]),
    ),
    `${show(ids)} IDs and ${totalOf(faults)} faults, up to ${outcome.mostFaultsAtOnce} at once, ` +
      `in ${prettyMs(outcome.durationMs)}. The demand for progress took ${prettyMs(outcome.recoveryMs)}.`,
    problems.length === 0 ? 'Passed.' : `Failed:\n${problems.map((problem) => `- ${problem}`).join('\n')}`,
  ].join('\n');
}

function table(head: string[], rows: (string | number)[][]): string {
  const colAligns = head.map((_, column) => (column === 0 ? ('left' as const) : ('right' as const)));
  const drawn = new Table({ head, colAligns, style: { head: [], border: [], compact: true } });
  drawn.push(...rows.map((row) => row.map(show)));
  return drawn.toString();
}

function show(cell: string | number): string {
  return cell.toLocaleString('en-US', { maximumFractionDigits: 1 });
}
