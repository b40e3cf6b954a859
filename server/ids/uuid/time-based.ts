import { randomBytes, randomInt } from 'node:crypto';
import { stringify, v1, v6 } from 'uuid';
import { CLOCK_SEQUENCES } from './clock-sequence.js';

const TICKS_PER_MS = 10_000;

const MULTICAST_BIT = 0x01;
const DCE_SERIAL_BYTES = 5;
const DCE_SERIALS = 2 ** (8 * DCE_SERIAL_BYTES);
// Every field is given, but the uuid package draws random bytes unless it is handed some.
const UNUSED_RANDOM = new Uint8Array(16);

/** The multicast bit is never set in a real card's address, so this node cannot equal one. */
function randomNode(): Buffer {
  const node = randomBytes(6);
  node.writeUInt8(node.readUInt8(0) | MULTICAST_BIT, 0);
  return node;
}

/**
 * UUIDs of versions 1, 2 and 6 for one node and clock sequence.
 *
 * Each takes a later 100 ns tick than the one before, even when the clock stands still or steps back.
 */
export class TimeBasedUuids {
  private lastMs = -Infinity;
  private lastTick = 0;
  private dceSerial = randomInt(DCE_SERIALS);

  constructor(
    private readonly node: Uint8Array = randomNode(),
    private readonly clockSequence = randomInt(CLOCK_SEQUENCES),
  ) {}

  v1(): string {
    return v1(this.nextFields());
  }

  v6(): string {
    return v6(this.nextFields());
  }

  /**
   * Version 2 overwrites the low 32 bits of the time and 8 of the clock sequence, which leaves one node 64 values in
   * seven minutes. So the node's low bytes count up from a random start: they cannot come round within one such tick.
   */
  v2(domain: number, localId: number): string {
    const bytes = v1(this.nextFields(), Buffer.alloc(16));
    this.dceSerial = (this.dceSerial + 1) % DCE_SERIALS;
    bytes.writeUInt32BE(localId, 0);
    bytes.writeUInt8(0x20 | (bytes.readUInt8(6) & 0x0f), 6);
    bytes.writeUInt8(domain, 9);
    bytes.writeUIntBE(this.dceSerial, 16 - DCE_SERIAL_BYTES, DCE_SERIAL_BYTES);
    return stringify(bytes);
  }

  private nextFields() {
    const nowMs = Date.now();
    if (nowMs > this.lastMs || ++this.lastTick === TICKS_PER_MS) {
      this.lastMs = Math.max(nowMs, this.lastMs + 1);
      this.lastTick = 0;
    }
    const { node, clockSequence } = this;
    return { msecs: this.lastMs, nsecs: this.lastTick, clockseq: clockSequence, node, random: UNUSED_RANDOM };
  }
}
