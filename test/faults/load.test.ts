import { expect, test } from 'vitest';
import { repeatsAmong, single } from './load.js';

test('the check behind every fault test counts each ID that comes again', () => {
  const ten = { start: 2n ** 62n, count: 10 };
  expect(repeatsAmong([{ start: ten.start + 10n, count: 5 }, ten])).toBe(0);
  expect(repeatsAmong([{ start: ten.start + 9n, count: 5 }, ten])).toBe(1);
  expect(repeatsAmong([ten, single(ten.start + 3n), ten])).toBe(11);
});
