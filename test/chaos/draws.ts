import { once } from 'node:events';
import { explain } from '../../client/call-errors.js';
import { type Connection, type ErrorCode, type LeafmintClient, LeafmintError, Mode } from '../../client/index.js';
import { type DrivenClient, type SdkError, SNOWFLAKE } from '../sdks/driver.js';
import type { Series } from './series.js';

const timeoutMs = 3_000;
const STREAM_LIFE_MS = 10_000;

/** One way to get up to `count` IDs. It fails with a LeafmintError. */
export type Draw = (count: number) => Promise<BigInt64Array>;

export function sdkDraws(client: LeafmintClient, { name, key }: Series): Record<string, Draw> {
  const source = key ? client.segment(name) : client.snowflake();
  return {
    take: (count) => source.take(count, { timeoutMs }),
    async next(count) {
      const ids = [await source.next({ timeoutMs })];
      while (ids.length < Math.min(count, 100)) {
        const id = source.tryNext();
        if (id === undefined) break;
        ids.push(id);
      }
      return BigInt64Array.from(ids);
    },
  };
}

/** The SDK of another language, by single calls and by batches in turn. */
export function drivenDraws(client: DrivenClient, { name, key }: Series): Record<string, Draw> {
  let calls = 0;
  const keepWhatCame = ({ code, message, results }: SdkError) => {
    const error = new LeafmintError(code as ErrorCode, message);
    if (results.length > 0 && error.retryable) return results;
    throw error;
  };
  const draw: Draw = async (count) =>
    parse(
      await client.texts(calls++ % 2 ? 'take' : 'next', key ? name : SNOWFLAKE, count, timeoutMs).catch(keepWhatCame),
    );
  return { [client.sdk]: draw };
}

/** Each interface of one server, with no SDK to retry or fail over. */
export function directDraws(server: Connection, httpUrl: string, { name, key }: Series): Record<string, Draw> {
  const request = key ? { appkey: name } : { mode: Mode.MODE_SNOWFLAKE };
  return {
    NextId: async () => parse([(await server.call(server.ids, 'nextId', request, { timeoutMs })).id]),
    NextIds: async (count) =>
      parse((await server.call(server.ids, 'nextIds', { ...request, count }, { timeoutMs })).ids),
    StreamIds: streamDraw(server, request),
    HTTP: httpDraw(`${httpUrl}/api/${key ? 'segment' : 'snowflake'}/get/${name}`),
  };
}

/** Keeps a stream for many requests, so that faults meet open ones. */
function streamDraw(server: Connection, request: object): Draw {
  let stream: ReturnType<Connection['ids']['streamIds']> | undefined;
  const open = () => {
    const opened = server.ids.streamIds({ deadline: Date.now() + STREAM_LIFE_MS });
    return opened.on('error', () => {
      stream = undefined;
    });
  };
  return async (count) => {
    stream ??= open();
    stream.write({ ...request, count });
    const [reply] = await once(stream, 'data').catch((error) => {
      throw explain(error, { address: server.address, timeoutMs: STREAM_LIFE_MS, connected: server.connected });
    });
    return parse(reply.ids);
  };
}

function httpDraw(url: string): Draw {
  const get = async (count: number) => {
    const response = await fetch(`${url}?count=${count}`, { signal: AbortSignal.timeout(timeoutMs) });
    return { status: response.status, body: (await response.text()).trim() };
  };
  return async (count) => {
    const { status, body } = await get(count).catch((error) => {
      throw new LeafmintError(error.name === 'TimeoutError' ? 'DEADLINE_EXCEEDED' : 'UNAVAILABLE', error.message);
    });
    if (status === 200) return parse(body.split('\n'));
    // Node itself answers so, with no text, when a request was slow to arrive or the server was frozen meanwhile.
    if (status === 408) throw new LeafmintError('DEADLINE_EXCEEDED', 'the request was not read in time');
    const [code, ...message] = body.split(': ');
    throw new LeafmintError(code as ErrorCode, `HTTP ${status}: ${message.join(': ')}`);
  };
}

function parse(decimals: string[]): BigInt64Array {
  return BigInt64Array.from(decimals, BigInt);
}
