import type { Server, ServerUnaryCall } from '@grpc/grpc-js';
import type { IdServiceHandlers } from '../../core/generated/leafmint/v1/IdService.js';
import type { NextIdRequest__Output } from '../../core/generated/leafmint/v1/NextIdRequest.js';
import type { NextIdsRequest__Output } from '../../core/generated/leafmint/v1/NextIdsRequest.js';
import type { NextTextsRequest__Output } from '../../core/generated/leafmint/v1/NextTextsRequest.js';
import type { NextTextsResponse } from '../../core/generated/leafmint/v1/NextTextsResponse.js';
import type { NextUuidsRequest__Output } from '../../core/generated/leafmint/v1/NextUuidsRequest.js';
import { countOf, type Ids, isList } from '../../core/ranges.js';
import { checkCount, MAX_BATCH, MAX_LEASE, type Mode } from '../../core/requests.js';
import { IdService } from '../../core/stubs.js';
import type { Allowance } from '../ids/allocators.js';
import { decimalLines } from '../ids/decimal-lines.js';
import type { Format } from '../ids/format/format.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { nextUuidLines } from '../ids/uuid/generate.js';
import { weightOf } from '../service/reply-budget.js';
import type { Service } from '../service/service.js';
import { authorizationOf, modeOf, signalOf, unary } from './calls.js';
import { encodeId, encodeIds } from './id-codec.js';
import type { IdStreams } from './id-streams.js';
import { leasedIds, MAX_UNPACKED_IDS } from './lease-codec.js';
import type { Replies } from './replies.js';
import { encodeUuids } from './uuid-codec.js';

type DrawCall = ServerUnaryCall<NextIdRequest__Output, unknown>;

/** A UUID's text takes as much room as this many IDs. */
const IDS_PER_UUID = 4;
/** Both keep a reply of the longest texts within the 4 MB that gRPC clients take by default. */
const MAX_TEXTS = 10_000;
const MAX_LEASED_TEXT_BYTES = 1_000_000;

