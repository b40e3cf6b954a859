import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { IdService, type Origin } from '../../client/index.js';
import { idsOf } from '../../core/ranges.js';

export interface MockKey {
  next?: bigint;
  keepMs?: number;
  format?: (id: bigint) => string;
  /** Its IDs are sent packed, each as this makes it from the counter's value. */
  scramble?: (value: bigint) => bigint;
  origin?: Origin;
}

/** A server of `Describe` and `Lease` alone, whose every answer the test decides. */
export async function startMockServer(keys: Record<string, MockKey>, origin: Origin = {}) {
  const server = new Server();
  const mock = {
    address: '',
    calls: 0,
    leases: 0,
    delayMs: 0,
    down: false,
    /** Changes a lease on its way out. */
    tamper: (lease) => lease,
    stop: () => server.forceShutdown(),
  };
  const handler = (answer) => async (call, callback) => {
    mock.calls++;
    if (mock.delayMs) await sleep(mock.delayMs);
    const key = call.request.appkey === '' ? {} : keys[call.request.appkey];
    if (mock.down) return callback({ code: status.UNAVAILABLE, details: 'the store is away' });
    if (!key) return callback({ code: status.NOT_FOUND, details: 'no such key' });
    callback(null, {
      origin: { storeId: 'one', fleetId: 'one', ...origin, ...key.origin },
      ...answer(key, call.request),
    });
  };
  function lease(key: MockKey, { count, acceptPacked, withText }) {
    mock.leases++;
    const range = { start: key.next ?? 1n, count: Number(count) };
    key.next = range.start + BigInt(count);
    const ids = key.scramble || key.format ? idsOf([range]).map(key.scramble ?? ((id) => id)) : undefined;
    return mock.tamper({
      ...(key.scramble && acceptPacked
        ? { packedIds: Buffer.from(ids.buffer) }
        : { ranges: [{ start: String(range.start), count }] }),
      textLines: key.format && withText ? `${Array.from(ids, key.format).join('\n')}\n` : '',
      keepMs: key.keepMs,
    });
  }
  server.addService(IdService.service, {
    Describe: handler((key: MockKey) => ({ formatted: !!key.format, strict: key.keepMs === 0 })),
    Lease: handler(lease),
  });
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', ServerCredentials.createInsecure());
  mock.address = `127.0.0.1:${port}`;
  return mock;
}
