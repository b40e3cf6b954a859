import { describe, expect, test } from 'vitest';
import { Connection } from '../../client/index.js';
import { ALPHABET_NAMES } from '../../server/ids/format/alphabets.js';
import { clientOf, serverForTest } from '../client/fixtures.js';
import { runCli } from '../support/leafmint.js';

const DISCORD_ID = '175928847299117063';
const DISCORD = { time: '2016-04-30T11:18:25.796Z', sequence: 7 };

async function json(line: string, env = {}) {
  const { stdout, stderr } = await runCli([...line.split(' '), '--json'], { env });
  return stdout ? JSON.parse(stdout) : stderr;
}

describe('with no server', () => {
  test.each([
    [`${DISCORD_ID} --layout default --epoch 2015-01-01`, {}, DISCORD],
    [`${DISCORD_ID} --layout default`, { LEAFMINT_EPOCH: '2015-01-01' }, DISCORD],
    [
      `${DISCORD_ID} --epoch 1420070400000 --bits 42,10,12 --datacenter-bits 5`,
      {},
      { ...DISCORD, datacenter: 1, worker: 0 },
    ],
    [
      `${(100n << 35n) + (4_000_000n << 13n) + 5n} --epoch 2016-05-20 --bits 28,22,13 --time-unit 1s`,
      {},
      { time: '2016-05-20T00:01:40.000Z', worker: 4_000_000, sequence: 5 },
    ],
    [`${2n ** 64n - 1n} --epoch 0 --bits 48,0,16`, {}, { timeMs: 2 ** 48 - 1, sequence: 65_535 }],
  ])('decode %s %o reads an ID of another system', async (line, env, fields) => {
    expect(await json(`decode ${line}`, env)).toMatchObject(fields);
  });

  test('bounds of spans that meet leave no ID out, and hold the IDs of their time', async () => {
    const [april, may] = await Promise.all([
      json('bounds --from 2016-04-01 --to 2016-05-01 --epoch 2015-01-01'),
      json('bounds --from 2016-05-01T08:00+08:00 --to 2016-06-01 --epoch 2015-01-01'),
    ]);
    expect(BigInt(may.first)).toBe(BigInt(Date.UTC(2016, 4) - Date.UTC(2015, 0)) << 22n);
    expect(BigInt(april.last) + 1n).toBe(BigInt(may.first));
    expect(BigInt(april.first) < BigInt(DISCORD_ID) && BigInt(DISCORD_ID) < BigInt(april.last)).toBe(true);
  });

  test.each([
    ['--from 2027-02-01 --to 2027-01-01', 'later than --from'],
    ['--from 2027-02-30 --to 2027-04-01', 'must be like'],
    ['--from 2027-01-01T09:00 --to 2027-04-01', 'must be like'],
    ['--from 2001-01-01 --to 2002-01-01', 'only from 2010-11-04'],
  ])('bounds %s is refused', async (flags, reason) => {
    expect(await json(`bounds ${flags} --layout default`)).toContain(reason);
  });
});

test("Snowflake IDs come in each alphabet over every interface, and lie within their time's bounds", async () => {
  const server = await serverForTest({ args: ['--epoch', '2020-01-01'] });
  const client = clientOf([server]);
  const grpc = new Connection(server.address);
  const [from, to] = [-60_000, 600_000].map((laterMs) => new Date(Date.now() + laterMs));
  const span = `--from ${from.toISOString()} --to ${to.toISOString()} --addr ${server.address}`;
  const bounds = await client.bounds(from, to);
  const id = await client.snowflake().next();
  expect(bounds.first <= id && id <= bounds.last).toBe(true);

  for (const alphabet of ALPHABET_NAMES) {
    const get = async (path: string) => (await fetch(`${server.httpUrl}${path}alphabet=${alphabet}`)).text();
    const texts = [
      await get('/api/snowflake/get/any?'),
      ...(await grpc.call(grpc.ids, 'nextTexts', { mode: 'MODE_SNOWFLAKE', alphabet })).texts,
      await client.snowflake({ alphabet }).nextString(),
    ];
    const { timeMs } = JSON.parse(await get(`/decodeSnowflakeId?snowflakeId=${texts[2]}&`));
    expect(timeMs >= from.getTime() && timeMs < to.getTime()).toBe(true);
    expect(texts.map(({ length }) => length)).toEqual(texts.map(() => (alphabet === 'base32' ? 13 : 11)));
    expect(texts).toEqual(texts.toSorted());
  }
  grpc.close();

  const [[text], { first, last }] = await Promise.all([
    json(`next --snowflake --alphabet BASE32 --addr ${server.address}`),
    json(`bounds ${span} --alphabet base32`),
  ]);
  expect(first < text && text < last).toBe(true);
  const { timeMs } = await json(`decode ${text.toLowerCase()} --alphabet base32 --addr ${server.address}`);
  expect(timeMs >= from.getTime() && timeMs < to.getTime()).toBe(true);
  expect((await fetch(`${server.httpUrl}/api/snowflake/get/any?alphabet=base64`)).status).toBe(400);
});
