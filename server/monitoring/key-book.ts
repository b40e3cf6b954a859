import { setTimeout as sleep } from 'node:timers/promises';
import { LeafmintError } from '../../core/errors.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { KEY_STATES, type KeyState } from '../ids/segment/key-state.js';
import { MAX_ACTIVE_KEYS, type Segments } from '../ids/segment/segments.js';
import { Elsewhere } from './elsewhere.js';
import { KeyFigures, type Surroundings } from './key-figures.js';
import { OwnUsage } from './key-usage.js';
import { Pacer } from './pacer.js';
import { busiestHere, ORDERS, type Order, Ranking } from './ranking.js';
import type { Interval } from './rate.js';
import { StoreReading } from './store-reading.js';

/** For each metric that has a `key` label. */
const MAX_LABELLED_KEYS = 50;
const MAX_LISTED_KEYS = 1_000;
const MAX_PLOTS = 1_000;
const MAX_KEPT_SEARCHES = 64;
const KEYS_PER_READ = 250;
const REST_BETWEEN_READS_MS = 10;
const SURVEY_PAUSE_PER_KEY_MS = 1;

/** How many keys are in each state, and the keys that stand out. Disabled keys are only counted. */
export interface Overview extends Record<Exclude<Order, 'name'>, KeyFigures[]> {
  counts: Record<KeyState, number>;
}

export interface Found {
  matches: number;
  /** The first `MAX_LISTED_KEYS` of them. */
  keys: KeyFigures[];
}

/** Figures for every key in the store, whether or not this node serves it. */
export class KeyBook implements Surroundings {
  survey = this.newSurvey();
  usage = new OwnUsage();
  elsewhere = new Elsewhere();
  private readonly keys = new Map<string, KeyFigures>();
  private readonly pacer = new Pacer();
  /** The key that was shown longest ago comes first. */
  private readonly plotted = new Set<KeyFigures>();
  private surveys = 0;
  // Answers are shared until the figures next change.
  private latestOverview: Promise<Overview> | undefined;
  private readonly searches = new Map<string, Promise<Found>>();

  constructor(readonly segments: Segments) {}

  get storeFailure(): string | undefined {
    return this.segments.health.failure?.message;
  }

  find(name: string): KeyFigures | undefined {
    return this.keys.get(name);
  }

  async sample(interval: Interval): Promise<void> {
    const usage = new OwnUsage();
    const startedMs = nowMs();
    await this.pacer.each(this.segments.keys.values(), (key) => {
      const figures = this.keys.get(key.record.name) ?? this.add(key.record);
      figures.sample(key, interval, startedMs);
      if (this.plotted.size < MAX_PLOTS) this.keepPlotting(figures);
      usage.offer(figures);
    });
    this.usage = usage;
    this.forgetAnswers();
  }

  adoptElsewhere(elsewhere: Elsewhere): void {
    this.elsewhere = elsewhere;
    this.forgetAnswers();
  }

  /** Frees the memory of the keys that only watchers needed. */
  forgetSurvey(): Promise<void> {
    this.survey = this.newSurvey();
    return this.dropAllBut(undefined);
  }

  overview(): Promise<Overview> {
    this.latestOverview ??= this.rankAll();
    return this.latestOverview;
  }

  /** The keys with `text` in their name or description, in either letter case. */
  search(text: string, order: Order): Promise<Found> {
    const lowerText = text.trim().toLowerCase();
    const question = `${order} ${lowerText}`;
    const found = this.searches.get(question) ?? this.rankMatches(lowerText, order);
    if (this.searches.size < MAX_KEPT_SEARCHES) this.searches.set(question, found);
    return found;
  }

  /** Starts or goes on keeping the key's plot, if need be in place of the one shown longest ago. */
  keepPlotting(key: KeyFigures): void {
    if (!key.issued) return;
    key.issued.plot ??= [];
    this.plotted.delete(key);
    this.plotted.add(key);
    const [oldest] = this.plotted;
    if (this.plotted.size <= MAX_PLOTS || !oldest?.issued) return;
    oldest.issued.plot = undefined;
    this.plotted.delete(oldest);
  }

  private async rankAll(): Promise<Overview> {
    const counts = Object.fromEntries(KEY_STATES.map((state) => [state, 0])) as Overview['counts'];
    const { name, ...orders } = { ...ORDERS, busiest: busiestHere };
    const rankings = Object.entries(orders).map(([order, by]) => [order, new Ranking(by, MAX_LABELLED_KEYS)] as const);
    await this.pacer.each(this.keys.values(), (key) => {
      counts[key.state]++;
      if (!key.disabled) for (const [, ranking] of rankings) ranking.offer(key);
    });
    return {
      counts,
      ...Object.fromEntries(rankings.map(([order, ranking]) => [order, ranking.leaders()])),
    } as Overview;
  }

  private rankMatches(lowerText: string, order: Order): Promise<Found> {
    this.pacer.checkRoom();
    const ranking = new Ranking(ORDERS[order], MAX_LISTED_KEYS);
    const pass = this.pacer.each(this.keys.values(), (key) => {
      if (key.name.toLowerCase().includes(lowerText) || key.description.toLowerCase().includes(lowerText)) {
        ranking.offer(key);
      }
    });
    return pass.then(() => ({ matches: ranking.offered, keys: ranking.leaders() }));
  }

  private async readStore(): Promise<number> {
    const survey = ++this.surveys;
    let page = await this.segments.admin.list('', KEYS_PER_READ);
    for (let last = page.at(-1); last; last = page.at(-1)) {
      for (const record of page) {
        const known = this.keys.get(record.name);
        known?.adopt(record, nowMs());
        const figures = known ?? this.add(record);
        figures.survey = survey;
      }
      if (this.keys.size > MAX_ACTIVE_KEYS) {
        throw new LeafmintError('RESOURCE_EXHAUSTED', `only the first ${MAX_ACTIVE_KEYS} keys are watched`);
      }
      await sleep(REST_BETWEEN_READS_MS);
      page = await this.segments.admin.list(last.name, KEYS_PER_READ);
    }
    await this.dropAllBut(survey); // A restore can take keys away.
    return this.keys.size;
  }

  /** A key that this node has served always stays. If the store has lost it, it shows as refused. */
  private async dropAllBut(survey: number | undefined): Promise<void> {
    await this.pacer.each(this.keys.values(), (key) => {
      if (key.survey !== survey && !key.issued) this.keys.delete(key.name);
    });
    this.forgetAnswers();
  }

  private newSurvey(): StoreReading {
    return new StoreReading(SURVEY_PAUSE_PER_KEY_MS, () => this.readStore());
  }

  private add(record: KeyRecord): KeyFigures {
    const figures = new KeyFigures(record, this, nowMs());
    this.keys.set(record.name, figures);
    return figures;
  }

  private forgetAnswers(): void {
    this.latestOverview = undefined;
    this.searches.clear();
  }
}

function nowMs(): number {
  return Math.floor(performance.now());
}
