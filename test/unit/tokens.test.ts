import { expect, it } from 'vitest';
import { Access } from '../../server/service/access.js';
import { parseTokens } from '../../server/service/tokens.js';

const [ONE, TWO] = ['one-0123456789abcdef==', 'two-0123456789abcdef'];
const policyOf = (text: string) => ({
  tokens: parseTokens(text, 'client'),
  loopback: true,
  mutualTls: false,
  allowAnonymous: false,
});

function accessWith(text: string) {
  const clock = { nowMs: 0, monotonicMs: () => clock.nowMs };
  const access = new Access(policyOf(text), clock);
  const allowance = (key: string, token = ONE) => access.checkDraw(`Bearer ${token}`, 'segment', key);
  /** Leases as many as the quota lets it, up to `most`. */
  const lease = (key: string, most: number, token = ONE) => {
    const held = allowance(key, token).hold(1, most);
    allowance(key, token).settle(held, held);
    return held;
  };
  return { access, clock, allowance, lease };
}

it('names a token by its place unless its line gives a name, however that is typed', () => {
  const names = (text: string, kind: 'admin' | 'client') => parseTokens(text, kind).map(([, { name }]) => name);
  expect(names(`${ONE} order name; ${TWO} order, Name = 账单.eu # since May`, 'client')).toEqual([
    'client-1',
    '账单.eu',
  ]);
  expect(names(`${ONE}\r\n${TWO}\tname=ops@example.org\r\n`, 'admin')).toEqual(['admin-1', 'ops@example.org']);
  const [[, { scopes }]] = parseTokens(`${ONE} name=5/s a*=10_000 / Day @Snowflake=7/min b b`, 'client');
  expect(Object.fromEntries(scopes)).toEqual({
    name: { ids: 5, per: 'second' },
    'a*': { ids: 10_000, per: 'day' },
    '@snowflake': { ids: 7, per: 'minute' },
    b: undefined,
  });
});

it.each([
  [`${ONE} name=shop`, 'must be followed by what it may use'],
  [`name=shop ${ONE} order`, 'come first'],
  [`${ONE} order name=a name=b`, 'two names'],
  [`${ONE} order name=${'0123456789abcdef'.repeat(3)}`, 'has a name that is not'],
  [`${ONE} order name=${TWO}; ${TWO} order`, 'also given as a name'],
  [`${ONE} order=1,000/day`, 'no commas'],
  [`${ONE} order=5/month`, 'has a quota that is not'],
  [`${ONE} order=0/day`, 'has a quota that is not'],
  [`${ONE} @watch=5/day`, 'has a quota that is not'],
  [`${ONE} order=5/day order`, 'twice'],
  [`${ONE} name=a order=5/day; ${TWO} name=a order`, 'share their quotas'],
])('refuses %s, and quotes no secret', (text, cause) => {
  expect(() => new Access(policyOf(text))).toThrow(cause);
  expect(() => new Access(policyOf(text))).not.toThrow('0123456789');
});

it('gives a quota back evenly over its period, and saves up no more than one period', () => {
  const { clock, lease } = accessWith(`${ONE} order=600/minute`);
  expect(lease('order', 1_000)).toBe(600);
  expect(() => lease('order', 1)).toThrow('used up');
  clock.nowMs += 10_000;
  expect(lease('order', 1_000)).toBe(100);
  clock.nowMs += 86_400_000;
  expect(lease('order', 5_000)).toBe(600);
});

it('counts waiting calls against a quota, and gives back what they did not get', () => {
  const order = accessWith(`${ONE} order=100/day`).allowance('order');
  expect(order.hold(70, 70)).toBe(70);
  expect(order.covers(31)).toBe(false);
  order.settle(0, 70);
  expect(order.covers(100)).toBe(true);
});

it('lets the narrowest scope decide, and the keys of a prefix share its quota', () => {
  const { lease } = accessWith(`${ONE} *=10/day bill.*=50/day bill.free`);
  expect([lease('a', 7), lease('b', 7), lease('bill.eu', 99), lease('bill.free', 99)]).toEqual([7, 3, 50, 99]);
});

it('keeps use and quota through a rotation to another token of the same name', () => {
  const { access, lease } = accessWith(`${ONE} name=shop order=100/day`);
  lease('order', 60);
  access.adopt(policyOf(`${TWO} name=shop order=150/day`));
  expect(lease('order', 500, TWO)).toBe(90);
  expect(access.accounts.get('shop')?.byKey.get('order')).toEqual({ issued: 150 });
});

it('remembers no key that gave nothing, and only so many others', () => {
  const { access, allowance, lease } = accessWith(`${ONE} *`);
  allowance('made-up').settle(0, 1);
  for (let key = 0; key < 1_500; key++) lease(`key-${key}`, 1);
  const { byKey, issued } = access.accounts.get('client-1');
  expect([byKey.has('made-up'), byKey.size, issued]).toEqual([false, 1_000, 1_500]);
});
