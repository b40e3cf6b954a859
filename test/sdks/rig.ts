import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { Connection, type CreateKeyRequest } from '../../client/index.js';
import { type LeafmintServer, type ServerOptions, startServer } from '../support/leafmint.js';
import { type ClientOptions, type DrivenClient, Driver, SDKS, type Sdk, type SdkError } from './driver.js';

export const MAX_ID = 2n ** 63n - 1n;

/** Runs a driver of each SDK for the length of a test file. At the end, each has to exit by itself, and cleanly. */
export function useDrivers() {
  const drivers = new Map<Sdk, Driver>();
  beforeAll(async () => {
    for (const sdk of SDKS) drivers.set(sdk, await Driver.start(sdk));
  });
  afterAll(async () => {
    const endings = await Promise.all([...drivers].map(async ([sdk, driver]) => [sdk, await driver.end()]));
    expect(endings).toEqual([...drivers.keys()].map((sdk) => [sdk, 0]));
  });
  const open = (sdk: Sdk, servers: { address: string }[], options?: ClientOptions) =>
    drivers.get(sdk).open({ addresses: servers.map(({ address }) => address), ...options });
  return {
    open,
    /** A client of every SDK, so that one fault can test them all. They are closed when the test ends. */
    async openAll(servers: { address: string }[], options?: ClientOptions): Promise<DrivenClient[]> {
      const clients = await Promise.all(SDKS.map((sdk) => open(sdk, servers, options)));
      onTestFinished(async () => void (await all(clients, (client) => client.close())));
      return clients;
    },
  };
}

export function all<Item, Result>(items: Item[], act: (item: Item) => Promise<Result>): Promise<Result[]> {
  return Promise.all(items.map(act));
}

export function times<Result>(count: number, act: () => Promise<Result>): Promise<Result[]> {
  return Promise.all(Array.from({ length: count }, act));
}

/** A server for the length of one test. */
export async function serve(options?: ServerOptions): Promise<LeafmintServer> {
  const server = await startServer(options);
  onTestFinished(() => server.kill());
  return server;
}

export async function using<Result>(
  { address }: { address: string },
  act: (connection: Connection) => Promise<Result>,
  token?: string,
): Promise<Result> {
  const connection = new Connection(address, { token });
  return act(connection).finally(() => connection.close());
}

let keys = 0;

/** Creates a key, under a new name unless it is given one, and gives that name. */
export async function createKey(server: { address: string }, key: CreateKeyRequest = {}): Promise<string> {
  const { appkey = `key-${++keys}` } = key;
  await using(server, (connection) => connection.call(connection.admin, 'createKey', { ...key, appkey }));
  return appkey;
}

export function fleetOf(server: { address: string }): Promise<string> {
  return using(server, async (connection) => (await connection.call(connection.ids, 'describe', {})).origin.fleetId);
}

export function failureOf(call: Promise<unknown>): Promise<SdkError> {
  return call.then(
    (result) => expect.unreachable(`the call should have failed, but gave ${result}`),
    (error) => error,
  );
}

export function repeatsIn<Id>(ids: Id[]): number {
  return ids.length - new Set(ids.map(String)).size;
}

export function sorted(ids: bigint[]): bigint[] {
  return [...BigInt64Array.from(ids).sort()];
}

export function idsFrom(start: bigint, count: number): bigint[] {
  return Array.from({ length: count }, (_, index) => start + BigInt(index));
}
