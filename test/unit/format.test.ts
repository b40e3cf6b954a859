import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_ID } from '../../core/ranges.js';
import { ALPHABET_NAMES, idIn } from '../../server/ids/format/alphabets.js';
import { Format } from '../../server/ids/format/format.js';
import { parseText } from '../../server/ids/format/parse.js';
import { Periods } from '../../server/ids/format/periods.js';
import { type FormatRequest, specFor } from '../../server/ids/format/spec.js';

const SEEDED = { seed: 14, numRuns: 300 };
const NOW_MS = Date.UTC(2027, 0, 4);
const HOUR_MS = 3_600_000;
const ORDER = 'ORD{yyyy}{MM}{dd}-{seq:6}';

const formatOf = (format: string, rest: FormatRequest = {}) => Format.of(specFor({ format, ...rest }, NOW_MS));

const TEMPLATES = [
  ORDER,
  '订单{yy}{MM}-{base32:5}号',
  '{yyyy}/{seq:4}{luhn}',
  'cus_{base62:10}',
  '🎟{base58:7}',
  '62{seq:18}{luhn}',
  '{seq:1}',
];
/** A format, and two numbers that have a text in it. */
const numbered = fc.constantFrom(...TEMPLATES.map((template) => formatOf(template))).chain((format) => {
  const id = fc.bigInt(format.first, format.last);
  return fc.tuple(fc.constant(format), id, id);
});

describe('texts', () => {
  // These are a storage format: keys in use would repeat their texts if one changed.
  test.each([
    [ORDER, 20_822_000_123n, 'ORD20270104-000123'],
    ['INV{yy}{MM}-{seq:4}', 6_840_007n, 'INV2701-0007'],
    ['{yyyy}年{seq:3}号', 57_999n, '2027年999号'],
    ['{base62:3}', 10n * 62n * 62n + 61n * 62n + 36n, 'Aza'],
    ['{base58:3}', 57n, '11z'],
    ['{base32:4}', 1_234n, '016J'],
    ['{seq:10}{luhn}', 7_992_739_871n, '79927398713'],
    ['4111-{seq:11}{luhn}', 11_111_111_111n, '4111-111111111111'],
  ])('%s gives %s the text %s', (template, id, text) => {
    expect(formatOf(template).textOf(id)).toBe(text);
  });

  test('every text reads back as its own number, so no two numbers share one', () => {
    fc.assert(
      fc.property(numbered, ([format, id]) => parseText(format, format.textOf(id)).id === id),
      SEEDED,
    );
  });

  test('texts have one length, and sort as their numbers do', () => {
    fc.assert(
      fc.property(numbered, ([format, a, b]) => {
        const [one, other] = [a, b].map((id) => Buffer.from(format.textOf(id)));
        expect(one.length).toBe(other.length);
        if (!format.template.lastsCentury) expect(Buffer.compare(one, other)).toBe(Math.sign(Number(a - b)));
      }),
      SEEDED,
    );
  });

  test('a batch has the same texts as single IDs, across carries and periods', () => {
    fc.assert(
      fc.property(numbered, fc.boolean(), ([format, from, other], atTurn) => {
        const start = atTurn && from > format.first + format.capacity ? from - (from % format.capacity) - 50n : from;
        const count = Math.min(130, Number(format.last - start) + 1);
        const ids = [...Array.from({ length: count }, (_, at) => start + BigInt(at)), other];
        const lines = format.lines([{ start, count }, BigInt64Array.of(other)]).toString();
        expect(lines).toBe(ids.map((id) => `${format.textOf(id)}\n`).join(''));
      }),
      SEEDED,
    );
  });

  test('a number beyond the width has no text, rather than a wider one', () => {
    expect(() => formatOf('{seq:3}').textOf(1_000n)).toThrow('has no text');
    expect(() => formatOf('{seq:3}').lines([{ start: 999n, count: 2 }])).toThrow('has no text');
  });

  test('{yy} lasts a hundred years from its creation, and no longer', () => {
    const format = formatOf('{yy}{MM}{dd}{seq:2}');
    expect([format.first, format.last].map((id) => parseText(format, format.textOf(id)).date)).toEqual([
      '2027-01-01',
      '2126-12-31',
    ]);
    expect(() => format.textOf(format.last + 2n)).toThrow('has no text');
  });

  test.each(ALPHABET_NAMES)('any ID can be written in %s and read again', (name) => {
    const ids = fc.oneof(fc.constant(MAX_ID), fc.bigInt(0n, MAX_ID));
    fc.assert(
      fc.property(ids, (id) => idIn(name, Format.ofAlphabet(name).textOf(id)) === id),
      SEEDED,
    );
    expect(() => idIn(name, 'z'.repeat(13))).toThrow(`is not an ID in ${name}`);
  });
});

