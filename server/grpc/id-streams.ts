import type { ServerDuplexStream } from '@grpc/grpc-js';
import type { LeafmintError } from '../../core/errors.js';
import type { StreamIdsRequest__Output } from '../../core/generated/leafmint/v1/StreamIdsRequest.js';
import type { Ids } from '../../core/ranges.js';
import type { Hangup } from '../service/hangup.js';
import { SMALL_REPLY_IDS } from '../service/reply-budget.js';
import type { Service } from '../service/service.js';
import { authorizationOf, modeOf, signalOf, statusOf } from './calls.js';
import type { Replies } from './replies.js';

type Call = ServerDuplexStream<StreamIdsRequest__Output, Ids[]>;

/** Serves `StreamIds`. A stream reads no further request while its last reply is awaited or unread. */
export class IdStreams {
  private readonly open = new Set<IdStream>();

  constructor(
    private readonly service: Service,
    private readonly replies: Replies,
  ) {}

  serve(call: Call): void {
    const stream = new IdStream(this.service, this.replies, call);
    try {
      this.service.access.identify(authorizationOf(call));
    } catch (error) {
      stream.fail(error);
      return;
    }
    this.open.add(stream);
    call.once('cancelled', () => this.open.delete(stream));
    stream.start();
  }

  failAll(error: LeafmintError): void {
    for (const stream of this.open) stream.fail(error);
  }
}

class IdStream {
  private readonly authorization: string | undefined;
  private readonly signal: Hangup;
  /** The reply that the stream is paused for. */
  private pending: Promise<void> | undefined;

  constructor(
    private readonly service: Service,
    private readonly replies: Replies,
    private readonly call: Call,
  ) {
    this.authorization = authorizationOf(call);
    this.signal = signalOf(call);
  }

  start(): void {
    const { call } = this;
    call.on('data', (request) => this.answer(request));
    call.on('drain', () => this.pending || call.resume());
    call.on('end', () => Promise.resolve(this.pending).then(() => call.end()));
  }

  /** Replies that are already written still go out, ahead of the status. */
  fail(error: unknown): void {
    if (this.isOpen) this.call.emit('error', statusOf(this.service, error, this.call));
  }

  private get isOpen(): boolean {
    return !this.call.writableEnded && !this.call.destroyed;
  }

  private answer(request: StreamIdsRequest__Output): void {
    const { call, service } = this;
    if (!this.isOpen) return;
    try {
      const [mode, key, count] = [modeOf(request.mode), request.appkey, Number(request.count)];
      const allowance = service.access.checkDraw(this.authorization, mode, key);
      const ranges = count <= SMALL_REPLY_IDS ? service.allocators.tryIssue(mode, key, count, allowance) : undefined;
      if (ranges && call.write(ranges)) return;
      call.pause();
      if (ranges) return;
      this.replies.makeRoom(call, count);
      this.pending = this.answerLater(service.allocators.issue({ mode, key, count, allowance }, this.signal), count);
    } catch (error) {
      this.fail(error);
    }
  }

  private async answerLater(issuing: Promise<Ids[]>, count: number): Promise<void> {
    try {
      const ranges = await issuing;
      if (this.isOpen) await this.replies.write(this.call, ranges, count);
    } catch (error) {
      this.fail(error);
    }
    this.pending = undefined;
    this.call.resume();
  }
}
