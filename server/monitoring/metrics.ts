import { performance } from 'node:perf_hooks';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { ErrorCode } from '../../core/errors.js';
import type { Page } from '../http/replies.js';
import type { IdEvent } from '../ids/events.js';
import type { Service } from '../service/service.js';
import { VERSION } from '../version.js';
import type { KeyBook } from './key-book.js';
import type { KeyFigures } from './key-figures.js';
import { healthOfModes, layoutSecondsOf } from './modes.js';
import type { Observer } from './observer.js';
import { type FleetStatus, SERVER_STATES } from './page/status.js';
import { tokenUse } from './token-use.js';

const REFILL_BUCKETS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];
const CALL_BUCKETS_SECONDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5];
/** These start at zero, so that `increase()` sees the first one. */
const SERVER_FAULTS: ErrorCode[] = [
  'FAILED_PRECONDITION',
  'INTERNAL',
  'OUT_OF_RANGE',
  'RESOURCE_EXHAUSTED',
  'UNAVAILABLE',
];

/** The metrics that count the allocators' events as they happen. */
export class EventMetrics {
  readonly registry = new Registry();
  private readonly refills = new Histogram({
    ...this.named('refill_duration_seconds', 'How long it took to reserve a range of a key.'),
    buckets: REFILL_BUCKETS_SECONDS,
  });
  private readonly refillFailures = new Counter(this.named('refill_failures_total', 'Refills that failed.'));
  private readonly clockSteps = new Counter({
    ...this.named('clock_steps_total', 'Steps of the wall clock.'),
    labelNames: ['direction'],
  });
  private readonly rollbacks = new Counter(
    this.named('rollbacks_healed_total', 'Counters that went back in the store and were healed by the witness.'),
  );
  private readonly workersLost = new Counter(this.named('worker_losses_total', 'Times this node lost its worker ID.'));
  private readonly mendFailures = new Counter(this.named('mend_failures_total', 'Failures to compare the stores.'));
  private readonly calls = new Histogram({
    ...this.named('call_duration_seconds', 'How long calls took in the server, for a sample of them.'),
    labelNames: ['transport'],
    buckets: CALL_BUCKETS_SECONDS,
  });

  constructor(service: Service) {
    for (const [transport, timer] of Object.entries(service.calls)) {
      this.calls.zero({ transport });
      timer.onTimed = (seconds) => this.calls.observe({ transport }, seconds);
    }
    for (const direction of ['back', 'forward']) this.clockSteps.inc({ direction }, 0);
  }

  record(event: IdEvent): void {
    if (event.type === 'refilled') this.refills.observe(event.tookMs / 1_000);
    else if (event.type === 'refill-failed') this.refillFailures.inc();
    else if (event.type === 'clock-step') this.clockSteps.inc({ direction: event.stepMs < 0 ? 'back' : 'forward' });
    else if (event.type === 'rollback-healed') this.rollbacks.inc();
    else if (event.type === 'worker-lost') this.workersLost.inc();
    else if (event.type === 'mend-failed') this.mendFailures.inc();
  }

  async totals(): Promise<{ clockSteps: number; rollbacksHealed: number; mendFailuresTotal: number }> {
    const total = async (counter: Counter) => (await counter.get()).values.reduce((sum, { value }) => sum + value, 0);
    return {
      clockSteps: await total(this.clockSteps),
      rollbacksHealed: await total(this.rollbacks),
      mendFailuresTotal: await total(this.mendFailures),
    };
  }

  private named(name: string, help: string) {
    return { name: `leafmint_${name}`, help, registers: [this.registry] };
  }
}

/** Every other metric is read at the scrape, into a registry of the scrape's own, so no label outlives it. */
export async function metricsPage(observer: Observer, events: EventMetrics): Promise<Page> {
  const { service, book, fleet } = observer;
  await observer.freshen('scraper');
  const scrape = new Scrape(events.registry);
  if (book) await addKeys(scrape, book);
  addService(scrape, service);
  addAccess(scrape, service);
  addFleet(scrape, fleet.status);
  addProcess(scrape);
  return { type: scrape.registry.contentType, body: await scrape.registry.metrics() };
}

class Scrape {
  readonly registry: Registry;

  constructor(lasting: Registry) {
    this.registry = Registry.merge([lasting]);
  }

  /** A name that ends in `_total` is a counter. */
  add(name: string, help: string, value: number): void {
    this.metric(name, help, []).inc(value);
  }

  addBy(label: string, name: string, help: string, values: Iterable<readonly [string, number]>): void {
    const metric = this.metric(name, help, [label]);
    for (const [labelValue, value] of values) metric.inc({ [label]: labelValue }, value);
  }

  addByAll(labels: string[], name: string, help: string, values: [labelValues: string[], value: number][]): void {
    const metric = this.metric(name, help, labels);
    for (const [labelValues, value] of values) metric.labels(...labelValues).inc(value);
  }

  private metric(name: string, help: string, labelNames: string[]): Counter | Gauge {
    const options = { name: `leafmint_${name}`, help, labelNames, registers: [this.registry] };
    return name.endsWith('_total') ? new Counter(options) : new Gauge(options);
  }
}

