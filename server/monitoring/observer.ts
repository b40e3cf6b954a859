import { setTimeout as sleep } from 'node:timers/promises';
import type { Mode } from '../../core/requests.js';
import type { Fleet } from '../fleet/fleet.js';
import type { IdEvent } from '../ids/events.js';
import type { Service, WorkerView } from '../service/service.js';
import { FleetWatch, type Identity } from './fleet-watch.js';
import { KeyBook } from './key-book.js';
import { Interval, Rate } from './rate.js';
import { StoreReading } from './store-reading.js';

const TICK_MS = 1_000;
const SAMPLE_EVERY_MS = 2_000;
/** With very many keys in use, samples come further apart. */
const SAMPLE_PAUSE_PER_KEY_MS = { watched: 0.1, unwatched: 1 };
const UNWATCHED_AFTER_MS = 15 * 60_000;
const PAUSE_PER_WORKER_MS = 20;
/** A failure stands until the mender's next try would have come: soon, or else in its next walk. */
const MEND_FAILURE_STANDS_MS = { passing: 5_000, lasting: 90_000 };

/** Samples the counts that the allocators keep anyway. It reads the stores only while someone watches the node. */
export class Observer {
  readonly book: KeyBook | undefined;
  readonly fleet: FleetWatch;
  readonly issued: Record<Mode, Rate> = { segment: new Rate(), snowflake: new Rate() };
  workers: WorkerView[] = [];
  readonly workerReading = new StoreReading(PAUSE_PER_WORKER_MS, async () => {
    this.workers = await this.service.workers();
    return this.workers.length;
  });
  private mendFailed: { message: string; untilMs: number } | undefined;
  private watchedMs: number | undefined;
  private readonly startedMs = performance.now();
  private sampledMs = this.startedMs;
  private sampling: Promise<void> | undefined;

  constructor(
    readonly service: Service,
    fleet: Fleet,
  ) {
    const { segments } = service.allocators;
    this.book = segments && new KeyBook(segments);
    this.fleet = new FleetWatch(this, fleet);
    service.servers = this.fleet;
    for (const rate of Object.values(this.issued)) rate.plot = [];
  }

  /** Why the stores cannot be compared, if they cannot. */
  get mendFailure(): string | undefined {
    return this.mendFailed && performance.now() < this.mendFailed.untilMs ? this.mendFailed.message : undefined;
  }

  /** To be called once the node listens. It goes on for as long as the process runs. */
  start(identity: Identity): void {
    this.fleet.identity = identity;
    const tick = async (): Promise<void> => {
      await this.sampleIfDue();
      for (const timer of Object.values(this.service.calls)) timer.retune();
      this.fleet.announce();
    };
    void (async () => {
      for (; ; await sleep(TICK_MS, undefined, { ref: false }))
        await tick().catch((error) => this.service.failed(error));
    })();
  }

  note(event: IdEvent): void {
    if (event.type !== 'mend-failed') return;
    const standsMs = MEND_FAILURE_STANDS_MS[event.error.retryable ? 'passing' : 'lasting'];
    this.mendFailed = { message: event.error.message, untilMs: performance.now() + standsMs };
  }

  /** To be called by each watcher before it reads. */
  async freshen(by: 'person' | 'scraper'): Promise<void> {
    // The first to look has no earlier figures to go on with.
    const sampled = this.watchedMs === undefined ? this.sample() : undefined;
    this.watchedMs = performance.now();
    await Promise.all([sampled, this.book?.survey.freshen(), this.fleet.freshen(by)]);
  }

  private async sampleIfDue(): Promise<void> {
    const nowMs = performance.now();
    if (this.watchedMs !== undefined && nowMs - this.watchedMs > UNWATCHED_AFTER_MS) {
      this.watchedMs = undefined;
      await this.book?.forgetSurvey();
    }
    const perKeyMs = SAMPLE_PAUSE_PER_KEY_MS[this.watchedMs === undefined ? 'unwatched' : 'watched'];
    const pauseMs = Math.max(SAMPLE_EVERY_MS, (this.book?.segments.keys.size ?? 0) * perKeyMs);
    if (nowMs - this.sampledMs > pauseMs - TICK_MS / 2) await this.sample();
  }

  private sample(): Promise<void> {
    this.sampling ??= this.sampleNow().finally(() => {
      this.sampling = undefined;
    });
    return this.sampling;
  }

  private async sampleNow(): Promise<void> {
    const nowMs = performance.now();
    const interval = new Interval((nowMs - this.sampledMs) / 1_000, (nowMs - this.startedMs) / 1_000);
    this.sampledMs = nowMs;
    const { issued } = this.service.allocators;
    this.issued.segment.sample(issued.segment, interval);
    this.issued.snowflake.sample(issued.snowflake, interval);
    await this.book?.sample(interval);
  }
}
