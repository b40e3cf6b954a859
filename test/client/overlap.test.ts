import { expect, test } from 'vitest';
import { clientOf, countingFrom, createKey, serverForTest } from './fixtures.js';

const KEY_SIZE = 50_000;

test('overlapping calls, some of which give up, share out every ID of a key exactly once', async () => {
  const server = await serverForTest();
  await createKey(server, { appkey: 'order', maxIndex: KEY_SIZE });
  const source = clientOf([server]).segment('order');
  const draws = [
    async () => [await source.next()],
    async () => [source.tryNext() ?? BigInt(await source.nextNumber())],
    (turn: number) => source.take(1 + (turn % 7)),
    (turn: number) => source.take(1 + ((turn * 37) % 500)),
    () => source.take(300, { timeoutMs: 0 }),
    () => source.take(2_000, { signal: AbortSignal.timeout(1) }),
  ];

  const ids: bigint[] = [];
  async function drawUntilEmpty(firstTurn: number): Promise<void> {
    for (let turn = firstTurn; ; turn++) {
      const kind = turn % draws.length;
      try {
        ids.push(...(await draws[kind](turn)));
      } catch (error) {
        expect(error.code).toMatch(/OUT_OF_RANGE|DEADLINE_EXCEEDED|CANCELLED/);
        if (kind === 0 && error.code === 'OUT_OF_RANGE') return;
      }
    }
  }
  await Promise.all(Array.from({ length: 20 }, (_, caller) => drawUntilEmpty(caller)));

  expect([...BigInt64Array.from(ids).sort()]).toEqual(countingFrom(1n, KEY_SIZE));
});