function addService(scrape: Scrape, service: Service): void {
  const { allocators, errors } = service;
  const modes = healthOfModes(service);
  const byMode = (name: string, help: string, read: (health: (typeof modes)[number]) => number | boolean) =>
    scrape.addBy(
      'mode',
      name,
      help,
      modes.map((health) => [health.mode, Number(read(health))] as const),
    );
  byMode('ids_issued_total', 'IDs given out, leased ones included.', ({ mode }) => allocators.issued[mode]);
  byMode('store_up', "1 if the mode's stores can be used.", ({ failure }) => !failure);
  byMode('can_issue', '1 if the mode can issue IDs, be it only from stock.', ({ canIssue }) => canIssue);
  const noFaults = SERVER_FAULTS.map((code) => [code, 0] as const);
  scrape.addBy('status', 'errors_total', 'Calls that failed, over gRPC and HTTP.', [...noFaults, ...errors]);
  const calls = Object.entries(service.calls).map(([transport, timer]) => [transport, timer.calls] as const);
  scrape.addBy('transport', 'calls_total', 'Unary gRPC calls, and HTTP requests for IDs.', calls);
  scrape.add('waiting_calls', 'Calls that are waiting for IDs.', allocators.waitingCalls);

  const { snowflake } = allocators;
  if (!service.storeLabels.snowflake) return;
  scrape.add(
    'reservation_headroom_seconds',
    'How long Snowflake IDs last with no store.',
    (snowflake?.headroomMs ?? 0) / 1_000,
  );
  if (snowflake)
    scrape.add('layout_runout_seconds', 'Time until the timestamp bits are used up.', layoutSecondsOf(snowflake));
  scrape.add('worker_id', "This node's worker ID, or -1 if it has none.", snowflake?.reservation.grant?.worker ?? -1);
}

function addAccess(scrape: Scrape, { access, certificates }: Service): void {
  const tokens = tokenUse(access);
  const issued = tokens.map((token) => [token.name, Number(token.issued)] as const);
  const refused = tokens.map((token) => [token.name, token.refusedTotal] as const);
  scrape.addBy('token', 'token_issued_total', "IDs given out, by the token's name.", issued);
  scrape.addBy('token', 'token_refusals_total', 'Calls beyond the scopes or the quota of a token.', refused);
  scrape.add('unknown_token_refusals_total', 'Calls with no token or an unknown one.', access.strangersRefused);
  scrape.addByAll(
    ['token', 'key'],
    'token_key_issued_total',
    'IDs given out, for the busiest keys of each token.',
    tokens.flatMap(({ name, keys }) => keys.map((key): [string[], number] => [[name, key.name], Number(key.issued)])),
  );
  scrape.addByAll(
    ['token', 'scope'],
    'token_quota_used_ratio',
    'The share of a quota that is used.',
    tokens.flatMap(({ name, quotas }) => quotas.map((quota): [string[], number] => [[name, quota.name], quota.used])),
  );
  const left = (certificates?.expiriesMs ?? []).map(([flag, timeMs]) => [flag, (timeMs - Date.now()) / 1_000] as const);
  scrape.addBy('file', 'certificate_expiry_seconds', 'Time until the first certificate of a file in use ends.', left);
}

function addFleet(scrape: Scrape, { id, servers, awaitsUpgrade }: FleetStatus): void {
  const counts = SERVER_STATES.map((state) => [state, servers.filter((each) => each.state === state).length] as const);
  scrape.addBy('state', 'servers', 'Servers of the fleet, as this one sees them.', counts);
  scrape.addBy('version', 'build_info', 'Always 1.', [[VERSION, 1]]);
  scrape.addBy('fleet', 'fleet_info', '1, once the fleet is known.', id ? [[id, 1]] : []);
  scrape.add('upgrade_pending', '1 until `leafmint upgrade` has been run.', Number(awaitsUpgrade));
}

async function addKeys(scrape: Scrape, book: KeyBook): Promise<void> {
  const { counts, busiest, fullest, soonest, leanest } = await book.overview();
  const byKey = (name: string, help: string, keys: KeyFigures[], read: (key: KeyFigures) => number | undefined) => {
    const values = keys.map((key) => [key.name, read(key) ?? Number.NaN] as const);
    scrape.addBy(
      'key',
      name,
      help,
      values.filter(([, value]) => Number.isFinite(value)),
    );
  };
  const issued = (key: KeyFigures) => book.segments.find(key.name)?.issued;
  byKey('key_issued_total', 'IDs given out, for the busiest keys.', busiest, issued);
  byKey('key_used_ratio', 'The share that is reserved, for the fullest keys.', fullest, (key) => key.used);
  byKey('key_runout_seconds', 'Time until the last ID, for the nearest keys.', soonest, (key) => key.runoutSeconds);
  byKey('key_stock_seconds', 'How long stock lasts, for the keys with least.', leanest, (key) => key.stockSeconds);
  scrape.addBy('state', 'keys', 'Keys in the store.', Object.entries(counts));
  const surveyed = book.survey.ageMs !== undefined && !book.survey.failure;
  scrape.add('key_survey_ok', '1 if the latest reading of all keys reached the last one.', Number(surveyed));
}

/** prom-client's own process metrics would run a timer and a GC observer all the time. */
function addProcess(scrape: Scrape): void {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  const busyMs = performance.eventLoopUtilization().active;
  scrape.add('process_cpu_seconds_total', 'User and system CPU time.', (user + system) / 1e6);
  scrape.add('process_busy_seconds_total', 'Time that the event loop was not idle.', busyMs / 1_000);
  scrape.add('process_resident_memory_bytes', 'Resident memory.', rss);
  scrape.add('process_heap_used_bytes', 'JavaScript heap in use.', heapUsed);
  scrape.add('process_start_time_seconds', 'When the process started, since 1970.', performance.timeOrigin / 1_000);
}
