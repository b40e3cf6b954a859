import { sleep } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { idsOf } from '../../core/ranges.js';
import { init, join } from '../../server/fleet/founding.js';
import { Keys } from '../../server/fleet/keys.js';
import { Mender } from '../../server/fleet/mender.js';
import { Allocators } from '../../server/ids/allocators.js';
import { Segments } from '../../server/ids/segment/segments.js';
import { type Backup, MemoryStore } from './memory-stores.js';
import { type Host, Process } from './process.js';
import { World } from './world.js';

const YEAR_MS = 365 * 86_400_000;
/** No host that is believed is further than this from the true time. */
const MAX_SKEW_MS = 5_000;
const FAULTY_MS = 40_000;

/** The ends of days of 23 and 25 hours, both ends of 29 February, and a new year. */
const MIDNIGHTS = [
  ['America/New_York', '2030-03-11T00:00-04:00'],
  ['America/New_York', '2030-11-04T00:00-05:00'],
  ['Asia/Kathmandu', '2032-02-29T00:00+05:45'],
  ['Pacific/Kiritimati', '2032-03-01T00:00+14:00'],
  ['UTC', '2031-01-01T00:00Z'],
];

/** Each text is a date, a dash and a decimal sequence, so that the checks need none of the code under test. */
const KEYS = {
  daily: { format: '{yyyy}{MM}{dd}-{seq:6}', step: 700 },
  strict: { format: '{yyyy}{MM}{dd}-{seq:6}', strict: true },
  narrow: { format: '{yyyy}{MM}{dd}-{seq:4}', step: 300 },
  scrambled: { format: '{yyyy}{MM}{dd}-{seq:7}', scramble: true },
};

export type Breach = 'repeat' | 'wrong region' | 'wrong date' | 'out of order' | 'internal error' | 'no progress';

interface Region {
  index: number;
  stores: [MemoryStore, MemoryStore];
  /** The one store that may lose its writes, and what it held on the way. */
  forgetful: MemoryStore;
  backups: Backup[];
  /** How far the stores' clock is ahead. */
  skewMs: number;
  hosts: Host[];
  /** The greatest text of the strict key that has been returned. */
  highest: string;
}

interface Server {
  region: Region;
  process: Process;
  allocators: Allocators;
}

/** Two regions with dated keys cross one midnight, through lost writes, crashes and wrong clocks. The seed decides all. */
export class MidnightRun {
  readonly breaches: { kind: Breach; detail: string }[] = [];
  /** The dates that were issued, and the codes of the errors that callers got. */
  readonly seen = new Set<string>();
  private readonly world: World;
  private readonly timezone: string;
  private readonly midnightMs: number;
  private readonly calendar: Intl.DateTimeFormat;
  private readonly issued = new Set<string>();
  private readonly servers = new Map<Host, Server>();
  private faulty = true;

  constructor(seed: number) {
    this.world = new World(seed);
    const [timeZone, midnight] = MIDNIGHTS[seed % MIDNIGHTS.length];
    this.timezone = timeZone;
    this.midnightMs = Date.parse(midnight);
    this.calendar = new Intl.DateTimeFormat('sv', { timeZone });
  }

  async run(): Promise<this> {
    const { world } = this;
    await world.clock.advance(this.midnightMs - FAULTY_MS / 2 - world.nowMs);
    const regions = [await this.found(0), await this.found(1)];
    world.mishapRate = world.dice.pick([0, 0.002, 0.01]);
    for (const server of this.servers.values()) void this.drawOn(server);
    while (world.nowMs < this.midnightMs + FAULTY_MS / 2) {
      await world.clock.advance(world.dice.between(0, 3_000));
      this.strike(world.dice.pick(regions));
    }
    await this.heal(regions);
    return this;
  }

  private async found(index: number): Promise<Region> {
    const { world } = this;
    const storeOf = (label: string) => new MemoryStore(`${label}-${index}`, () => world.nowMs + region.skewMs);
    const stores: Region['stores'] = [storeOf('first'), storeOf('witness')];
    const hosts = [-1_000, 1_000].map((skewMs, at) => ({ name: `host-${index}-${at}`, latencyMs: 3, skewMs }));
    const region = { index, stores, forgetful: world.dice.pick(stores), backups: [], skewMs: 0, hosts, highest: '' };
    await init(stores, { layout: { datacenterBits: 1 }, datacenter: index }, new Process('operator', hosts[0], world));
    const [{ allocators }] = hosts.map((host) => this.start(region, host));
    const created = Object.entries(KEYS).map(([name, key]) =>
      allocators.segments.admin.create({ name, timezone: this.timezone, ...key }),
    );
    await world.finish(Promise.all(created), 10_000);
    region.backups.push(region.forgetful.backUp());
    return region;
  }

