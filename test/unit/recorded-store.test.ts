import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openRecorded } from '../../server/app/open-stores.js';
import { readStoreSettings } from '../../server/app/store-settings.js';
import { kindOf } from '../../server/stores/kinds.js';

/** The address by which a recorded store is opened. Opening connects to nothing. */
async function addressOf(place: string, flags: object) {
  const open = vi.spyOn(kindOf(place, 'the place'), 'open');
  onTestFinished(() => open.mockRestore());
  const store = await openRecorded(place, 'witness', readStoreSettings(flags));
  await store.close();
  expect(store.place).toBe(place);
  return JSON.stringify(open.mock.lastCall[0]);
}

const ZOOKEEPER = { zookeeper: '127.0.0.1:2,127.0.0.1:1/new', zookeeperAuth: 'ids:hunter2' };

describe('a store that the record names', () => {
  test.each([
    ['mysql://127.0.0.1:3306/old', { mysql: 'mysql://ids:hunter2@127.0.0.1/new' }],
    ['mysql://127.0.0.1:2/old', { mysql: 'mysql://ids@127.0.0.1:1/a', witness: 'mysql://ids:hunter2@127.0.0.1:2/b' }],
    ['zookeeper://127.0.0.1:1,127.0.0.1:2/old', ZOOKEEPER],
  ])('at %s is given the password that the flags have for its server', async (place, flags) => {
    expect(await addressOf(place, flags)).toContain('hunter2');
  });

  test.each([
    ['mysql://127.0.0.1:3307/ids', { mysql: 'mysql://ids:hunter2@127.0.0.1/ids' }],
    ['postgres://127.0.0.1:5432/ids?schema=old', { postgres: 'postgres://ids:hunter2@127.0.0.1/ids?schema=new' }],
    ['zookeeper://127.0.0.1:3/new', ZOOKEEPER],
  ])("at %s is not mistaken for the flags' own, nor given its password", async (place, flags) => {
    expect(await addressOf(place, flags)).not.toContain('hunter2');
  });
});
