import { expect, test } from 'vitest';
import { init } from '../../server/fleet/founding.js';
import { readFolder } from '../../server/fleet/registers.js';
import { Roster } from '../../server/fleet/roster.js';
import { MAX_SEATS, REMEMBER_MS } from '../../server/fleet/seats.js';
import { ManualClock } from '../client/manual-clock.js';
import { MemoryStore } from '../simulation/memory-stores.js';

/** Two stores whose clocks disagree with each other, and with the servers'. */
async function newFleet() {
  const clock = new ManualClock();
  clock.wallMs = () => Date.UTC(2026, 0) + clock.monotonicMs();
  let draws = 0;
  clock.random = () => (++draws * 0.618) % 1;
  const stores = [-3e6, 7e6].map((aheadMs, at) => new MemoryStore(`store ${at}`, () => clock.wallMs() + aheadMs));
  const record = await init(stores, { layout: {} }, clock);
  const running = new Set<{ keep(): Promise<void> }>();
  const writes = { count: 0 };
  let instances = 0;

  function start(name: string) {
    const cutOff = new Set<number>();
    const reach = (store: MemoryStore, at: number) => {
      const call =
        (method: string) =>
        async (...args: unknown[]) => {
          if (cutOff.has(at)) throw new Error('cut off');
          if (method === 'swap' && at === 0) writes.count++;
          return store.registers[method](...args);
        };
      return { now: () => store.now(), registers: { read: call('read'), list: call('list'), swap: call('swap') } };
    };
    const roster = new Roster({ stores: stores.map(reach), clock, record });
    const startedMs = clock.monotonicMs();
    const fixed = { instance: `${++instances}`, name, version: '1', address: name, url: '', phase: 'serving' };
    const describe = () => ({
      ...{ ...fixed, problems: [], perSecond: 0, keys: [], moreKeys: false },
      uptimeMs: clock.monotonicMs() - startedMs,
    });
    const server = {
      cutOff,
      keep: () => roster.keep(describe(), ''),
      crash: () => running.delete(server),
      stop: () => running.delete(server) && roster.leave(describe()),
      async sees() {
        await roster.read();
        return roster.servers.map(({ name, presence }) => `${name} ${presence}`).sort();
      },
    };
    running.add(server);
    return server;
  }

  async function pass(seconds: number) {
    for (let second = 0; second < seconds; second++) {
      await Promise.all([...running].map((server) => server.keep()));
      await clock.advance(1_000);
    }
  }
  const seats = async () => (await readFolder(stores[0].registers, 'servers')).size;
  return { clock, stores, start, pass, seats, writes };
}

test('a crashed server has vanished until it is forgotten, and one that stopped cleanly never has', async () => {
  const { clock, start, pass } = await newFleet();
  const [a, b, c] = ['a', 'b', 'c'].map(start);
  await pass(10);
  b.crash();
  await c.stop();
  await pass(20);
  expect(await a.sees()).toEqual(['a present', 'b vanished']);
  await clock.advance(REMEMBER_MS);
  await pass(1);
  expect(await a.sees()).toEqual(['a present']);
});

test('a server that starts again under its name replaces the one that crashed', async () => {
  const { start, pass } = await newFleet();
  const [a, b] = ['a', 'b'].map(start);
  await pass(3);
  b.crash();
  start('b');
  await pass(1);
  expect(await a.sees()).toEqual(['a present', 'b present']);
  await pass(30);
  expect(await a.sees()).toEqual(['a present', 'b present']);
});

test.each([0, 1])('a server cut off from store %i is seen through the other, and so is its stop', async (store) => {
  const { start, pass } = await newFleet();
  const [a, b] = ['a', 'b'].map(start);
  await pass(3);
  b.cutOff.add(store);
  await pass(120);
  expect(await a.sees()).toEqual(['a present', 'b present']);
  await b.stop();
  start('c');
  await pass(30);
  expect(await a.sees()).toEqual(['a present', 'c present']);
});

test('a server that has lost the stores itself does not call the others vanished', async () => {
  const { start, pass } = await newFleet();
  const [a, b] = ['a', 'b'].map(start);
  await pass(3);
  await a.sees();
  for (const { cutOff } of [a, b]) cutOff.add(0).add(1);
  await pass(60);
  expect(await a.sees()).toEqual(['a unknown', 'b unknown']);
  a.cutOff.clear();
  await pass(1);
  expect(await a.sees()).toEqual(['a present', 'b unknown']);
});

test('pods that keep changing their names use the same few seats', async () => {
  const { start, pass, seats } = await newFleet();
  let old = start('pod-0');
  for (let number = 1; number <= 200; number++) {
    const next = start(`pod-${number}`);
    await pass(1);
    await old.stop();
    old = next;
  }
  expect(await seats()).toBeLessThan(5);
});

test('once crashed pods fill every seat, a new one takes the seat of one of them', async () => {
  const { stores, start, pass, seats } = await newFleet();
  const first = start('crashed');
  await pass(1);
  first.crash();
  for (const { registers } of stores) {
    const { value } = registers.entries.get('servers/0');
    for (let seat = 1; seat < MAX_SEATS; seat++) registers.put(`servers/${seat}`, value);
  }
  await pass(30);
  const last = start('last');
  await pass(1);
  expect(await last.sees()).toContain('last present');
  expect(await seats()).toBe(MAX_SEATS);
});

test('100 servers that start together all find seats, and write to a store about three times a second', async () => {
  const { start, pass, seats, writes } = await newFleet();
  const [first] = Array.from({ length: 100 }, (_, number) => start(`pod-${number}`));
  await pass(90);
  writes.count = 0;
  await pass(120);
  expect(writes.count / 120).toBeLessThan(3.5);
  expect((await first.sees()).filter((line) => line.endsWith('present'))).toHaveLength(100);
  expect(await seats()).toBe(100);
});

test('nothing is written to a store that was wiped, and a damaged seat is used again', async () => {
  const { stores, start, pass, seats } = await newFleet();
  const a = start('a');
  await pass(1);
  stores[1].wipe();
  stores[0].registers.put('servers/0', '{');
  await pass(10);
  expect(stores[1].registers.entries.size).toBe(0);
  expect(await a.sees()).toEqual(['a present']);
  expect(await seats()).toBe(1);
});
