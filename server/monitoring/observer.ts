import { setTimeout as sleep } from 'node:timers/promises';
import type { Mode } from '../../core/requests.js';
import type { Service, WorkerView } from '../service/service.js';
import { KeyBook } from './key-book.js';
import { Interval, Rate } from './rate.js';
import { StoreReading } from './store-reading.js';

const SAMPLE_EVERY_MS = 2_000;
/** With very many keys in use, samples come further apart. */
const SAMPLE_PAUSE_PER_KEY_MS = 0.1;
const STOP_WHEN_UNWATCHED_MS = 15 * 60_000;
const PAUSE_PER_WORKER_MS = 20;

/** Samples the counts that the allocators keep anyway. It exists only while someone watches the node. */
export class Observer {
  readonly book: KeyBook | undefined;
  readonly issued: Record<Mode, Rate> = { segment: new Rate(), snowflake: new Rate() };
  workers: WorkerView[] = [];
  readonly workerReading = new StoreReading(PAUSE_PER_WORKER_MS, async () => {
    this.workers = await this.service.workers();
    return this.workers.length;
  });
  private readonly firstSample: Promise<void>;
  private watchedMs = performance.now();

  constructor(
    readonly service: Service,
    onUnwatched: () => void,
  ) {
    const { segments } = service.allocators;
    this.book = segments && new KeyBook(segments);
    for (const rate of Object.values(this.issued)) rate.plot = [];
    this.firstSample = this.sample(undefined);
    this.keepSampling()
      .catch((error) => service.failed(error))
      .finally(onUnwatched);
  }

  /** To be called by each watcher before it reads. */
  async freshen(): Promise<void> {
    this.watchedMs = performance.now();
    await Promise.all([this.firstSample, this.book?.survey.freshen()]);
  }

  private async keepSampling(): Promise<void> {
    const startedMs = performance.now();
    await this.firstSample;
    for (let sampledMs = startedMs; sampledMs - this.watchedMs < STOP_WHEN_UNWATCHED_MS; ) {
      const pauseMs = Math.max(SAMPLE_EVERY_MS, (this.book?.segments.keys.size ?? 0) * SAMPLE_PAUSE_PER_KEY_MS);
      await sleep(pauseMs, undefined, { ref: false });
      const nowMs = performance.now();
      await this.sample(new Interval((nowMs - sampledMs) / 1_000, (nowMs - startedMs) / 1_000));
      sampledMs = nowMs;
    }
  }

  private async sample(interval: Interval | undefined): Promise<void> {
    const { issued } = this.service.allocators;
    this.issued.segment.sample(issued.segment, interval);
    this.issued.snowflake.sample(issued.snowflake, interval);
    await this.book?.sample(interval);
  }
}
