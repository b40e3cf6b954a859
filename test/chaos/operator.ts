import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock } from '../../core/clock.js';
import { keyPairsOf } from '../../server/fleet/fill.js';
import { LONGEST_WRITE_MS } from '../../server/fleet/fleet.js';
import { FULLY } from '../../server/fleet/key-pairs.js';
import { membershipsOf } from '../../server/fleet/membership.js';
import { SlotCopies } from '../../server/fleet/slots.js';
import type { Stores } from '../../server/fleet/store.js';
import type { KeyRecord } from '../../server/ids/segment/key.js';
import { kindOf } from '../../server/stores/kinds.js';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { SERIES } from './series.js';

/** Other faults may keep a store, or every server, away for a while. */
const PATIENTLY = { timeoutMs: 150_000, intervalMs: 500 };
const KEYS = SERIES.flatMap(({ name, key }) => (key ? name : []));

export function storeFlags([first, witness]: string[]): string[] {
  return [`--${kindOf(first, 'a URL').name}`, first, '--witness', witness];
}

/** Follows the manual, on connections that no fault touches. */
export class Operator {
  private scrambled: KeyRecord[] = [];

  private constructor(
    private readonly flags: string[],
    private readonly stores: Stores,
  ) {}

  static async at(urls: string[]): Promise<Operator> {
    const opening = urls.map((url, at) => kindOf(url, 'a URL').open({ url }, at === 0 ? 'first' : 'witness'));
    return new Operator(storeFlags(urls), await Promise.all(opening));
  }

  run(command: string): Promise<void> {
    return eventually(async () => {
      const { code, stderr } = await runCli([command, ...this.flags]);
      if (code !== 0) throw new Error(stderr);
    }, PATIENTLY);
  }

  /** The witness never has a scramble secret, so only a backup can give one back. */
  async backUpSecrets(): Promise<void> {
    this.scrambled = (await this.stores[0].counters.read(KEYS)).filter(({ kind }) => kind.type === 'scrambled');
  }

  async restoreSecrets(): Promise<void> {
    const { counters } = this.stores[0];
    for (const { name, kind } of this.scrambled) {
      await eventually(async () => counters.update((await counters.read([name]))[0], { kind }), PATIENTLY);
    }
  }

  /** Waits until the servers have raised each store to where the other stood. Only then may that one forget too. */
  async awaitMending(): Promise<void> {
    await sleep(LONGEST_WRITE_MS);
    const pairs = keyPairsOf(this.stores, systemClock);
    const readSlots = () => SlotCopies.list(this.stores.map(({ registers }) => registers));
    const [keys, slots] = await eventually(() => Promise.all([pairs.read(KEYS), readSlots()]), PATIENTLY);
    const reached = new Map(keys.map((pair) => [pair.name, FULLY(pair)]));
    const ends = new Map(slots.map(({ id, copies }) => [id, Math.max(...copies.map(({ untilMs }) => untilMs))]));
    await eventually(async () => {
      const behind = [
        ...(await pairs.read(KEYS)).filter((pair) => pairs.needsMending(pair, ({ name }) => reached.get(name))),
        ...(await readSlots()).filter(
          ({ id, needsMending, copies }) => needsMending && copies.some(({ untilMs }) => untilMs < ends.get(id)),
        ),
      ];
      const revisions = (await membershipsOf(this.stores)).map(
        ({ record }) => `${record?.generation} ${record?.revision}`,
      );
      if (revisions[0] !== revisions[1]) throw new Error(`the stores' records still differ: ${revisions}`);
      if (behind.length > 0) throw new Error(`never mended: ${behind.map((each) => each.name ?? `worker ${each.id}`)}`);
    }, PATIENTLY);
  }

  /** Whatever was restored or wiped on the way, no ID may lie above this in the end. */
  async counterOf(key: string): Promise<bigint> {
    return (await eventually(() => this.stores[0].counters.read([key]), PATIENTLY))[0].assigned;
  }

  async close(): Promise<void> {
    await Promise.all(this.stores.map((store) => store.close()));
  }
}
