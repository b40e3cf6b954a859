import { expect, test, vi } from 'vitest';
import { Origins } from '../../client/origins.js';

const EAST = { storeId: 'east', layout: 'classic', datacenter: 1, keyDefinition: '', region: 0 };

test('datacenters may each have their own store', () => {
  const onConflict = vi.fn();
  const origins = new Origins('snowflake IDs', onConflict);
  origins.check('a:1', EAST);
  origins.check('b:1', { ...EAST, storeId: 'west', datacenter: 2 });
  origins.check('c:1', EAST);
  expect(onConflict).not.toHaveBeenCalled();
});

test.each([
  ['stores', { ...EAST, storeId: 'west' }],
  ['Snowflake layouts', { ...EAST, layout: 'long', datacenter: 2 }],
])('different %s are a conflict, after which even the first server is refused', (what, other) => {
  const onConflict = vi.fn();
  const origins = new Origins('snowflake IDs', onConflict);
  origins.check('a:1', EAST);
  expect(() => origins.check('b:1', other)).toThrow(`a:1 and b:1 use different ${what}`);
  expect(() => origins.check('a:1', EAST)).toThrow(`a:1 and b:1 use different ${what}`);
  expect(onConflict).toHaveBeenCalledOnce();
});
