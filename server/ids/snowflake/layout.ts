import { LeafmintError } from '../../../core/errors.js';

/** From the top bit down, an ID holds its time, datacenter, worker and sequence. */
export interface LayoutSpec {
  readonly epochMs: number;
  /** How long one value of the time field lasts. */
  readonly tickMs: number;
  readonly timeBits: number;
  /** The whole worker field, of which the datacenter takes the top `datacenterBits`. */
  readonly workerBits: number;
  readonly datacenterBits: number;
  readonly sequenceBits: number;
}

const EPOCH_2026_MS = Date.UTC(2026, 0, 1);

export const PRESETS = {
  /** Twitter's and Leaf's: 69 years from 2010. */
  default: { epochMs: 1288834974657, tickMs: 1, timeBits: 41, workerBits: 10, datacenterBits: 0, sequenceBits: 12 },
  /** 278 years, at a quarter of the rate. */
  long: { epochMs: EPOCH_2026_MS, tickMs: 1, timeBits: 43, workerBits: 10, datacenterBits: 0, sequenceBits: 10 },
  /** 87 years in 53 bits, which a JavaScript or JSON number holds exactly. */
  js: { epochMs: EPOCH_2026_MS, tickMs: 10, timeBits: 38, workerBits: 6, datacenterBits: 0, sequenceBits: 9 },
} as const satisfies Record<string, LayoutSpec>;

export interface DecodedId {
  timeMs: number;
  /** RFC 3339. */
  time: string;
  datacenter: number;
  worker: number;
  sequence: number;
}

const LAST_DATE_MS = 8.64e15;

/** What a fleet can make IDs by. */
const OWN_LAYOUT = { tickMs: 1_000, timeBits: 52, workerBits: 16, sequenceBits: 22, bits: 63, endMs: LAST_DATE_MS };
/** Enough to read the IDs of other systems. Each field is still exact as a number. */
export const ANY_LAYOUT = {
  tickMs: 86_400_000,
  timeBits: 64,
  workerBits: 53,
  sequenceBits: 53,
  bits: 64,
  endMs: Infinity,
};

export class Layout {
  readonly idsPerTick: number;
  readonly ticks: number;
  /** How many workers one datacenter has. */
  readonly workers: number;
  readonly datacenters: number;
  private readonly workerShift: bigint;
  private readonly timeShift: bigint;

  constructor(
    readonly spec: LayoutSpec,
    most = OWN_LAYOUT,
  ) {
    const { epochMs, tickMs, timeBits, workerBits, datacenterBits, sequenceBits } = spec;
    checkWithin('the epoch in ms', epochMs, 0, LAST_DATE_MS);
    checkWithin('the time unit in ms', tickMs, 1, most.tickMs);
    checkWithin('time bits', timeBits, 1, most.timeBits);
    checkWithin('worker bits', workerBits, 0, most.workerBits);
    checkWithin('datacenter bits', datacenterBits, 0, workerBits);
    checkWithin('sequence bits', sequenceBits, 0, most.sequenceBits);
    checkWithin('time, worker and sequence bits together', timeBits + workerBits + sequenceBits, 1, most.bits);
    this.idsPerTick = 2 ** sequenceBits;
    this.ticks = 2 ** timeBits;
    this.workers = 2 ** (workerBits - datacenterBits);
    this.datacenters = 2 ** datacenterBits;
    this.workerShift = BigInt(sequenceBits);
    this.timeShift = BigInt(workerBits + sequenceBits);
    checkWithin('the last time of the layout in ms', this.startOf(this.ticks), 0, most.endMs);
  }

  /** The tick that the time falls in. */
  tickAt(timeMs: number): number {
    return Math.floor((timeMs - this.spec.epochMs) / this.spec.tickMs);
  }

  startOf(tick: number): number {
    return this.spec.epochMs + tick * this.spec.tickMs;
  }

  encode(tick: number, datacenter: number, worker: number, sequence: number): bigint {
    const belowTime = (datacenter * this.workers + worker) * this.idsPerTick + sequence;
    return (BigInt(tick) << this.timeShift) + BigInt(belowTime);
  }

  decode(id: bigint): DecodedId {
    const timeMs = this.startOf(Number(id >> this.timeShift));
    if (id < 0n || id >> this.timeShift >= this.ticks || timeMs > LAST_DATE_MS) {
      throw new LeafmintError('INVALID_ARGUMENT', `${id} is not an ID of the layout ${this}`);
    }
    const workerField = Number(BigInt.asUintN(this.spec.workerBits, id >> this.workerShift));
    return {
      timeMs,
      time: new Date(timeMs).toISOString(),
      datacenter: Math.floor(workerField / this.workers),
      worker: workerField % this.workers,
      sequence: Number(BigInt.asUintN(this.spec.sequenceBits, id)),
    };
  }

  /** The first and last ID whose time is from `fromMs` up to, but not including, `toMs`. A part of a tick counts whole. */
  bounds(fromMs: number, toMs: number): { first: bigint; last: bigint } {
    if (!(fromMs < toMs)) throw new LeafmintError('INVALID_ARGUMENT', 'a span of time must end after it starts');
    const [from, to] = [Math.max(0, this.tickAt(fromMs)), Math.min(this.ticks, this.tickAt(toMs - 1) + 1)];
    if (from < to) return { first: BigInt(from) << this.timeShift, last: (BigInt(to) << this.timeShift) - 1n };
    const [start, end] = [0, this.ticks].map((tick) =>
      new Date(Math.min(this.startOf(tick), LAST_DATE_MS)).toISOString(),
    );
    throw new LeafmintError('OUT_OF_RANGE', `the layout has IDs only from ${start} to ${end}`);
  }

  hasRunOut(nowMs: number): boolean {
    return this.tickAt(nowMs) >= this.ticks;
  }

  /** Refuses a layout that has no time for now. */
  checkCovers(nowMs: number): void {
    if (this.tickAt(nowMs) < 0)
      throw new LeafmintError('INVALID_ARGUMENT', "the layout's epoch is later than this host's clock");
    if (!this.hasRunOut(nowMs)) return;
    const end = new Date(this.startOf(this.ticks)).toISOString();
    throw new LeafmintError(
      'INVALID_ARGUMENT',
      `the layout's time ran out at ${end}: unless this host's clock is wrong, found a new fleet with a later --epoch or more time --bits`,
    );
  }

  toString(): string {
    return Layout.textOf(this.spec);
  }

  /** Clients compare this text, and format 1 stored it, so its form is fixed. */
  static textOf({ epochMs, tickMs, timeBits, workerBits, datacenterBits, sequenceBits }: LayoutSpec): string {
    return `bits=${timeBits},${workerBits},${sequenceBits} datacenter-bits=${datacenterBits} unit=${tickMs}ms epoch=${epochMs}`;
  }

  static parse(text: string): Layout {
    const [timeBits = -1, workerBits = -1, sequenceBits = -1, datacenterBits = -1, tickMs = -1, epochMs = -1] =
      text.match(/\d+/g)?.map(Number) ?? [];
    return new Layout({ epochMs, tickMs, timeBits, workerBits, datacenterBits, sequenceBits });
  }
}

function checkWithin(what: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new LeafmintError('INVALID_ARGUMENT', `${what} must be from ${least} to ${most} (got ${value})`);
}
