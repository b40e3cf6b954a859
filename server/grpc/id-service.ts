import type { Server, ServerUnaryCall } from '@grpc/grpc-js';
import type { IdServiceHandlers } from '../../core/generated/leafmint/v1/IdService.js';
import type { NextIdRequest__Output } from '../../core/generated/leafmint/v1/NextIdRequest.js';
import type { NextIdsRequest__Output } from '../../core/generated/leafmint/v1/NextIdsRequest.js';
import type { NextUuidsRequest__Output } from '../../core/generated/leafmint/v1/NextUuidsRequest.js';
import { countOf, type Ids, isList } from '../../core/ranges.js';
import { checkCount, MAX_LEASE, type Mode } from '../../core/requests.js';
import { IdService } from '../../core/stubs.js';
import { nextUuidLines } from '../ids/uuid/generate.js';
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

export function addIdService(server: Server, service: Service, streams: IdStreams, replies: Replies): void {
  const { allocators, access } = service;

  /** The mode of a request that its caller may make. */
  function admit(call: DrawCall): Mode {
    const mode = modeOf(call.request.mode);
    access.checkDraw(authorizationOf(call), mode, call.request.appkey);
    return mode;
  }

  async function kindOf(call: DrawCall, mode: Mode): Promise<string> {
    if (mode === 'snowflake') return mode;
    const key = await allocators.segmentsOrFail().open(call.request.appkey, { signal: signalOf(call) });
    return key.record.kind.type;
  }

  function issue(call: DrawCall, count: number): Ids[] | Promise<Ids[]> {
    const mode = admit(call);
    const key = call.request.appkey;
    const held = (ranges: Ids[]): Ids[] => {
      replies.hold(call, count);
      return ranges;
    };
    replies.makeRoom(call, count);
    const ranges = allocators.tryIssue(mode, key, count);
    return ranges ? held(ranges) : allocators.issue({ mode, key, count }, signalOf(call)).then(held);
  }

  const handlers: Pick<IdServiceHandlers, 'Lease' | 'Decode' | 'Describe'> = {
    Lease: unary(service, async ({ appkey, count: asked, immediate, acceptPacked }, call) => {
      const mode = admit(call);
      let count = Number(asked);
      checkCount(count, MAX_LEASE);
      if (!acceptPacked && count > MAX_UNPACKED_IDS && (await kindOf(call, mode)) === 'scrambled') {
        count = MAX_UNPACKED_IDS;
      }
      const ranges = await allocators.lease({ mode, key: appkey, count }, immediate, signalOf(call));
      replies.hold(call, ranges.some(isList) ? countOf(ranges) : ranges.length);
      return {
        ...leasedIds(ranges, acceptPacked),
        origin: service.origin(mode),
        keepMs: allocators.keepMs(mode, appkey),
      };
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
      const mode = admit(call);
      const strict = (await kindOf(call, mode)) === 'strict';
      return { origin: service.origin(mode), strict };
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
