import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempDir } from '../support/temp.js';
import { audit } from './audit.js';
import { countIds, findDisorder, findRepeats } from './checks.js';
import { Journal, readRuns } from './journal.js';
import { isFlat, thirdsOf } from './memory.js';

const HIGH = 2n ** 62n;
const series = { name: 'order', key: { start: String(HIGH) }, batch: 1 };

/** Each list of offsets is one call, by a client of its own. */
function journalsOf(...calls) {
  const directory = tempDir('journals');
  calls.forEach((offsets, client) => {
    const ids = BigInt64Array.from(offsets, (offset) => HIGH + BigInt(offset));
    new Journal(directory, series.name, `client-${client}`).record(ids, 0n, 1n);
  });
  return directory;
}

async function problemsOf(calls, evidence = {}) {
  const operator = { counterOf: async () => HIGH + 9n };
  const drawn = { order: calls.flat().length };
  const directory = journalsOf(...calls);
  return (await audit(series, { directory, operator, drawn, durationMs: 1_000, ...evidence })).problems;
}

test('IDs that touch but do not overlap pass, even where numbers would round', async () => {
  expect(await problemsOf([[0, 1, 2], [3], [9, 4, 5]])).toEqual([]);
});

test('a repeat planted inside the run of another client is caught', async () => {
  expect(await problemsOf([[0, 1, 2, 3, 4], [3]])).toEqual([`order: ${HIGH + 3n} to ${HIGH + 3n} came more than once`]);
});

test('a repeat planted inside one reply is caught, though its ends look like a range', async () => {
  expect(await problemsOf([[0, 1, 1, 3]])).toEqual([expect.stringContaining('more than once')]);
});

test('the journals lose no ID, and the checker agrees with a set', () => {
  const calls = fc.array(fc.array(fc.nat(30), { maxLength: 6 }), { maxLength: 4 });
  const agrees = (offsets) => {
    const runs = readRuns(journalsOf(...offsets), series.name);
    expect(countIds(runs)).toBe(offsets.flat().length);
    expect(findRepeats(runs).length === 0).toBe(new Set(offsets.flat()).size === offsets.flat().length);
  };
  fc.assert(fc.property(calls, agrees), { seed: 1 });
});

test('an ID below the start of its key, or above all that the counter reserved, is caught', async () => {
  expect(await problemsOf([[-1], [9, 10]])).toEqual(Array(2).fill(expect.stringContaining('is not within')));
});

test('a Snowflake ID from next year is caught', async () => {
  const directory = tempDir('journals');
  const idAt = (timeMs) => BigInt(timeMs - 1288834974657) << 22n;
  const [today, nextYear] = [idAt(Date.now()), idAt(Date.now() + 365 * 86_400_000)];
  const nowNs = process.hrtime.bigint();
  new Journal(directory, 'snowflake', 'client').record(BigInt64Array.of(today, nextYear), nowNs, nowNs);
  const { problems } = await audit(
    { name: 'snowflake', batch: 1 },
    { directory, drawn: { snowflake: 2 }, durationMs: 1 },
  );
  expect(problems).toEqual([expect.stringContaining(`${nextYear} is not within`)]);
});

test('too little traffic fails', async () => {
  expect(await problemsOf([[0, 1]], { durationMs: 60_000 })).toEqual([expect.stringContaining('too few')]);
});

test('a record that is missing or torn fails', async () => {
  expect(await problemsOf([[0, 1]], { drawn: { order: 3 } })).toEqual([expect.stringContaining('journals hold 2')]);
  const directory = journalsOf([0]);
  appendFileSync(join(directory, 'order.client-0.ids'), 'torn');
  expect(() => readRuns(directory, 'order')).toThrow('middle of a record');
});

test('strict IDs may fall between calls that overlap, but not between calls that follow each other', () => {
  const call = (id, calledNs, returnedNs) => ({ first: id, last: id, calledNs, returnedNs });
  expect(findDisorder([call(7n, 0n, 10n), call(6n, 9n, 20n), call(8n, 21n, 22n)])).toEqual([]);
  expect(findDisorder([call(7n, 0n, 10n), call(6n, 11n, 20n)])).toEqual(['6 was asked for after 7 had been returned']);
});

test('memory that levels off is flat, and a leak of 3 MB a minute is not', () => {
  const isFlatOverTenMinutes = (rssMbAt) =>
    isFlat(thirdsOf(Array.from({ length: 600 }, (_, s) => rssMbAt(s))), 600_000);
  expect(isFlatOverTenMinutes((second) => Math.min(80 + second, 130) + (second % 7))).toBe(true);
  expect(isFlatOverTenMinutes((second) => 130 + second / 20)).toBe(false);
});
