/** The weight of a moment falls to a third in about this time. */
const MEMORY_SECONDS = 60;
/** Less than one ID an hour counts as none. */
const SLOWEST_PER_SECOND = 1 / 3_600;
const PLOT_POINTS = 60;

/** The time between two samples of a count, and how much it weighs against all the time before it. */
export class Interval {
  readonly weight: number;

  constructor(
    readonly seconds: number,
    watchedSeconds: number,
  ) {
    // The divisor makes the first samples a true mean, where a plain moving average would climb from zero.
    this.weight = Math.expm1(-seconds / MEMORY_SECONDS) / Math.expm1(-watchedSeconds / MEMORY_SECONDS);
  }
}

/** How fast a count rises. */
export class Rate {
  count = 0;
  /** A moving average over about a minute. */
  perSecond = 0;
  /** The rate in each of the latest intervals, oldest first. It is kept only once someone has set it. */
  plot: number[] | undefined;

  sample(count: number, interval: Interval): void {
    const rise = count - this.count;
    this.count = count;
    const latest = rise / interval.seconds;
    const average = this.perSecond + (latest - this.perSecond) * interval.weight;
    this.perSecond = average < SLOWEST_PER_SECOND ? 0 : average;
    if (this.plot && this.plot.push(Number(latest.toPrecision(3))) > PLOT_POINTS) this.plot.shift();
  }
}
