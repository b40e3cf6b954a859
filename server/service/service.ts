import { type ErrorCode, LeafmintError } from '../../core/errors.js';
import type { Mode } from '../../core/requests.js';
import type { Allocators } from '../ids/allocators.js';
import type { Layout } from '../ids/snowflake/layout.js';
import type { Access } from './access.js';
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
}

export interface WorkerView {
  id: number;
  name: string;
  alive: boolean;
  reservedUntilMs: number;
  /** It is this node's. */
  current: boolean;
}

export interface ServiceParts {
  allocators: Allocators;
  access: Access;
  layout: Layout;
  /** Where each enabled mode's IDs come from, for people to read. */
  storeLabels: Partial<Record<Mode, string>>;
  /** Undefined until the node has reached the store that names it. */
  storeId(mode: Mode): string | undefined;
  /** Told of errors that are bugs. Callers see only "internal error". */
  onBug(cause: unknown): void;
}

/** One running node as gRPC and HTTP see it. */
export class Service {
  readonly allocators: Allocators;
  readonly access: Access;
  readonly layout: Layout;
  readonly storeLabels: ServiceParts['storeLabels'];
  readonly replies = new ReplyBudget();
  /** How many calls have failed, by status. */
  readonly errors = new Map<ErrorCode, number>();
  phase: Phase = 'starting';
  private readonly phaseListeners: (() => void)[] = [];

  constructor(private readonly parts: ServiceParts) {
    this.allocators = parts.allocators;
    this.access = parts.access;
    this.layout = parts.layout;
    this.storeLabels = parts.storeLabels;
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
    const enabled = [segments, snowflake].filter((mode) => mode !== undefined);
    return name === '' ? enabled.every((mode) => mode.canIssue) : enabled.some((mode) => mode.canIssue);
  }

  origin(mode: Mode): Origin {
    const snowflake = mode === 'snowflake' ? this.allocators.snowflakeOrFail() : undefined;
    const { health } = snowflake?.reservation ?? this.allocators.segmentsOrFail();
    const storeId = this.parts.storeId(mode);
    if (!storeId) throw health.failure ?? new LeafmintError('UNAVAILABLE', 'the server is starting');
    return {
      fleetId: storeId,
      storeId,
      layout: snowflake?.layout.toString() ?? '',
      datacenter: snowflake?.datacenter ?? 0,
    };
  }

  /** Every worker ID that has been used. */
  async workers(): Promise<WorkerView[]> {
    const { slots, holder } = this.allocators.snowflakeOrFail().reservation.options;
    return (await slots.list())
      .filter((slot) => slot.name !== '')
      .map((slot) => {
        const { id, name, alive, untilMs } = slot;
        return { id, name, alive, reservedUntilMs: untilMs, current: slot.holder === holder };
      });
  }

  /** Counts a failed call, and returns the error that its caller may see. */
  failed(thrown: unknown): LeafmintError {
    const error = LeafmintError.from(thrown);
    this.errors.set(error.code, (this.errors.get(error.code) ?? 0) + 1);
    if (error.code === 'INTERNAL') this.parts.onBug(error.cause ?? error);
    return error;
  }
}
