import { type ErrorCode, LeafmintError } from '../../core/errors.js';
import type { Mode } from '../../core/requests.js';
import type { Audit } from '../audit/change.js';
import type { FleetRecord } from '../fleet/record.js';
import type { Allocators } from '../ids/allocators.js';
import { regionalOrigin } from '../ids/segment/regional-origin.js';
import { Layout } from '../ids/snowflake/layout.js';
import type { FleetStatus } from '../monitoring/page/status.js';
import type { Access } from './access.js';
import { CallTimer } from './call-timer.js';
import type { Certificates } from './certificates.js';
import { Refusal } from './refusal.js';
import { ReplyBudget } from './reply-budget.js';

export const HEALTH_NAMES = ['', 'segment', 'snowflake', 'readiness', 'liveness'] as const;
export type HealthName = (typeof HEALTH_NAMES)[number];

/** `starting` lasts until the stores have been tried and the named keys are warm. */
export type Phase = 'starting' | 'serving' | 'draining';

export interface Origin {
  fleetId: string;
  storeId: string;
  layout: string;
  datacenter: number;
  keyDefinition?: string;
  region?: number;
}

export interface WorkerView {
  id: number;
  name: string;
  alive: boolean;
  reservedUntilMs: number;
  /** It is this node's. */
  current: boolean;
}

/** The fleet's servers, as one of them sees them. */
export interface FleetServers {
  list(): Promise<FleetStatus>;
  /** Stops reporting one that has vanished. */
  forget(name: string): Promise<void>;
  /** Tells the others that this one has stopped. It never fails. */
  leave(): Promise<void>;
}

export interface ServiceParts {
  allocators: Allocators;
  access: Access;
  certificates: Certificates | undefined;
  /** Where each enabled mode's IDs come from, for people to read. */
  storeLabels: Partial<Record<Mode, string>>;
  /** Undefined until the server has reached its stores. */
  fleet(): FleetRecord | undefined;
  storeId(mode: Mode, fleet: FleetRecord): string;
  /** Told of errors that are bugs. Callers see only "internal error". */
  onBug(cause: unknown): void;
  audit: Audit;
}

/** One running node as gRPC and HTTP see it. */
export class Service {
  readonly allocators: Allocators;
  readonly access: Access;
  readonly audit: Audit;
  readonly certificates: Certificates | undefined;
  readonly storeLabels: ServiceParts['storeLabels'];
  readonly replies = new ReplyBudget();
  /** How many calls have failed, by status. */
  readonly errors = new Map<ErrorCode, number>();
  readonly calls = { grpc: new CallTimer(), http: new CallTimer() };
  /** Its observer sets this, before the node listens. */
  servers!: FleetServers;
  phase: Phase = 'starting';
  private readonly phaseListeners: (() => void)[] = [];

  constructor(private readonly parts: ServiceParts) {
    this.allocators = parts.allocators;
    this.access = parts.access;
    this.audit = parts.audit;
    this.certificates = parts.certificates;
    this.storeLabels = parts.storeLabels;
  }

  get fleet(): FleetRecord {
    const record = this.parts.fleet();
    if (record) return record;
    throw this.allocators.awaiting ?? new LeafmintError('UNAVAILABLE', 'the server is starting');
  }

  get layout(): Layout {
    return this.allocators.snowflake?.layout ?? new Layout(this.fleet.layout);
  }

  enter(phase: Phase): void {
    if (this.phase !== 'draining') this.phase = phase;
    for (const listener of this.phaseListeners) listener();
  }

  onPhase(listener: () => void): void {
    this.phaseListeners.push(listener);
  }

  isHealthy(name: HealthName): boolean {
    if (name === 'liveness') return true;
    if (this.phase !== 'serving') return false;
    const { segments, snowflake } = this.allocators;
    if (name === 'segment') return segments?.canIssue ?? false;
    if (name === 'snowflake') return snowflake?.canIssue ?? false;
    const enabled = [segments, segments && snowflake?.usedUp ? undefined : snowflake].filter(
      (mode) => mode !== undefined,
    );
    return name === '' ? enabled.every((mode) => mode.canIssue) : enabled.some((mode) => mode.canIssue);
  }

  origin(mode: Mode, key = ''): Origin {
    const snowflake = mode === 'snowflake' ? this.allocators.snowflakeOrFail() : undefined;
    if (!snowflake) this.allocators.segmentsOrFail();
    const { fleet } = this;
    return {
      fleetId: fleet.id,
      storeId: this.parts.storeId(mode, fleet),
      layout: snowflake?.layout.toString() ?? '',
      datacenter: snowflake?.datacenter ?? 0,
      ...(!snowflake && regionalOrigin(this.allocators.segments?.find(key))),
    };
  }

  /** Every worker ID that has been used. */
  async workers(): Promise<WorkerView[]> {
    const { slots, holder } = this.allocators.snowflakeOrFail().reservation.options;
    const used = (await slots.list(holder)).filter(({ name }) => name !== '');
    return used.map(({ id, name, alive, untilMs, ours }) => ({
      id,
      name,
      alive,
      reservedUntilMs: untilMs,
      current: ours,
    }));
  }

  /** Counts a failed call, and returns the error that its caller may see. */
  failed(thrown: unknown, from?: string): LeafmintError {
    const error = LeafmintError.from(thrown);
    this.errors.set(error.code, (this.errors.get(error.code) ?? 0) + 1);
    if (error instanceof Refusal) this.access.refused(error, from);
    if (error.code === 'INTERNAL') this.parts.onBug(error.cause ?? error);
    return error;
  }
}