  private start(region: Region, host: Host): Server {
    const process = new Process(host.name, host, this.world);
    const [first, witness] = region.stores.map((store) => process.connect(store));
    const fleet = join([first, witness], { layout: {} }, process);
    const keys = new Keys(fleet, first.counters, () => {});
    const segments = new Segments({ keys, clock: process, report: () => {} });
    void segments.start();
    void new Mender(fleet, keys, () => {}).run();
    const server = { region, process, allocators: new Allocators(segments, undefined) };
    this.servers.set(host, server);
    return server;
  }

  private strike(region: Region): void {
    const { world } = this;
    const { dice } = world;
    const host = dice.pick(region.hosts);
    const faults = [
      () => region.backups.push(region.forgetful.backUp()),
      () => region.forgetful.restore(dice.pick(region.backups)),
      () => world.outages.set(dice.pick(region.stores), world.nowMs + dice.pick([500, 6_000])),
      () => {
        if (region.skewMs === 0) host.skewMs = dice.pick([-MAX_SKEW_MS, MAX_SKEW_MS, -YEAR_MS, YEAR_MS]);
      },
      () => {
        // A server that starts while every clock is wrong has nothing to tell it so.
        if (region.skewMs !== 0 || Math.abs(host.skewMs) > MAX_SKEW_MS) return;
        this.servers.get(host).process.alive = false;
        void this.drawOn(this.start(region, host));
      },
      () => {
        const knowDate = ({ allocators }: Server) => allocators.issued.segment > 0;
        if (!region.hosts.every((each) => knowDate(this.servers.get(each)))) return;
        setEveryClock(region, YEAR_MS);
        world.clock.after(dice.between(1_000, 6_000), () => setEveryClock(region, 0));
      },
    ];
    dice.pick(faults)();
  }

  private async drawOn(server: Server): Promise<void> {
    const { dice } = this.world;
    const caller = async (key: string) => {
      while (this.faulty) {
        await this.draw(server, key, dice.pick(key === 'narrow' ? [1, 400] : [1, 1, 30, 1_200]));
        await sleep(server.process, dice.between(0, 1_500));
      }
    };
    await Promise.all(Object.keys(KEYS).map(caller));
  }

  private async draw({ region, allocators }: Server, key: string, count: number): Promise<boolean> {
    const [startedMs, highestBefore] = [this.world.nowMs, region.highest];
    let texts: string[];
    try {
      const ids =
        allocators.tryIssue('segment', key, count) ?? (await allocators.issue({ mode: 'segment', key, count }));
      texts = Array.from(idsOf(ids), (id) => allocators.formatOf('segment', key).textOf(id));
    } catch (error) {
      const { code, cause } = LeafmintError.from(error);
      if (code === 'INTERNAL') this.breach('internal error', String(cause));
      this.seen.add(code);
      return false;
    }
    const [earliest, latest] = [startedMs - MAX_SKEW_MS - 1, this.world.nowMs + MAX_SKEW_MS].map((timeMs) =>
      this.calendar.format(timeMs).replaceAll('-', ''),
    );
    for (const text of texts) {
      const [date, sequence] = text.split('-');
      if (this.issued.has(`${key} ${text}`)) this.breach('repeat', `${key} ${text}`);
      if (Math.floor(Number(sequence) / 1_000) % 2 !== region.index) this.breach('wrong region', `${key} ${text}`);
      if (date < earliest || date > latest) this.breach('wrong date', `${key} ${text} on ${earliest}`);
      if (key === 'strict' && text <= highestBefore) this.breach('out of order', `${text} after ${highestBefore}`);
      if (key === 'strict' && text > region.highest) region.highest = text;
      this.issued.add(`${key} ${text}`);
      this.seen.add(date);
    }
    return true;
  }

  /** With the faults over, every server has to give today's date again: no date may have been used up. */
  private async heal(regions: Region[]): Promise<void> {
    const { world } = this;
    this.faulty = false;
    world.mishapRate = 0;
    world.outages.clear();
    for (const region of regions) setEveryClock(region, 0);
    for (const { process } of this.servers.values()) process.thaw();
    await world.clock.advance(15_000);
    const draws = [...this.servers.values()].flatMap((server) =>
      ['daily', 'strict', 'scrambled'].map((key) => this.draw(server, key, 1)),
    );
    const ended = await world.finish(Promise.all(draws), 40_000);
    if (!ended || (await Promise.all(draws)).includes(false)) this.breach('no progress', 'a server gave no ID');
    for (const { message } of world.violations) this.breach('internal error', message);
  }

  private breach(kind: Breach, detail: string): void {
    this.breaches.push({ kind, detail });
  }
}

function setEveryClock(region: Region, skewMs: number): void {
  region.skewMs = skewMs;
  for (const host of region.hosts) host.skewMs = skewMs;
}
