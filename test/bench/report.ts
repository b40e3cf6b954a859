import { EventEmitter, once } from 'node:events';

/** One timed run. Latencies are in milliseconds. */
export interface Sample {
  /** IDs a second; for a cost, undefined. */
  rate?: number;
  p50?: number;
  p99?: number;
  p999?: number;
  rssMb?: number;
}

export interface Contender {
  name: string;
  /** The first call is a warm-up, in which the replies are checked closely. */
  measure(seconds: number, warmUp: boolean): Promise<Sample>;
}

export interface Goal {
  /** Ours divided by the baseline's. Without `ratioOf`, the figure itself. */
  ratioOf?: keyof Sample;
  figure?: keyof Sample;
  atLeast?: number;
  atMost?: number;
}

const FIELDS = ['rate', 'p50', 'p99', 'p999', 'rssMb'] as const;
const COLUMNS = ['Case', 'IDs/s', 'p50 ms', 'p99 ms', 'p99.9 ms', 'MB', 'Baseline', 'Ratio', 'Target'];

interface ReportOptions {
  title: string;
  seconds: number;
  rounds: number;
  only: RegExp;
  targetsOnly: boolean;
}

/** Runs contenders in alternation, since a machine's speed drifts, and prints medians as a Markdown table. */
export class Report {
  readonly missed: string[] = [];

  private readonly events = new EventEmitter();
  /** Resolves when the first case is ready. No case runs until `begin` is called. */
  readonly waiting = once(this.events, 'waiting');
  private readonly begun = once(this.events, 'begin');

  constructor(private readonly options: ReportOptions) {}

  wants(name: string): boolean {
    return this.options.only.test(name);
  }

  begin(): void {
    console.log(`\n### ${this.options.title}\n\n${row(COLUMNS)}\n${row(COLUMNS.map(() => '---'))}`);
    this.events.emit('begin');
  }

  /** For a suite that must not even prepare its first case before the servers have idled. */
  async turn(): Promise<void> {
    this.events.emit('waiting');
    await this.begun;
  }

  async compare(ours: Contender, baseline?: Contender, goals: Goal[] = [{ ratioOf: 'rate' }]): Promise<void> {
    const hasTarget = goals.some(({ atLeast, atMost }) => (atLeast ?? atMost) !== undefined);
    if (!this.wants(ours.name) || (this.options.targetsOnly && !hasTarget)) return;
    await this.turn();
    const { seconds, rounds } = this.options;
    await baseline?.measure(1, true);
    await ours.measure(1, true);
    const pairs: { ours: Sample; baseline: Sample }[] = [];
    for (let round = 0; round < rounds; round++) {
      pairs.push({
        baseline: (await baseline?.measure(seconds, false)) ?? {},
        ours: await ours.measure(seconds, false),
      });
    }

    const figure = (side: 'ours' | 'baseline', field) => median(pairs.map((pair) => pair[side][field]));
    const ratio = (field) => median(pairs.map((pair) => pair.ours[field] / pair.baseline[field]));
    const ratios = baseline ? goals.flatMap(({ ratioOf }) => ratioOf ?? []) : [];
    const verdicts = goals.flatMap(({ ratioOf, figure: field, atLeast, atMost }) => {
      if (atLeast === undefined && atMost === undefined) return [];
      const value = ratioOf ? ratio(ratioOf) : figure('ours', field);
      const met = atLeast === undefined ? value <= atMost : value >= atLeast;
      if (!met) this.missed.push(ours.name);
      return `${label(ratioOf ?? field)}${atLeast === undefined ? `≤ ${short(atMost)}` : `≥ ${short(atLeast)}`} ${met ? 'met' : '**missed**'}`;
    });
    console.log(
      row([
        ours.name,
        ...FIELDS.map((field) => short(figure('ours', field))),
        baseline
          ? `${baseline.name}: ${ratios.map((field) => label(field) + short(figure('baseline', field))).join(', ')}`
          : '',
        ratios.map((field) => label(field) + short(ratio(field))).join(', '),
        verdicts.join(', '),
      ]),
    );
  }
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}

export function quantile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.floor((values.length - 1) * share)];
}

function label(field: keyof Sample): string {
  return { rate: '', p50: 'p50 ', p99: 'p99 ', p999: 'p99.9 ', rssMb: 'MB ' }[field];
}

function short(value: number): string {
  if (Number.isNaN(value)) return '';
  const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: value < 1 ? 2 : 3 });
  return value >= 1e6 ? `${digits.format(value / 1e6)} M` : digits.format(value);
}

function row(cells: string[]): string {
  return `| ${cells.join(' | ')} |`;
}
