import { sleep } from '../../core/clock.js';
import { greaterOf, lastOf, MAX_ID } from '../../core/ranges.js';
import { join } from '../../server/fleet/founding.js';
import { Keys } from '../../server/fleet/keys.js';
import { markOf } from '../../server/fleet/marks.js';
import { DEFAULT_SETTINGS, type KeyRecord } from '../../server/ids/segment/key.js';
import type { KeyAdmin } from '../../server/ids/segment/key-admin.js';
import { Permutation } from '../../server/ids/segment/permutation.js';
import type { Region } from '../../server/ids/segment/region.js';
import { checkBounds, checkNoGap, checkNoRepeat, checkOrder, Violation } from './checks.js';
import type { Estate } from './estate.js';
import { NO_WISHES } from './operator.js';
import type { Node, Servers } from './servers.js';
import type { Faults, World } from './world.js';

const SPAN = 10_000_000n;

/** One key of each kind: the calls for them, what operators do to them, and what must hold. */
export class KeyWork {
  /** As they were created. */
  private readonly keys: KeyRecord[];
  private readonly highestMax = new Map<string, bigint>();
  /** The highest floor that an operator was told is set. */
  private readonly floors = new Map<string, bigint>();

  constructor(
    private readonly world: World,
    private readonly estate: Estate,
    private readonly servers: Servers,
    private readonly quiet: boolean,
    region: Region | undefined,
  ) {
    this.keys = ['plain', 'strict', 'scrambled'].map((name) => this.newKey(name));
    // It is strict too, but a format has its own way to reserve, and so has a region.
    const formatted = { name: 'formatted', format: { template: 'No{seq:9}' }, region: region ?? 'whole' };
    this.keys.push({ ...this.newKey('strict'), ...formatted, assigned: 0n, floor: 0n, max: SPAN });
    for (const { name, max } of this.keys) this.highestMax.set(name, max);
  }

  private get counters() {
    return this.estate.stores[0].counters;
  }

  async create(): Promise<void> {
    const keys = new Keys(join(this.estate.stores, NO_WISHES, this.world.clock), this.counters, () => {});
    for (const key of this.keys) await keys.create(key);
  }

  traffic(node: Node): void {
    const { dice } = this.world;
    const key = dice.pick(['plain', 'plain', 'plain', 'strict', 'strict', 'strict', 'scrambled', 'formatted']);
    const count = dice.chance(key === 'scrambled' ? 0.01 : 0.05) ? 70 : dice.between(1, 4);
    const timeoutMs = !this.quiet && dice.chance(0.1) ? dice.pick([5, 100, 1_500]) : Infinity;
    void this.servers.draw(node, { mode: 'segment', key, count }, { lease: dice.chance(0.2), timeoutMs });
  }

  get faults(): Faults {
    return { ...this.changes, ...this.edits };
  }

  /** Undoes only what would rightly stop a key, by hand. A lost secret comes back from the operator's notes. */
  async heal(): Promise<void> {
    for (const { name, floor, kind } of this.keys) {
      this.highestMax.set(name, floor + SPAN);
      await this.counters.raise(name, 0n);
      this.counters.edit(name, { kind, disabled: false, max: floor + SPAN });
    }
  }

  /** Each store alone must by now know of every ID that went out, and of every change that was confirmed. */
  checkMended(): void {
    const { world, counters } = this;
    const [, witness] = this.estate.stores;
    for (const { name } of this.keys) {
      const row = counters.rows.get(name);
      const register = witness?.registers.entries.get(`keys/${name}`);
      const reached = [row?.assigned, ...(witness ? [register && markOf(register).value] : [])];
      const used = this.highestUsed(name);
      if (used > 0n && !reached.every((value) => value >= used))
        world.violate('not mended', `${name} used ${used}: ${reached}`);
      if (row?.floor < this.floors.get(name)) world.violate('lost setting', `the floor of ${name} is ${row.floor}`);
    }
  }

  /** Nodes that are done keep asking for the strict key, which is the hardest case for a slow node. */
  async demandProgress(): Promise<void> {
    const { servers } = this;
    const draw = (node: Node, key: string): Promise<boolean> => servers.draw(node, { mode: 'segment', key, count: 2 });
    let contested = true;
    const compete = async (node: Node): Promise<void> => {
      while (contested && (await draw(node, 'strict')));
    };
    await servers.demand('serve every key', 20_000, async (node) => {
      for (const key of ['plain', 'scrambled', 'formatted', 'strict', 'strict']) {
        while (!(await draw(node, key))) await sleep(node.process, 500);
      }
      void compete(node);
    });
    contested = false;
  }

  /** The draws from `healedAt` on came after every change had had time to arrive. */
  checks(healedAt: number): (() => void)[] {
    const { draws } = this.servers;
    const ofKey = ({ name, floor }: KeyRecord) => {
      const stored = this.counters.rows.get(name);
      return [
        () => checkNoRepeat(draws, name),
        () => checkBounds(draws, name, floor + 1n, this.highestMax.get(name)),
        () => checkBounds(draws.slice(healedAt), name, (name === 'scrambled' ? floor : stored.floor) + 1n, stored.max),
      ];
    };
    return [
      ...this.keys.flatMap(ofKey),
      ...['strict', 'formatted'].map((name) => () => checkOrder(draws, ({ key }) => key === name)),
      () => this.quiet && checkNoGap(draws, 'strict'),
      () => this.checkScrambled(),
    ];
  }

