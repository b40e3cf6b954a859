import { expect, test, vi } from 'vitest';
import { KeyFollower } from '../../server/ids/segment/key-follower.js';

/** A follower of `count` keys that have settled, and a poll that gives the numbers of the keys that it read. */
async function following(count: number) {
  const store = { token: 'first', changeToken: async () => store.token };
  const follower = new KeyFollower(store);
  const read: number[] = [];
  const keys = Array.from({ length: count }, (_, n) => ({ issued: 0, refresh: async () => void read.push(n) }));
  for (const key of keys) follower.add(key);
  const poll = () => follower.poll().then(() => read.splice(0));
  await poll();
  return { store, keys, poll };
}

test('idle keys cost a poll the same however many there are, and each has its turn', async () => {
  const [few, many] = [await following(2_000), await following(20_000)];
  expect((await many.poll()).length).toBe((await few.poll()).length);
  const turns = [await few.poll(), await few.poll(), await few.poll(), await few.poll()];
  expect(new Set(turns.flat()).size).toBe(2_000);
});

test('a key that has issued an ID is read at the next poll, even after one that failed', async () => {
  const { keys, poll } = await following(20_000);
  keys[15_000].issued++;
  vi.spyOn(keys[15_000], 'refresh').mockRejectedValueOnce(new Error('the store is away'));
  await expect(poll()).rejects.toThrow('away');
  expect(await poll()).toContain(15_000);
  expect(await poll()).not.toContain(15_000);
});

test('more keys in use than one poll reads take turns', async () => {
  const { keys, poll } = await following(10_000);
  const polls = [];
  for (let round = 0; round < 2; round++) {
    for (const key of keys) key.issued++;
    polls.push(await poll());
  }
  expect(polls[0].length).toBeLessThan(6_000);
  expect(new Set(polls.flat()).size).toBe(10_000);
});

test('a new token has every key read', async () => {
  const { store, poll } = await following(10_000);
  store.token = 'second';
  expect(await poll()).toHaveLength(10_000);
});
