/** For each length: the rise and the seconds of the open window, then the rates of the last three that closed. */
const FIELDS = 5;

/**
 * The demand that can be expected to go on: the lowest rate of three windows in a row. A burst falls into two at most,
 * so it does not count. Short windows see a steady load soon, and long ones see a job that runs every hour or day.
 */
export class Pace {
  perSecond = 0;
  /** One flat list, since there is a pace for every key. */
  private readonly windows: number[];

  constructor(private readonly lengthsSeconds: readonly number[]) {
    this.windows = Array(FIELDS * lengthsSeconds.length).fill(0);
  }

  add(rise: number, seconds: number): void {
    const { windows, lengthsSeconds } = this;
    const at = (place: number): number => windows[place] as number;
    this.perSecond = 0;
    for (let first = 0; first < windows.length; first += FIELDS) {
      windows[first] = at(first) + rise;
      windows[first + 1] = at(first + 1) + seconds;
      if (at(first + 1) >= (lengthsSeconds[first / FIELDS] as number)) {
        windows.splice(first, FIELDS, 0, 0, at(first) / at(first + 1), at(first + 2), at(first + 3));
      }
      this.perSecond = Math.max(this.perSecond, Math.min(at(first + 2), at(first + 3), at(first + 4)));
    }
  }
}