  /** Before a lone store forgets: returns the runbook's step that takes each key past its IDs again. */
  noteCounters(): () => void {
    const rows = new Map(this.counters.rows);
    return () => {
      for (const [name, row] of rows) this.counters.rows.set(name, row);
    };
  }

  /** A plain ID that passed for a scrambled one would unscramble to a value that the counter never reached. */
  private checkScrambled(): void {
    const { assigned } = this.counters.rows.get('scrambled');
    const used = this.highestUsed('scrambled');
    if (used > assigned) throw new Violation('not scrambled', `an ID stands for ${used}, past ${assigned}`);
  }

  /** The highest counter value behind an ID that went out. */
  private highestUsed(name: string): bigint {
    const lasts = this.servers.draws.flatMap(({ key, ranges }) => (key === name ? lastOf(ranges.at(-1)) : []));
    const { kind } = this.keys.find((key) => key.name === name);
    const permutation = kind.type === 'scrambled' && new Permutation(kind);
    return lasts.map((id) => (permutation ? permutation.backward(id) : id)).reduce(greaterOf, 0n);
  }

  private newKey(name: string): KeyRecord {
    const { dice } = this.world;
    const floor = dice.pick([0n, 2n ** 53n - 40n, MAX_ID - SPAN]);
    const secret = String(dice.between(0, 9)).repeat(64);
    const scramble = name === 'scrambled' ? { secret, first: floor + 1n, last: floor + SPAN } : undefined;
    const max = floor + (!scramble && dice.chance(0.2) ? 300n : SPAN);
    const step = dice.pick([1, 10, 100]);
    const maxStep = step * dice.pick([0, 3, 10]);
    const kind = { type: name, ...scramble };
    return { ...DEFAULT_SETTINGS, name, assigned: floor, floor, max, step, maxStep, kind, region: 'whole' };
  }

  /** Through a server. Such a call may be refused or lost like any other. */
  private get changes(): Faults {
    const { world, servers, highestMax, floors } = this;
    const { dice } = world;
    const change = (what: string, make: (admin: KeyAdmin, key: KeyRecord) => Promise<unknown>) =>
      servers.onAnyNode(({ process, allocators: { segments } }) => {
        const { name } = dice.pick(this.keys);
        if (!process.running) return;
        world.log(`an operator has ${process.name} change the ${what} of ${name}`);
        const changed = segments.admin.get(name).then((key) => make(segments.admin, key));
        changed.catch((error) => servers.note(`the change of ${name}`, error));
      });
    return {
      'advance a key': change('floor', async (admin, { name, assigned }) => {
        const to = assigned + BigInt(dice.between(-50, 50));
        await admin.advance(name, to, true);
        floors.set(name, greaterOf(to, floors.get(name) ?? 0n));
      }),
      'disable a key': change('state', (admin, { name, disabled }) =>
        admin.update(name, { disabled: !disabled && dice.chance(0.4) }),
      ),
      'change a step': change('step', (admin, { name }) =>
        admin.update(name, { step: dice.between(1, 30), maxStep: 30 }),
      ),
      'change a last ID': change('last ID', async (admin, { name, assigned }) => {
        const max = assigned + BigInt(dice.between(-20, 500));
        highestMax.set(name, greaterOf(max, highestMax.get(name)));
        await admin.update(name, { max });
      }),
      'create a key again': servers.onAnyNode(({ process, keys }) => {
        // It is made from its first ID, and a scrambled one with a new secret.
        const key = dice.pick(this.keys);
        const kind = key.name === 'scrambled' ? { ...key.kind, secret: 'f'.repeat(64) } : key.kind;
        if (!process.running || !this.estate.stores[1]) return;
        world.log(`an operator has ${process.name} create ${key.name} again`);
        keys.create({ ...key, kind }).catch((error) => servers.note(`the creation of ${key.name}`, error));
      }),
    };
  }

  /** By hand, in the first store. */
  private get edits(): Faults {
    const { world, estate } = this;
    const { dice } = world;
    const edit = (what: string, parts: Partial<KeyRecord>, name = dice.pick(this.keys).name): void => {
      world.log(`by hand, ${name} ${what}`);
      this.counters.edit(name, parts);
    };
    const forgetting = (forget: () => void) => () => estate.forgetful === 0 && estate.stores[1] && forget();
    return {
      'edit a step': () => edit('gets another step', { step: dice.between(1, 9), maxStep: 0 }),
      'lose a secret': () => edit('loses its settings', { kind: { type: 'plain' } }, 'scrambled'),
      'set a counter back': forgetting(() => {
        const { name, floor } = dice.pick(this.keys);
        const { counters } = this;
        edit('is set back', { assigned: dice.pick([-1n, 0n, floor, floor + 20n]) }, name);
        world.clock.after(dice.between(0, 3_000), () => void counters.raise(name, 0n));
      }),
      'delete a row': forgetting(() => {
        const { name } = dice.pick(this.keys);
        world.log(`by hand, ${name} is deleted`);
        this.counters.rows.delete(name);
      }),
    };
  }
}
