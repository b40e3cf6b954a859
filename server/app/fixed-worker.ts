import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import type { FixedWorker } from '../fleet/fixed-workers.js';
import { membershipOf } from '../fleet/membership.js';
import type { FleetSettings } from '../fleet/record.js';
import { readOne, rewrite } from '../fleet/registers.js';
import { Layout } from '../ids/snowflake/layout.js';
import { macAddress } from '../ids/uuid/mac.js';
import { type FixedSource, fileIn, type StoreSettings } from './store-settings.js';

const DIRECTORY_REGISTER = 'directory-id';

/** A worker ID that no store hands out. */
export interface FixedId {
  id: number;
  /** What the operator must keep unique among servers that share no store. */
  duty: string;
}

/** The worker ID that the flags fix, if they do. */
export function fixedIdOf({ fixed: source, wishes }: StoreSettings, record: FleetSettings): FixedId | undefined {
  if (source === undefined) return undefined;
  const fixed = fixedWorker(source, new Layout(record.layout).workers);
  const { first, last } = wishes.workerRange ?? record.workerRange;
  if (fixed.id >= first && fixed.id <= last) return fixed;
  throw new LeafmintError(
    'INVALID_ARGUMENT',
    `--worker-id ${source} gives worker ${fixed.id}, which is outside ${first}-${last}`,
  );
}

/** The data directory as the home of a fixed worker ID. It writes nothing, so a new directory has no identity yet. */
export async function findFixedWorker(id: number, dataDir: string): Promise<FixedWorker> {
  const { kind, address } = fileIn(dataDir);
  const store = await kind.open(address, 'first');
  await membershipOf(store); // It refuses a newer format.
  const token = await readOne(store.registers, DIRECTORY_REGISTER);
  return { id, store, directory: `${token?.value}-${store.inode?.()}` };
}

/** The same, giving a new directory its identity. */
export async function openFixedWorker(id: number, dataDir: string): Promise<FixedWorker> {
  const { store } = await findFixedWorker(id, dataDir);
  await store.prepare();
  await rewrite(store.registers, DIRECTORY_REGISTER, (token) => token ?? randomUUID());
  await store.close();
  return findFixedWorker(id, dataDir);
}

function fixedWorker(source: FixedSource, workers: number): FixedId {
  if (source === 'hostname') return fromHostname(hostname());
  if (source === 'ip') return fromAddress(ownAddress(), workers);
  if (source === 'mac') return fromMac(macAddress(), workers);
  return { id: source, duty: `no other server may run with --worker-id ${source}` };
}

export function fromHostname(name: string): FixedId {
  const ordinal = /^[^.]*-(\d+)(?:\.|$)/.exec(name)?.[1];
  if (ordinal) return { id: Number(ordinal), duty: `no other server's host name may end in -${Number(ordinal)}` };
  throw new LeafmintError('INVALID_ARGUMENT', `--worker-id hostname needs a name like ids-3, not ${quote(name)}`);
}

export function fromAddress(ipv4: string, workers: number): FixedId {
  const number = Buffer.from(ipv4.split('.').map(Number)).readUInt32BE();
  const bits = Math.log2(workers);
  const duty = `no other server's address may share the low ${bits} bits of ${ipv4}: keep all in one /${32 - bits}`;
  return { id: number % workers, duty };
}

export function fromMac(mac: Uint8Array, workers: number): FixedId {
  const odds = (servers: number): string => {
    let allDistinct = 1;
    for (let taken = 1; taken < servers; taken++) allDistinct *= Math.max(0, 1 - taken / workers);
    return `${((1 - allDistinct) * 100).toFixed(1)}% with ${servers}`;
  };
  const duty = `no other server's MAC may hash to the same ID; the odds that two do are ${odds(2)} servers, ${odds(10)} and ${odds(40)}`;
  return { id: createHash('sha256').update(mac).digest().readUInt32BE() % workers, duty };
}

/**
 * Refuses a second process with this worker ID on this host, even one with another data directory.
 * The lock is an abstract socket, which only Linux has, and which the kernel frees when the process dies.
 */
export async function lockWorker(id: number, scope: string): Promise<void> {
  if (process.platform !== 'linux') return;
  const name = `\0leafmint-${createHash('sha256').update(scope).digest('hex').slice(0, 16)}-${id}`;
  const lock = createServer((socket) => socket.destroy())
    .listen(name)
    .unref();
  await once(lock, 'listening').catch((cause) => {
    throw new LeafmintError('FAILED_PRECONDITION', `another process on this host has worker ID ${id}`, { cause });
  });
}

function ownAddress(): string {
  const found = Object.values(networkInterfaces())
    .flat()
    .find((address) => address?.family === 'IPv4' && !address.internal);
  if (found) return found.address;
  throw new LeafmintError('FAILED_PRECONDITION', '--worker-id ip needs an IPv4 address other than loopback');
}
