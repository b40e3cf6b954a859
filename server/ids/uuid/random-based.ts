import { randomBytes, randomInt } from 'node:crypto';

const UUID_BYTES = 16;
/** A UUID's text and a line feed. */
const BLANK_LINE = `${'-'.repeat(36)}\n`;
const LINE_BYTES = BLANK_LINE.length;
/** Where each byte's two digits stand in the text. Hyphens fill the rest. */
const PLACES = Uint8Array.of(0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34);
const HEX_DIGITS = Buffer.from('0123456789abcdef');
/** Version 7's counter has the 12 bits after the version and the 14 after the variant. */
const COUNTER_VALUES = 2 ** 26;

/** UUIDs of versions 4 and 7, as lines of text. One draw of random bytes serves a whole batch. */
export class RandomBasedUuids {
  private lastMs = -Infinity;
  private counter = 0;

  v4(count: number): Buffer {
    return linesOf(randomBytes(count * UUID_BYTES), 4);
  }

  /**
   * Each is above the one before, even when the clock stands still or steps back: a counter follows the time, as in
   * method 1 of RFC 9562. It starts each millisecond at random in its lower half, and 48 random bits follow it.
   */
  v7(count: number): Buffer {
    const nowMs = Date.now();
    if (nowMs > this.lastMs || this.counter + count > COUNTER_VALUES) {
      this.lastMs = Math.max(nowMs, this.lastMs + 1);
      this.counter = randomInt(COUNTER_VALUES / 2);
    }
    const bytes = randomBytes(count * UUID_BYTES);
    const fields = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const [timeHigh, timeLow] = [Math.floor(this.lastMs / 2 ** 16), this.lastMs % 2 ** 16];
    for (let at = 0; at < bytes.length; at += UUID_BYTES, this.counter++) {
      fields.setUint32(at, timeHigh);
      fields.setUint16(at + 4, timeLow);
      fields.setUint16(at + 6, this.counter >> 14);
      fields.setUint16(at + 8, this.counter & 0x3fff);
    }
    return linesOf(bytes, 7);
  }
}

/** Sets the version and the variant in each 16 bytes, and spells them out. */
function linesOf(bytes: Buffer, version: number): Buffer {
  const count = bytes.length / UUID_BYTES;
  const chars = Buffer.allocUnsafe(count * LINE_BYTES).fill(BLANK_LINE);
  for (let from = 0, to = 0; from < bytes.length; from += UUID_BYTES, to += LINE_BYTES) {
    bytes[from + 6] = (version << 4) | ((bytes[from + 6] as number) & 0x0f);
    bytes[from + 8] = 0x80 | ((bytes[from + 8] as number) & 0x3f);
    for (let index = 0; index < UUID_BYTES; index++) {
      const byte = bytes[from + index] as number;
      const place = to + (PLACES[index] as number);
      chars[place] = HEX_DIGITS[byte >> 4] as number;
      chars[place + 1] = HEX_DIGITS[byte & 0x0f] as number;
    }
  }
  return chars;
}
