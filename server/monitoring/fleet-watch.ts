import { randomUUID } from 'node:crypto';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import type { Fleet } from '../fleet/fleet.js';
import { type Listed, Roster } from '../fleet/roster.js';
import type { Description } from '../fleet/seats.js';
import type { FleetServers } from '../service/service.js';
import { VERSION } from '../version.js';
import { Elsewhere } from './elsewhere.js';
import type { FleetStatus, ServerState, ServerStatus } from './page/status.js';
import { fleetProblems, type Observed, serverProblems } from './problems.js';
import { StoreReading } from './store-reading.js';

/** Every server is scraped all the time, so a scrape reads the others' registers less often the more there are. */
const SCRAPER_PAUSE_PER_SERVER_MS = 600;
const MAX_PROBLEM_LENGTH = 500;

/** How others name and reach this server. */
export interface Identity extends Pick<Description, 'name' | 'address' | 'url'> {
  /** Turns the words of a `leafmint` command into a line that reaches this server. */
  command(words: string): string;
}

/** Describes this server to the fleet, and judges the fleet from what all servers say. */
export class FleetWatch implements FleetServers {
  identity: Identity = { name: '', address: '', url: '', command: (words) => `leafmint ${words}` };
  private readonly instance = randomUUID();
  private readonly roster: Roster;
  private readonly reading = new StoreReading(0, () => this.read());
  private joined = false;
  private left = false;

  constructor(
    private readonly observed: Observed,
    private readonly fleet: Fleet,
  ) {
    this.roster = new Roster(fleet);
  }

  /** As last read. */
  get status(): FleetStatus {
    const own = { ...this.describe(), writtenMs: performance.now(), silent: false, presence: 'present' as const };
    const others = this.others().sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    const known = {
      id: this.fleet.record?.id ?? '',
      awaitsUpgrade: this.awaitsUpgrade,
      servers: [own, ...others].map((server) => statusOf(server, server === own)),
      failure: this.roster.failure?.message ?? (this.reading.ageMs === undefined ? 'no answer yet' : undefined),
    };
    return { ...known, problems: fleetProblems(known, this.identity.command) };
  }

  /** Until the fleet has accepted this server, its stores may be anyone's, and nothing is written to them. */
  join(): void {
    this.joined = true;
    this.announce();
  }

  announce(): void {
    if (!this.joined || this.left) return;
    const news = [this.observed.service.phase, ...serverProblems(this.observed).map(({ id }) => id)];
    void this.roster.keep(this.describe(), news.join());
  }

  async freshen(by: 'person' | 'scraper'): Promise<void> {
    const ageMs = this.reading.ageMs ?? Infinity;
    if (by === 'person' || ageMs > this.others().length * SCRAPER_PAUSE_PER_SERVER_MS) await this.reading.freshen();
  }

  async list(): Promise<FleetStatus> {
    await this.reading.afresh();
    return this.status;
  }

  async forget(name: string): Promise<void> {
    await this.reading.afresh();
    const gone = this.others().filter((server) => server.name === name && server.presence === 'vanished');
    if (gone.length === 0) throw new LeafmintError('NOT_FOUND', `no server named ${quote(name)} has vanished`);
    for (const { instance } of gone) await this.roster.dismiss(instance);
    await this.read();
  }

  leave(): Promise<void> {
    this.left = true;
    return this.roster.leave(this.describe());
  }

  /** Servers of format 1 keep no register, so until then some may be running unseen. */
  private get awaitsUpgrade(): boolean {
    return this.fleet.record?.format1?.mixed ?? false;
  }

  private others(): Listed[] {
    return this.roster.servers.filter(({ instance }) => instance !== this.instance);
  }

  private async read(): Promise<number> {
    await this.roster.read();
    const others = this.others();
    this.observed.book?.adoptElsewhere(new Elsewhere(others, !this.awaitsUpgrade && !this.roster.failure));
    return others.length;
  }

  private describe(): Description {
    const { service, issued, book } = this.observed;
    const { name, address, url } = this.identity;
    return {
      ...{ instance: this.instance, name, address, url, version: VERSION, phase: service.phase },
      problems: serverProblems(this.observed).map(({ text }) => text.slice(0, MAX_PROBLEM_LENGTH)),
      uptimeMs: Math.round(performance.now()),
      perSecond: issued.segment.perSecond + issued.snowflake.perSecond,
      ...(book?.usage.describe() ?? { keys: [], moreKeys: false }),
    };
  }
}

function statusOf(server: Listed, current: boolean): ServerStatus {
  const { name, version, address, url, problems, uptimeMs, writtenMs, perSecond, presence } = server;
  return {
    ...{ name, version, address, url, current, state: stateOf(server) },
    problems: presence === 'present' ? problems : [],
    uptimeSeconds: uptimeMs / 1_000,
    silentSeconds: Math.max(0, performance.now() - writtenMs) / 1_000,
    rate: presence === 'present' ? perSecond : 0,
  };
}

function stateOf({ presence, phase, problems }: Listed): ServerState {
  if (presence !== 'present') return presence;
  if (phase === 'draining') return phase;
  if (problems.length > 0) return 'unwell';
  return phase === 'starting' ? phase : 'well';
}
