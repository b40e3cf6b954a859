import { LeafmintError } from '../../../core/errors.js';
import { quote } from '../../../core/requests.js';

/** Version 2's domains, in the order of their numbers. */
export const DCE_DOMAINS = ['person', 'group', 'org'];

const GREGORIAN_EPOCH_MS = Date.UTC(1582, 9, 15);
const TICKS_PER_MS = 10_000n;
const UUID_TEXT = /^(?:urn:uuid:|\{)?([\da-f]{8}-?(?:[\da-f]{4}-?){3}[\da-f]{12})\}?$/i;

/** Only the fields that the UUID's variant and version hold are set. */
export interface DecodedUuid {
  variant: 'nil' | 'max' | 'NCS' | 'RFC 9562' | 'Microsoft' | 'reserved';
  version?: number;
  /** Version 2 keeps only the start of a tick of about seven minutes. */
  timeMs?: number;
  /** RFC 3339. */
  time?: string;
  clockSequence?: number;
  node?: string;
  /** The node is not a real MAC address. */
  randomNode?: boolean;
  domain?: string;
  localId?: number;
}

/** The 16 bytes of a UUID of any variant, in either case, with or without hyphens, braces or `urn:uuid:`. */
export function uuidBytes(text: string): Buffer | undefined {
  const digits = UUID_TEXT.exec(text.trim())?.[1];
  return digits ? Buffer.from(digits.replaceAll('-', ''), 'hex') : undefined;
}

export function decodeUuid(text: string): DecodedUuid {
  const bytes = uuidBytes(text);
  if (!bytes) throw new LeafmintError('INVALID_ARGUMENT', `${quote(text)} is not a UUID`);
  const variant = variantOf(bytes);
  if (variant !== 'RFC 9562') return { variant };
  const version = bytes.readUInt8(6) >> 4;
  return { variant, version, ...fieldsOf(version, bytes) };
}

function variantOf(bytes: Buffer): DecodedUuid['variant'] {
  if (bytes.every((byte) => byte === 0x00)) return 'nil';
  if (bytes.every((byte) => byte === 0xff)) return 'max';
  const marker = bytes.readUInt8(8);
  if (marker < 0x80) return 'NCS';
  if (marker < 0xc0) return 'RFC 9562';
  return marker < 0xe0 ? 'Microsoft' : 'reserved';
}

function fieldsOf(version: number, bytes: Buffer): Partial<DecodedUuid> {
  const first32 = BigInt(bytes.readUInt32BE(0));
  const middle16 = BigInt(bytes.readUInt16BE(4));
  const last12 = BigInt(bytes.readUInt16BE(6) & 0x0fff);
  const clockSequence = bytes.readUInt16BE(8) & 0x3fff;
  switch (version) {
    case 1:
      return { ...gregorianTime((last12 << 48n) | (middle16 << 32n) | first32), clockSequence, ...nodeOf(bytes) };
    case 2:
      return {
        ...gregorianTime((last12 << 48n) | (middle16 << 32n)),
        clockSequence: clockSequence >> 8,
        ...nodeOf(bytes),
        domain: DCE_DOMAINS[bytes.readUInt8(9)] ?? String(bytes.readUInt8(9)),
        localId: Number(first32),
      };
    case 6:
      return { ...gregorianTime((first32 << 28n) | (middle16 << 12n) | last12), clockSequence, ...nodeOf(bytes) };
    case 7:
      return unixTime(bytes.readUIntBE(0, 6));
    default:
      return {};
  }
}

function gregorianTime(ticks: bigint): Partial<DecodedUuid> {
  return unixTime(GREGORIAN_EPOCH_MS + Number(ticks / TICKS_PER_MS));
}

function unixTime(timeMs: number): Partial<DecodedUuid> {
  return { timeMs, time: new Date(timeMs).toISOString() };
}

function nodeOf(bytes: Buffer): Partial<DecodedUuid> {
  const node = Array.from(bytes.subarray(10), (byte) => byte.toString(16).padStart(2, '0')).join(':');
  return { node, randomNode: (bytes.readUInt8(10) & 0x01) === 1 };
}
