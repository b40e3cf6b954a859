import { onTestFinished } from 'vitest';
import { type ClientOptions, Connection, type CreateKeyRequest, LeafmintClient } from '../../client/index.js';
import { type LeafmintServer, type ServerOptions, startServer } from '../support/leafmint.js';
import { startMockServer } from './mock-server.js';

/** A server that ends with the test. */
export async function serverForTest(options?: ServerOptions): Promise<LeafmintServer> {
  const server = await startServer(options);
  onTestFinished(() => server.kill());
  return server;
}

/** A mock server that ends with the test. */
export async function mockForTest(...args: Parameters<typeof startMockServer>) {
  const mock = await startMockServer(...args);
  onTestFinished(mock.stop);
  return mock;
}

/** A client that ends with the test. */
export function clientOf(servers: { address: string }[], options: Partial<ClientOptions> = {}): LeafmintClient {
  const client = new LeafmintClient({ addresses: servers.map(({ address }) => address), ...options });
  onTestFinished(() => client.close());
  return client;
}

export async function createKey({ address }: LeafmintServer, request: CreateKeyRequest): Promise<void> {
  const connection = new Connection(address);
  await connection.call(connection.admin, 'createKey', request).finally(() => connection.close());
}

export function repeatsIn(ids: Iterable<bigint>): number {
  return BigInt64Array.from(ids)
    .sort()
    .filter((id, index, sorted) => id === sorted[index - 1]).length;
}

export function countingFrom(start: bigint, count: number): bigint[] {
  return Array.from({ length: count }, (_, offset) => start + BigInt(offset));
}
