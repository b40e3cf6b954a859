import { setImmediate } from 'node:timers/promises';
import { v3, v5 } from 'uuid';
import { LeafmintError } from '../../../core/errors.js';
import { checkCount, MAX_UUIDS, quote } from '../../../core/requests.js';
import { holdClockSequence } from './clock-sequence.js';
import { DCE_DOMAINS, uuidBytes } from './decode.js';
import { macAddress } from './mac.js';
import { RandomBasedUuids } from './random-based.js';
import { TimeBasedUuids } from './time-based.js';

const MAX_NAME_BYTES = 65_536;
const MAX_LOCAL_ID = 2 ** 32 - 1;
/** At most about a millisecond of work. */
const UUIDS_PER_SLICE = 500;

const NAMESPACES = new Map([
  ['dns', '6ba7b810-9dad-11d1-80b4-00c04fd430c8'],
  ['url', '6ba7b811-9dad-11d1-80b4-00c04fd430c8'],
  ['oid', '6ba7b812-9dad-11d1-80b4-00c04fd430c8'],
  ['x500', '6ba7b814-9dad-11d1-80b4-00c04fd430c8'],
]);

/** The fields of NextUuidsRequest. One that the version does not use must be empty, 0 or false. */
export interface UuidRequest {
  readonly version: number;
  /** 0 means 1. */
  readonly count: number;
  readonly namespace: string;
  readonly name: string;
  readonly realMac: boolean;
  readonly domain: string;
  readonly localId: number;
}

/** Makes this many UUIDs, one on each line. */
type MakeUuids = (count: number) => Buffer;

const randomBased = new RandomBasedUuids();
const withRandomNode = new TimeBasedUuids();
let withRealMac: Promise<TimeBasedUuids> | undefined;

export async function nextUuids(request: UuidRequest): Promise<string[]> {
  return (await nextUuidLines(request)).toString('latin1').trimEnd().split('\n');
}

/** Each UUID followed by a line feed. Thousands of strings would cost more than the UUIDs do. */
export async function nextUuidLines(request: UuidRequest): Promise<Buffer> {
  const count = request.count === 0 ? 1 : request.count;
  checkCount(count, MAX_UUIDS);
  checkFieldsFitVersion(request);
  const generate = await generatorFor(request);
  const slices: Buffer[] = [];
  for (let made = 0; made < count; made += UUIDS_PER_SLICE) {
    if (made > 0) await setImmediate();
    slices.push(generate(Math.min(count - made, UUIDS_PER_SLICE)));
  }
  return Buffer.concat(slices);
}

function checkFieldsFitVersion({ version, count, namespace, name, realMac, domain, localId }: UuidRequest): void {
  const nameBased = version === 3 || version === 5;
  if (nameBased && count > 1) refuse(`a name has one UUID of version ${version}, so the count must be 1`);
  if (!nameBased && (namespace || name)) refuse('a namespace and a name are for UUID versions 3 and 5 only');
  if (version !== 2 && (domain || localId)) refuse('a domain and a local ID are for UUID version 2 only');
  if (realMac && version === 2)
    refuse('version 2 would repeat with the real MAC address: it has 64 values in 7 minutes');
  if (realMac && version !== 1 && version !== 6) refuse('the real MAC address is for UUID versions 1 and 6 only');
}

async function generatorFor(request: UuidRequest): Promise<MakeUuids> {
  switch (request.version) {
    case 1:
    case 6: {
      const source = request.realMac ? await realMacSource() : withRandomNode;
      return oneByOne(request.version === 1 ? () => source.v1() : () => source.v6());
    }
    case 2:
      return oneByOne(dceGenerator(request));
    case 3:
      return oneByOne(nameGenerator(request, v3));
    case 4:
      return (count) => randomBased.v4(count);
    case 5:
      return oneByOne(nameGenerator(request, v5));
    case 7:
      return (count) => randomBased.v7(count);
    default:
      return refuse(`the UUID version must be from 1 to 7 (got ${request.version})`);
  }
}

function oneByOne(next: () => string): MakeUuids {
  return (count) => Buffer.from(Array.from({ length: count }, () => `${next()}\n`).join(''), 'latin1');
}

function realMacSource(): Promise<TimeBasedUuids> {
  const open = async () => new TimeBasedUuids(macAddress(), await holdClockSequence());
  withRealMac ??= open().catch((error: unknown) => {
    withRealMac = undefined;
    throw error;
  });
  return withRealMac;
}

function dceGenerator({ domain, localId }: UuidRequest): () => string {
  const domainNumber = DCE_DOMAINS.indexOf(domain.trim().toLowerCase());
  if (domainNumber < 0) refuse(`version 2 needs a domain, one of ${DCE_DOMAINS.join(', ')} (got ${quote(domain)})`);
  if (!Number.isInteger(localId) || localId < 0 || localId > MAX_LOCAL_ID) {
    refuse(`the local ID must be from 0 to ${MAX_LOCAL_ID} (got ${localId})`);
  }
  return () => withRandomNode.v2(domainNumber, localId);
}

function nameGenerator(request: UuidRequest, hash: (name: Uint8Array, namespace: Uint8Array) => string): () => string {
  const namespace = uuidBytes(NAMESPACES.get(request.namespace.trim().toLowerCase()) ?? request.namespace);
  if (!namespace) {
    const choices = `a UUID or one of ${[...NAMESPACES.keys()].join(', ')}`;
    refuse(`version ${request.version} needs a namespace, ${choices} (got ${quote(request.namespace)})`);
  }
  const name = Buffer.from(request.name);
  if (name.length > MAX_NAME_BYTES) refuse(`a name is at most ${MAX_NAME_BYTES} bytes (got ${name.length})`);
  return () => hash(name, namespace);
}

function refuse(message: string): never {
  throw new LeafmintError('INVALID_ARGUMENT', message);
}
