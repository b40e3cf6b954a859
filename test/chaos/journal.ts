import { appendFileSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Consecutive IDs that one call returned. The times are the host's monotonic clock, which all processes share. */
export interface Run {
  first: bigint;
  last: bigint;
  calledNs: bigint;
  returnedNs: bigint;
}

const RUN_BYTES = 4 * BigInt64Array.BYTES_PER_ELEMENT;

/** Every ID that one process got from one series. Nothing is buffered, so a crash loses no finished record. */
export class Journal {
  private readonly file: number;

  constructor(directory: string, series: string, writer: string) {
    this.file = openSync(join(directory, `${series}.${writer}.ids`), 'ax');
  }

  /** Looks at each ID, and takes no range on trust. */
  record(ids: BigInt64Array, calledNs: bigint, returnedNs: bigint): void {
    const fields: bigint[] = [];
    for (let from = 0, at = 1; at <= ids.length; at++) {
      if (at < ids.length && ids[at] === (ids[at - 1] as bigint) + 1n) continue;
      fields.push(ids[from] as bigint, ids[at - 1] as bigint, calledNs, returnedNs);
      from = at;
    }
    appendFileSync(this.file, new Uint8Array(BigInt64Array.from(fields).buffer));
  }
}

/** The runs of one series, from all its journals. */
export function readRuns(directory: string, series: string): Run[] {
  const runs: Run[] = [];
  for (const name of readdirSync(directory).filter((file) => file.startsWith(`${series}.`))) {
    const bytes = new Uint8Array(readFileSync(join(directory, name)));
    if (bytes.length % RUN_BYTES !== 0) throw new Error(`${name} ends in the middle of a record`);
    for (let at = 0; at < bytes.length; at += RUN_BYTES) {
      const [first = 0n, last = 0n, calledNs = 0n, returnedNs = 0n] = new BigInt64Array(bytes.buffer, at, 4);
      runs.push({ first, last, calledNs, returnedNs });
    }
  }
  return runs;
}
