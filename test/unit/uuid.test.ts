import { networkInterfaces } from 'node:os';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { MAX_UUIDS } from '../../core/requests.js';
import { holdClockSequence } from '../../server/ids/uuid/clock-sequence.js';
import { decodeUuid } from '../../server/ids/uuid/decode.js';
import { nextUuids, type UuidRequest } from '../../server/ids/uuid/generate.js';
import { macAddress } from '../../server/ids/uuid/mac.js';
import { RandomBasedUuids } from '../../server/ids/uuid/random-based.js';
import { TimeBasedUuids } from '../../server/ids/uuid/time-based.js';

vi.mock('node:os', () => ({ networkInterfaces: vi.fn() }));

const RFC_TIME = '2022-02-22T19:22:22.000Z';
const RFC_V1 = 'c232ab00-9414-11ec-b3c8-9f6bdeced846';
const RFC_V6 = '1ec9414c-232a-6b00-b3c8-9f6bdeced846';

function uuids(fields: Partial<UuidRequest>) {
  return nextUuids({
    version: 4,
    count: 0,
    namespace: '',
    name: '',
    realMac: false,
    domain: '',
    localId: 0,
    ...fields,
  });
}

function setClock(time: string | number) {
  vi.useFakeTimers({ toFake: ['Date'] }).setSystemTime(time);
}

function setInterfaces(...macs: string[]) {
  const loopback = [{ internal: true, mac: '02:00:00:00:00:01' }];
  const others = macs.map((mac, index) => [`eth${index}`, [{ internal: false, mac }]]);
  vi.mocked(networkInterfaces).mockReturnValue({ lo: loopback, ...Object.fromEntries(others) });
}

afterEach(() => void vi.useRealTimers());

describe("RFC 9562's vectors", () => {
  test('versions 1 and 6 are made from its time, clock sequence and node', () => {
    setClock(RFC_TIME);
    const source = () => new TimeBasedUuids(Buffer.from('9f6bdeced846', 'hex'), 0x33c8);
    expect([source().v1(), source().v6()]).toEqual([RFC_V1, RFC_V6]);
  });

  test.each(['dns', ' DNS ', '{6BA7B810-9DAD-11D1-80B4-00C04FD430C8}'])(
    'versions 3 and 5 are made from its name in the namespace %j',
    async (namespace) => {
      const name = 'www.example.com';
      expect(await uuids({ version: 3, namespace, name })).toEqual(['5df41881-3aed-3515-88a7-2f4a814cf09e']);
      expect(await uuids({ version: 5, namespace, name })).toEqual(['2ed6657d-e927-568b-95e1-2665a8aea6a2']);
    },
  );

  test('each decodes to its fields', () => {
    const variant = 'RFC 9562';
    const time = { time: RFC_TIME, timeMs: Date.parse(RFC_TIME) };
    const origin = { clockSequence: 0x33c8, node: '9f:6b:de:ce:d8:46', randomNode: true };
    expect(decodeUuid(RFC_V1)).toEqual({ variant, version: 1, ...time, ...origin });
    expect(decodeUuid(RFC_V6)).toEqual({ variant, version: 6, ...time, ...origin });
    expect(decodeUuid('017F22E2-79B0-7CC3-98C4-DC0C0C07398F')).toEqual({ variant, version: 7, ...time });
    expect(decodeUuid('919108f7-52d1-4320-9bac-f847db4148a8')).toEqual({ variant, version: 4 });
    expect(decodeUuid('00000000-0000-0000-0000-000000000000')).toEqual({ variant: 'nil' });
    expect(decodeUuid('FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF')).toEqual({ variant: 'max' });
  });
});

// The expected values are those of Python's uuid.uuid5.
test.each([
  ['url', 'https://example.com/订单', '2dd980f7-a7c4-5d27-b0a3-aa9c7d0e561a'],
  ['oid', '1.3.6.1', '1447fa61-5277-5fef-a9b3-fbc6e44f4af3'],
  ['x500', 'CN=a', 'c4756781-662d-5713-b245-06d2e6262fc5'],
  ['11111111-1111-1111-1111-111111111111', '', '54f8a180-f4b7-5382-8520-00a5197e56be'],
])('a name in the namespace %s hashes as it does elsewhere', async (namespace, name, expected) => {
  expect(await uuids({ version: 5, namespace, name })).toEqual([expected]);
});

test.each([1, 2, 4, 6, 7])('version %i does not repeat while the clock stands still or steps back', async (version) => {
  const request = { version, count: MAX_UUIDS, domain: version === 2 ? 'person' : '' };
  const startMs = Date.now();
  const all: string[] = [];
  for (const offsetMs of [0, 0, -3_600_000, 1]) {
    setClock(startMs + offsetMs);
    all.push(...(await uuids(request)));
  }
  expect(new Set(all).size).toBe(4 * MAX_UUIDS);
  expect(new Set(all.map((uuid) => uuid[14]))).toEqual(new Set([String(version)]));
  if (version >= 6) expect(all.join()).toBe(all.toSorted().join());
});

