import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Connection, IdService } from '../../client/index.js';
import type { Daemon } from '../support/daemon.js';
import { ensureProgram } from '../support/programs.js';
import { tempDir } from '../support/temp.js';
import { outputOf, program } from './cores.js';
import { type Contender, quantile, type Sample } from './report.js';

export type Target = Daemon & { address: string; httpUrl: string };

const IN_FLIGHT = 64;
const MESSAGES_PER_STREAM = 200;
/** A frame's header, a tag and one byte of value. A failed call has no message at all. */
const SMALLEST_MESSAGE_BYTES = 7;

interface HttpLoad {
  /** `{n}` stands for each of `keys` numbers in turn. */
  path: string;
  keys?: number;
  idsPerReply?: number;
  connections?: number;
  token?: string;
}

export function overHttp(name: string, server: Target, load: HttpLoad): Contender {
  const { path, keys = 1, idsPerReply = 1, connections = IN_FLIGHT, token } = load;
  return {
    name,
    async measure(seconds, warmUp) {
      const output = await outputOf(ensureProgram('wrk'), [
        ...['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '20s', '-s', program('wrk.lua')],
        ...(token ? ['-H', `Authorization: Bearer ${token}`] : []),
        ...[server.httpUrl, '--', path, String(keys), warmUp ? 'check' : 'trust'],
      ]);
      const { replies, seconds: took, faults, ...latencies } = JSON.parse(output.trim().split('\n').at(-1));
      if (faults > 0 || replies === 0) throw new Error(`${name}: ${faults} of ${replies} replies were not new IDs`);
      return { rate: (replies * idsPerReply) / took, ...latencies, rssMb: server.rssMb() };
    },
  };
}

interface GrpcLoad {
  method: 'NextId' | 'NextIds' | 'StreamIds' | 'NextUuids';
  request: { appkey?: string; mode?: string; count?: number; version?: number };
  inFlight?: number;
  token?: string;
}

export function overGrpc(name: string, server: Target, load: GrpcLoad): Contender {
  const { method, request, token, inFlight = IN_FLIGHT } = load;
  const connections = Math.min(4, inFlight);
  const { path, requestSerialize } = IdService.service[method];
  const message = requestSerialize(request as never);
  const frame = Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]);
  const messages = method === 'StreamIds' ? MESSAGES_PER_STREAM : 1;
  const count = request.count ?? 1;
  const [body, log] = ['body', 'log'].map((file) => join(tempDir('h2load'), file));
  writeFileSync(body, Buffer.concat(Array(messages).fill(frame)));

  return {
    name,
    async measure(seconds, warmUp) {
      if (warmUp) await checkReplies(server, load);
      writeFileSync(log, '');
      const headers = [
        'content-type: application/grpc',
        'te: trailers',
        ...(token ? [`authorization: Bearer ${token}`] : []),
      ];
      const output = await outputOf(ensureProgram('h2load', 'nghttp2-client'), [
        ...[`-c${connections}`, `-m${inFlight / connections}`, `-D${seconds}`, '-d', body, `--log-file=${log}`],
        ...headers.flatMap((header) => ['-H', header]),
        `http://${server.address}${path}`,
      ]);
      const calls = Number(/(\d+) succeeded/.exec(output)[1]);
      const dataBytes = Number(/\((\d+)\) data/.exec(output)[1]);
      if (
        !/ 0 failed/.test(output) ||
        calls === 0 ||
        dataBytes < calls * messages * (SMALLEST_MESSAGE_BYTES + count - 1)
      ) {
        throw new Error(`${name}: some calls brought no IDs\n${output}`);
      }
      const latencies = method === 'StreamIds' ? {} : latenciesIn(log);
      return { rate: (calls * messages * count) / seconds, ...latencies, rssMb: server.rssMb() };
    },
  };
}

/** A Node program that prints its own sample. */
export function inProcess(name: string, file: string, args: (seconds: string) => string[], server?: Daemon): Contender {
  return {
    name,
    async measure(seconds, warmUp) {
      if (warmUp) return {};
      const sample = JSON.parse(await outputOf(process.execPath, [program(file), ...args(String(seconds))]));
      return { ...sample, rssMb: server?.rssMb() };
    },
  };
}

export function throughSdk(name: string, servers: Target[], way: string, key: string, size = 1): Contender {
  const addresses = servers.map(({ address }) => address).join(',');
  const server = way.startsWith('bare') ? undefined : servers[0];
  return inProcess(name, 'sdk-loop.js', (seconds) => [way, seconds, addresses, key, String(size)], server);
}

/** h2load cannot read a reply, so a sample of the same calls is decoded here. */
async function checkReplies(server: Target, { method, request, token }: GrpcLoad): Promise<void> {
  const connection = new Connection(server.address, { token });
  const call = () => connection.call(connection.ids, method as 'NextIds', request as never);
  const stream = () => {
    const duplex = connection.ids.streamIds();
    return duplex
      .end(request)
      .toArray()
      .then(([reply]) => reply);
  };
  const replies = await Promise.all([1, 2, 3].map(method === 'StreamIds' ? stream : call));
  connection.close();
  const ids = new Set(replies.flatMap((reply) => reply.ids ?? reply.uuids ?? reply.id));
  if (ids.size !== replies.length * (request.count ?? 1)) throw new Error(`${method} gave ${ids.size} distinct IDs`);
}

function latenciesIn(log: string): Sample {
  const lines = readFileSync(log, 'utf8').trim().split('\n');
  const timesMs = lines.map((line) => Number(line.split('\t')[2]) / 1_000);
  return { p50: quantile(timesMs, 0.5), p99: quantile(timesMs, 0.99), p999: quantile(timesMs, 0.999) };
}