describe('a format is refused', () => {
  test.each<[string, FormatRequest, string]>([
    ['{MM}{dd}{seq:6}', {}, 'repeat next year'],
    ['{yyyy}{dd}{seq:6}', {}, 'repeat next month'],
    ['{seq:6}', { reset: 'daily' }, 'would repeat its texts without {yyyy}{MM}{dd}'],
    ['{yyyy}{seq:6}', { reset: 'monthly' }, 'would repeat its texts without {yyyy}{MM}'],
    [ORDER, { reset: 'yearly' }, 'makes its reset daily'],
    [ORDER, { reset: 'weekly' }, 'a reset is daily, monthly, yearly'],
    ['ORD{yyyy}', {}, 'exactly one of'],
    ['{seq:3}{base62:3}', {}, 'exactly one of'],
    ['{seq:19}', {}, 'a width of 18 at most'],
    ['{base62:11}', {}, 'a width of 10 at most'],
    ['{yyyy}{MM}{dd}{seq:13}', {}, 'a width of 12 at most'],
    ['{seq}', {}, 'needs a width'],
    ['{seq:0}', {}, 'needs a width'],
    ['{HH}{seq:3}', {}, 'unknown field "{HH}"'],
    ['{constructor:3}', {}, 'unknown field'],
    ['{seq:3', {}, 'brace without its partner'],
    ['a\nb{seq:3}', {}, 'line break'],
    ['{luhn}{seq:3}', {}, 'as its last field'],
    ['{base32:3}{luhn}', {}, 'only with {seq:N}'],
    [`${'号'.repeat(42)}{seq:3}`, {}, '129 bytes'],
    [ORDER, { timezone: 'Asia/Atlantis' }, 'no time zone'],
    [ORDER, { timezone: '+08:00' }, 'no time zone'],
    ['{seq:3}', { timezone: 'UTC' }, 'needs a format with a date'],
    [ORDER, { yearStart: 4 }, 'only a yearly reset'],
    ['{yyyy}{seq:3}', { yearStart: 13 }, 'from 1 to 12'],
    ['', { reset: 'daily' }, 'would repeat'],
  ])('%j with %j: %s', (format, rest, reason) => {
    expect(() => specFor({ format, ...rest }, NOW_MS)).toThrow(reason);
  });
});

describe('as people type', () => {
  test('a format is the same in any letter case of its fields and zone', () => {
    const typed = { format: ' ORD{YYYY}{mm}{DD}-{ SEQ : 06 }\r\n', reset: 'Daily', timezone: ' asia/shanghai' };
    expect(specFor(typed, NOW_MS)).toEqual({ template: ORDER, timezone: 'Asia/Shanghai' });
  });

  test.each([' ord 2027 01 04 000123\r\n', '\uFEFFORD20270104–000123', 'ＯＲＤ２０２７０１０４－０００１２３'])(
    '%j is read',
    (typed) => {
      expect(parseText(formatOf(ORDER), typed)).toMatchObject({
        text: 'ORD20270104-000123',
        date: '2027-01-04',
        sequence: 123n,
      });
    },
  );

  test('letter case counts only where the alphabet needs it', () => {
    expect(parseText(formatOf('{base32:4}'), 'oL6j').text).toBe('016J');
    expect(parseText(formatOf('cus_{base62:2}'), 'CUS_aA').text).toBe('cus_aA');
  });

  test.each([
    ['ORD20270229-000001', 'does not exist'],
    ['ORD20271301-000001', 'does not exist'],
    ['ORD19690101-000001', 'cannot have'],
    ['ORD00270104-000001', 'cannot have'],
    ['ORD20270104-00001', 'does not fit'],
    ['ORD20270104-0000011', 'does not fit'],
    ['INV20270104-000001', 'does not fit'],
    ['ORD2027O104-000001', 'does not fit'],
    ['', 'does not fit'],
  ])('%j is refused: %s', (typed, reason) => {
    expect(() => parseText(formatOf(ORDER), typed)).toThrow(reason);
  });

  test('the check digit catches any one wrong digit', () => {
    const format = formatOf('62{seq:13}{luhn}');
    const text = format.textOf(4_028_815_937_106n);
    for (let at = 2; at < text.length; at++) {
      for (const digit of '0123456789'.replace(text[at], '')) {
        expect(() => parseText(format, text.slice(0, at) + digit + text.slice(at + 1))).toThrow('wrong check digit');
      }
    }
  });
});

describe('periods', () => {
  test.each([
    ['America/New_York', '2027-03-14', 23],
    ['America/New_York', '2027-11-07', 25],
    ['America/Havana', '2027-03-14', 23], // It has no midnight.
    ['Australia/Lord_Howe', '2027-10-03', 23.5],
    ['Pacific/Kiritimati', '2028-02-29', 24],
    ['Pacific/Apia', '2011-12-30', 0],
  ])('in %s, %s lasts %s hours', (zone, date, hours) => {
    const days = new Periods('daily', zone);
    const day = Date.parse(date) / (24 * HOUR_MS);
    expect(days.nameOf(day)).toBe(date);
    expect((days.startMs(day + 1) - days.startMs(day)) / HOUR_MS).toBe(hours);
  });

  test('a year that starts in April is named after that April', () => {
    const years = new Periods('yearly', 'Asia/Tokyo', 4);
    const turnMs = Date.parse('2027-04-01T00:00+09:00');
    expect([turnMs - 1, turnMs].map((timeMs) => years.nameOf(years.at(timeMs)))).toEqual(['2026', '2027']);
    expect(years.startMs(years.at(turnMs))).toBe(turnMs);
  });
});