test('version 2 holds its domain, its local ID and the time to seven minutes', async () => {
  const [uuid] = await uuids({ version: 2, domain: ' Group', localId: 2 ** 32 - 1 });
  const decoded = decodeUuid(uuid);
  expect(uuid).toMatch(/^ffffffff-\w{4}-2\w{3}-[89ab]\w01-/);
  expect(decoded).toMatchObject({ version: 2, domain: 'group', localId: 2 ** 32 - 1, randomNode: true });
  expect(Math.abs(Date.now() - Number(decoded.timeMs))).toBeLessThan(8 * 60_000);
});

test('the node is random and marked so, unless the real MAC address is asked for', async () => {
  setInterfaces();
  await expect(uuids({ version: 1, realMac: true })).rejects.toMatchObject({ code: 'FAILED_PRECONDITION' });
  setInterfaces('00:00:00:00:00:00', '3c:22:fb:01:02:03');
  expect([...macAddress()]).toEqual([0x3c, 0x22, 0xfb, 1, 2, 3]);
  for (const version of [1, 6]) {
    expect(decodeUuid((await uuids({ version }))[0]).randomNode).toBe(true);
    const [real] = await uuids({ version, realMac: true });
    expect(decodeUuid(real)).toMatchObject({ node: '3c:22:fb:01:02:03', randomNode: false });
  }
});

test('holders on one host never share a clock sequence', async () => {
  // By chance alone, 600 draws from 16,384 would hold about 11 pairs.
  const sequences = await Promise.all(Array.from({ length: 600 }, holdClockSequence));
  expect(new Set(sequences).size).toBe(600);
});

test('a small request is answered while a large one is under way', async () => {
  const finished: string[] = [];
  const large = uuids({ version: 7, count: MAX_UUIDS }).then(() => finished.push('large'));
  setImmediate(() => uuids({}).then(() => finished.push('small')));
  await large;
  expect(finished).toEqual(['small', 'large']);
});

test.each<[Partial<UuidRequest>, RegExp]>([
  [{ version: 0 }, /from 1 to 7/],
  [{ version: 8 }, /from 1 to 7/],
  [{ count: -1 }, /count/],
  [{ count: MAX_UUIDS + 1 }, /count/],
  [{ version: 5, namespace: 'dns', name: 'a', count: 2 }, /count must be 1/],
  [{ version: 5, name: 'a' }, /needs a namespace/],
  [{ version: 3, namespace: 'dns', name: 'é'.repeat(40_000) }, /at most 65536 bytes/],
  [{ version: 4, name: 'a' }, /3 and 5 only/],
  [{ version: 7, realMac: true }, /1 and 6 only/],
  [{ version: 1, localId: 5 }, /version 2 only/],
  [{ version: 2 }, /needs a domain/],
  [{ version: 2, domain: 'org', localId: 2 ** 32 }, /local ID/],
  [{ version: 2, domain: 'org', realMac: true }, /would repeat/],
])('bad request %# is refused, with the reason', async (request, reason) => {
  await expect(uuids(request)).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringMatching(reason),
  });
});

test('a UUID is read in each of its usual spellings, and other text is refused', () => {
  for (const text of [` ${RFC_V1}\r\n`, `{${RFC_V1}}`, `URN:UUID:${RFC_V1}`, RFC_V1.replaceAll('-', '')]) {
    expect(decodeUuid(text)).toEqual(decodeUuid(RFC_V1));
  }
  expect(decodeUuid('00000000-0000-0000-c000-000000000046')).toEqual({ variant: 'Microsoft' });
  expect(() => decodeUuid(RFC_V1.slice(1))).toThrow('is not a UUID');
});

test.each([4, 7])(
  'version %i is well formed, and each of its last 48 bits is set about half the time',
  async (version) => {
    const batch = await uuids({ version, count: 2_000 });
    const form = new RegExp(`^[\\da-f]{8}-[\\da-f]{4}-${version}[\\da-f]{3}-[89ab][\\da-f]{3}-[\\da-f]{12}$`);
    expect(batch.filter((uuid) => !form.test(uuid))).toEqual([]);
    for (let bit = 0n; bit < 48n; bit++) {
      const set = batch.filter((uuid) => (BigInt(`0x${uuid.slice(24)}`) >> bit) & 1n).length;
      expect(Math.abs(set - 1_000)).toBeLessThan(200);
    }
  },
);

test('version 7 holds the time at which it was made', () => {
  setClock(RFC_TIME);
  expect(decodeUuid(new RandomBasedUuids().v7(1).toString()).time).toBe(RFC_TIME);
});
