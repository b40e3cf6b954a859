import { once } from 'node:events';
import { type ClientHttp2Session, type ClientHttp2Stream, connect, type IncomingHttpHeaders } from 'node:http2';
import { status } from '@grpc/grpc-js';
import { IdService, type NextIdsRequest } from '../../client/index.js';

type Method = 'NextIds' | 'StreamIds';

/** One gRPC connection on Node's own HTTP/2: cheap enough for 100,000 calls, and free to leave replies unread. */
export class BareCaller {
  private constructor(private readonly session: ClientHttp2Session) {}

  static async connect(address: string): Promise<BareCaller> {
    const session = connect(`http://${address}`, { maxSessionMemory: 1_000 }).on('error', () => {});
    await once(session, 'remoteSettings');
    return new BareCaller(session);
  }

  /** How many calls the server lets this connection have open. */
  get maxCalls(): number | undefined {
    return this.session.remoteSettings.maxConcurrentStreams;
  }

  open(method: Method): ClientHttp2Stream {
    const headers = { ':method': 'POST', ':path': IdService.service[method].path, 'content-type': 'application/grpc' };
    return this.session.request(headers).on('error', () => {});
  }

  /** Resolves once the server has read what has been sent so far. */
  async flush(): Promise<void> {
    for (const _ of ['behind', 'the calls']) await new Promise((resolve) => this.session.ping(resolve));
  }

  close(): void {
    this.session.destroy();
  }
}

/** A request as it travels. `NextIds` and `StreamIds` have the same fields. */
export function framed(request: NextIdsRequest): Buffer {
  const message = IdService.service.NextIds.requestSerialize(request);
  return Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]);
}

/** Reads the call to its end, and gives the name of its status. */
export function endOf(call: ClientHttp2Stream): Promise<string> {
  let name = 'no status';
  const note = (headers: IncomingHttpHeaders) => {
    name = status[Number(headers['grpc-status'])] ?? name;
  };
  call.on('response', note).on('trailers', note).resume();
  return new Promise((resolve) => call.on('close', () => resolve(name)));
}
