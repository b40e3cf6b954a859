import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { fakeClock } from '../support/fake-clock.js';
import { tempDir } from '../support/temp.js';
import { type Scene, test } from './scene.js';

const ZONE = 'America/New_York';

/** A real server on the embedded store, whose wall clock the test sets. That clock is the store's too. */
async function serverAt(scene: Scene, time: string, dataDir = tempDir('data')) {
  const offsetTo = (timeMs: number) => {
    const seconds = Math.round((timeMs - Date.now()) / 1_000);
    return `${seconds < 0 ? '' : '+'}${seconds}`;
  };
  const clock = fakeClock(offsetTo(Date.parse(time)));
  const server = await scene.server([], { dataDir, env: clock.env });
  return Object.assign(server, {
    setClock: (to: string, skewMs = 0) => clock.set(offsetTo(Date.parse(to) + skewMs)),
    next: async (key = 'order') => (await fetch(`${server.httpUrl}/api/segment/get/${key}`)).text(),
  });
}

function dailyKey(scene: Scene, server, settings = {}) {
  return scene.createKey(server, { appkey: 'order', format: '{yyyy}{MM}{dd}-{seq:6}', timezone: ZONE, ...settings });
}

describe.concurrent('a daily key on a real clock', () => {
  test('is strict and has no gap while two servers 2 s apart cross into 29 February', async ({ scene }) => {
    const ahead = await serverAt(scene, '2032-02-28T23:00-05:00');
    const behind = await serverAt(scene, '2032-02-28T23:00-05:00', ahead.dataDir);
    await dailyKey(scene, ahead, { strict: true });
    const texts = [await ahead.next(), await behind.next()];
    ahead.setClock('2032-02-28T23:59:56-05:00');
    behind.setClock('2032-02-28T23:59:56-05:00', -2_000);
    await eventually(async () => {
      texts.push(await ahead.next(), await behind.next());
      return texts.at(-40)?.startsWith('20320229') ?? false;
    });
    const before = texts.filter((text) => text.startsWith('20320228')).length;
    const day = (date, length) => Array.from({ length }, (_, at) => `${date}-${String(at + 1).padStart(6, '0')}`);
    expect(texts).toEqual([...day('20320228', before), ...day('20320229', texts.length - before)]);
  });

  test.for([
    ['23', '2030-03-10T23:00-04:00', '2030-03-10T23:59:55-04:00', '20300310', '20300311'],
    ['25', '2030-11-03T23:00-05:00', '2030-11-03T23:59:55-05:00', '20301103', '20301104'],
  ])('ends a day of %s hours at midnight, when stock and leases are dropped', async (day, { scene }) => {
    const [, evening, lastSeconds, date, nextDate] = day;
    const server = await serverAt(scene, evening);
    await dailyKey(scene, server);
    await dailyKey(scene, server, { appkey: 'full', format: '{yyyy}{MM}{dd}-{seq:1}', step: 9 });
    for (let count = 1; count <= 9; count++) expect(await server.next('full')).toBe(`${date}-${count}`);
    expect(await server.next('full')).toMatch(/^OUT_OF_RANGE/);
    expect(await server.next()).toBe(`${date}-000001`);

    server.setClock(lastSeconds);
    const connection = scene.connect(server);
    const keepMs = async () =>
      Number((await connection.call(connection.ids, 'lease', { appkey: 'order', count: 1 })).keepMs);
    await eventually(async () => (await keepMs()) < 5_500 || (await server.next()).startsWith(nextDate));
    const source = scene.client([server]).segment('order');
    await source.nextString();
    expect(await eventually(async () => /^\d.*/.exec(await server.next('full'))[0])).toBe(`${nextDate}-1`);
    expect(await source.nextString()).toMatch(`${nextDate}-`);
    expect(await server.next()).toMatch(`${nextDate}-000`);
  });

  test('keeps its date when the clock steps back over midnight, and uses up none when it leaps a year', async ({
    scene,
  }) => {
    const server = await serverAt(scene, '2030-06-02T00:10-04:00');
    await dailyKey(scene, server, { strict: true });
    expect(await server.next()).toBe('20300602-000001');

    server.setClock('2031-06-02T00:10-04:00');
    await eventually(async () => {
      const text = await server.next();
      if (!text.startsWith('20300602')) expect(text).toMatch(/^FAILED_PRECONDITION: .* leapt to 2031-06-02/);
      return text.startsWith('FAILED');
    });
    server.setClock('2030-06-01T23:30-04:00');
    const resumed = await eventually(async () => /^\d.*/.exec(await server.next())[0]);
    expect(resumed).toMatch(/^20300602-/);
    await server.restart();
    expect(await server.next()).toBe(`20300602-${String(Number(resumed.slice(-6)) + 1).padStart(6, '0')}`);
  });
});