export function addIdService(server: Server, service: Service, streams: IdStreams, replies: Replies): void {
  const { allocators, access } = service;

  function admit(call: DrawCall, mode: Mode): Allowance {
    return access.checkDraw(authorizationOf(call), mode, call.request.appkey);
  }

  async function keyOf(call: DrawCall, mode: Mode): Promise<KeyRecord | undefined> {
    if (mode === 'snowflake') return undefined;
    return (await allocators.segmentsOrFail().open(call.request.appkey, { signal: signalOf(call) })).record;
  }

  function issue(call: DrawCall, count: number): Ids[] | Promise<Ids[]> {
    const mode = modeOf(call.request.mode);
    const allowance = admit(call, mode);
    const key = call.request.appkey;
    const held = (ranges: Ids[]): Ids[] => {
      replies.hold(call, count);
      return ranges;
    };
    replies.makeRoom(call, count);
    const ranges = allocators.tryIssue(mode, key, count, allowance);
    return ranges ? held(ranges) : allocators.issue({ mode, key, count, allowance }, signalOf(call)).then(held);
  }

  const handlers: Pick<IdServiceHandlers, 'Lease' | 'Decode' | 'Bounds' | 'ParseText' | 'Describe'> = {
    Lease: unary(service, async ({ appkey, count: asked, immediate, acceptPacked, withText, alphabet }, call) => {
      const mode = modeOf(call.request.mode);
      const allowance = admit(call, mode);
      let count = Number(asked);
      checkCount(count, MAX_LEASE);
      const key = count > MAX_UNPACKED_IDS ? await keyOf(call, mode) : undefined;
      if (!acceptPacked && key?.kind.type === 'scrambled') count = MAX_UNPACKED_IDS;
      const formatOf = (): Format | undefined => (withText ? allocators.formatOf(mode, appkey, alphabet) : undefined);
      const lineBytes = formatOf()?.lineBytes;
      if (lineBytes) count = Math.min(count, MAX_BATCH, Math.floor(MAX_LEASED_TEXT_BYTES / lineBytes));
      const ranges = await allocators.lease({ mode, key: appkey, count, allowance }, immediate, signalOf(call));
      const lines = formatOf()?.lines(ranges);
      replies.hold(call, lines ? weightOf(lines.length) : ranges.some(isList) ? countOf(ranges) : ranges.length);
      return {
        ...leasedIds(ranges, acceptPacked),
        textLines: lines?.toString(),
        origin: service.origin(mode, appkey),
        keepMs: allocators.keepMs(mode, appkey, ranges),
      };
    }),

    Bounds: unary(service, ({ fromMs, toMs }, call) => {
      access.identify(authorizationOf(call));
      const { first, last } = service.layout.bounds(Number(fromMs), Number(toMs));
      return { first: String(first), last: String(last) };
    }),

    ParseText: unary(service, async ({ appkey, text }, call) => {
      access.checkDraw(authorizationOf(call), 'segment', appkey);
      const parsed = await allocators.segmentsOrFail().admin.parse(appkey, text);
      return { ...parsed, id: String(parsed.id), sequence: String(parsed.sequence) };
    }),

    Decode: unary(service, ({ id }, call) => {
      access.identify(authorizationOf(call));
      return service.layout.decode(BigInt(id));
    }),

    Describe: unary(service, async (request, call) => {
      if (request.appkey === '' && modeOf(request.mode) === 'segment') {
        // No key is named: the caller only wants to know which fleet this is.
        access.identify(authorizationOf(call));
        return { origin: service.origin(allocators.segments ? 'segment' : 'snowflake') };
      }
      const mode = modeOf(request.mode);
      admit(call, mode);
      const key = await keyOf(call, mode);
      return {
        origin: service.origin(mode, request.appkey),
        strict: key?.kind.type === 'strict',
        formatted: !!key?.format,
      };
    }),
  };

  const definition = IdService.service;
  server.addService(
    {
      ...definition,
      NextId: { ...definition.NextId, responseSerialize: encodeId },
      NextIds: { ...definition.NextIds, responseSerialize: encodeIds },
      NextUuids: { ...definition.NextUuids, responseSerialize: encodeUuids },
      StreamIds: { ...definition.StreamIds, responseSerialize: encodeIds },
    },
    {
      ...handlers,
      NextId: unary<NextIdRequest__Output, Ids[]>(service, (_request, call) => issue(call, 1)),
      NextIds: unary<NextIdsRequest__Output, Ids[]>(service, ({ count }, call) => issue(call, Number(count))),
      NextTexts: unary<NextTextsRequest__Output, NextTextsResponse>(service, async (request, call) => {
        const { appkey, alphabet } = request;
        const [mode, count] = [modeOf(request.mode), Number(request.count) || 1];
        const allowance = admit(call, mode);
        checkCount(count, MAX_TEXTS);
        allocators.formatOf(mode, appkey, alphabet); // A wrong alphabet must use up no IDs.
        const ids =
          allocators.tryIssue(mode, appkey, count, allowance) ??
          (await allocators.issue({ mode, key: appkey, count, allowance }, signalOf(call)));
        const lines = allocators.formatOf(mode, appkey, alphabet)?.lines(ids) ?? decimalLines(ids);
        replies.hold(call, weightOf(lines.length));
        return { texts: lines.toString('utf8', 0, lines.length - 1).split('\n') };
      }),
      NextUuids: unary<NextUuidsRequest__Output, Buffer>(service, (request, call) => {
        access.identify(authorizationOf(call));
        const count = Number(request.count) || 1;
        replies.hold(call, count * IDS_PER_UUID);
        return nextUuidLines({ ...request, count });
      }),
      StreamIds: (call: Parameters<IdStreams['serve']>[0]) => streams.serve(call),
    },
  );
}
