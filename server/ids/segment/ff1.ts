import { type Cipher, createCipheriv } from 'node:crypto';
import { MessageChannel } from 'node:worker_threads';

/** Four digits reach 2^63 within FF1's largest radix, and overshoot any allowed domain by less than 14%. */
export const DIGITS = 4;

const ROUNDS = 10;
const BLOCK_BYTES = 16;

/**
 * FF1 of NIST SP 800-38G, with AES-256 and no tweak, for a batch of values of four digits. P, Q and y are its names.
 *
 * A value is given as two halves of two digits, which are changed in place. A half fits 32 bits, so a round needs no
 * bigint, and its Q is one block, so a round of the whole batch is one call of AES.
 */
export class Ff1 {
  private readonly aes: Cipher;
  private readonly modulus: number;
  private readonly halfBytes: number;
  /** The CBC-MAC's state after P, which is the same for every value and round. */
  private readonly afterP: Buffer;

  constructor(key: Buffer, radix: number) {
    this.aes = createCipheriv('aes-256-ecb', key, null).setAutoPadding(false);
    this.modulus = radix ** 2;
    this.halfBytes = Math.ceil((32 - Math.clz32(this.modulus - 1)) / 8);
    const p = [1, 2, 1, 0, radix >> 8, radix & 0xff, ROUNDS, DIGITS / 2, 0, 0, 0, DIGITS, 0, 0, 0, 0];
    this.afterP = this.aes.update(Buffer.from(p));
  }

  encrypt(high: Uint32Array, low: Uint32Array): void {
    const blocks = this.blocksFor(high.length);
    for (let round = 0; round < ROUNDS; round += 2) {
      this.mix(round, low, high, 1, blocks);
      this.mix(round + 1, high, low, 1, blocks);
    }
    release(blocks);
  }

  decrypt(high: Uint32Array, low: Uint32Array): void {
    const blocks = this.blocksFor(high.length);
    for (let round = ROUNDS - 2; round >= 0; round -= 2) {
      this.mix(round + 1, high, low, -1, blocks);
      this.mix(round, low, high, -1, blocks);
    }
    release(blocks);
  }

  private blocksFor(count: number): DataView {
    return viewOf(Buffer.allocUnsafeSlow(count * BLOCK_BYTES).fill(this.afterP));
  }

  /** One round: adds to each half of `to`, or takes from it, the y of the same half of `from`. */
  private mix(round: number, from: Uint32Array, to: Uint32Array, sign: 1 | -1, blocks: DataView): void {
    const { modulus, halfBytes, afterP } = this;
    // Q is zeros, the round's number and then the half, so only the last two words of a block change.
    const thirdWord = afterP.readInt32BE(8) ^ (halfBytes === 4 ? round : 0);
    const lastWord = afterP.readInt32BE(12) ^ (halfBytes === 4 ? 0 : round << (8 * halfBytes));
    for (let at = 0; at < from.length; at++) {
      blocks.setInt32(at * BLOCK_BYTES + 8, thirdWord);
      blocks.setInt32(at * BLOCK_BYTES + 12, lastWord ^ (from[at] as number));
    }
    const macs = viewOf(this.aes.update(blocks));
    for (let at = 0; at < to.length; at++) {
      // y is the first 64 bits. It is reduced in two steps, to stay exact as a number.
      const block = at * BLOCK_BYTES;
      const upper = remainder(macs.getUint32(block) * 2 ** 16 + macs.getUint16(block + 4), modulus);
      const y = upper * 2 ** 16 + macs.getUint16(block + 6);
      to[at] = remainder((to[at] as number) + sign * y, modulus);
    }
    release(macs);
  }
}

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Frees AES blocks at once, by transferring it to a closed port. Left to the garbage collector, they cause
 * a full collection for every 100,000 IDs, which stalls every caller.
 */
function release({ buffer }: DataView): void {
  nowhere.postMessage(null, [buffer as ArrayBuffer]);
}

/** Never negative, exact below 2^52, and several times as fast as `%` on numbers beyond 32 bits. */
function remainder(value: number, modulus: number): number {
  return value - Math.floor(value / modulus) * modulus;
}

function viewOf({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}
