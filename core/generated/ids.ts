import type * as grpc from '@grpc/grpc-js';
import type { EnumTypeDefinition, MessageTypeDefinition } from '@grpc/proto-loader';

import type { BoundsRequest as _leafmint_v1_BoundsRequest, BoundsRequest__Output as _leafmint_v1_BoundsRequest__Output } from './leafmint/v1/BoundsRequest.js';
import type { BoundsResponse as _leafmint_v1_BoundsResponse, BoundsResponse__Output as _leafmint_v1_BoundsResponse__Output } from './leafmint/v1/BoundsResponse.js';
import type { DecodeRequest as _leafmint_v1_DecodeRequest, DecodeRequest__Output as _leafmint_v1_DecodeRequest__Output } from './leafmint/v1/DecodeRequest.js';
import type { DecodeResponse as _leafmint_v1_DecodeResponse, DecodeResponse__Output as _leafmint_v1_DecodeResponse__Output } from './leafmint/v1/DecodeResponse.js';
import type { DescribeRequest as _leafmint_v1_DescribeRequest, DescribeRequest__Output as _leafmint_v1_DescribeRequest__Output } from './leafmint/v1/DescribeRequest.js';
import type { DescribeResponse as _leafmint_v1_DescribeResponse, DescribeResponse__Output as _leafmint_v1_DescribeResponse__Output } from './leafmint/v1/DescribeResponse.js';
import type { IdServiceClient as _leafmint_v1_IdServiceClient, IdServiceDefinition as _leafmint_v1_IdServiceDefinition } from './leafmint/v1/IdService.js';
import type { LeaseRequest as _leafmint_v1_LeaseRequest, LeaseRequest__Output as _leafmint_v1_LeaseRequest__Output } from './leafmint/v1/LeaseRequest.js';
import type { LeaseResponse as _leafmint_v1_LeaseResponse, LeaseResponse__Output as _leafmint_v1_LeaseResponse__Output } from './leafmint/v1/LeaseResponse.js';
import type { NextIdRequest as _leafmint_v1_NextIdRequest, NextIdRequest__Output as _leafmint_v1_NextIdRequest__Output } from './leafmint/v1/NextIdRequest.js';
import type { NextIdResponse as _leafmint_v1_NextIdResponse, NextIdResponse__Output as _leafmint_v1_NextIdResponse__Output } from './leafmint/v1/NextIdResponse.js';
import type { NextIdsRequest as _leafmint_v1_NextIdsRequest, NextIdsRequest__Output as _leafmint_v1_NextIdsRequest__Output } from './leafmint/v1/NextIdsRequest.js';
import type { NextIdsResponse as _leafmint_v1_NextIdsResponse, NextIdsResponse__Output as _leafmint_v1_NextIdsResponse__Output } from './leafmint/v1/NextIdsResponse.js';
import type { NextTextsRequest as _leafmint_v1_NextTextsRequest, NextTextsRequest__Output as _leafmint_v1_NextTextsRequest__Output } from './leafmint/v1/NextTextsRequest.js';
import type { NextTextsResponse as _leafmint_v1_NextTextsResponse, NextTextsResponse__Output as _leafmint_v1_NextTextsResponse__Output } from './leafmint/v1/NextTextsResponse.js';
import type { NextUuidsRequest as _leafmint_v1_NextUuidsRequest, NextUuidsRequest__Output as _leafmint_v1_NextUuidsRequest__Output } from './leafmint/v1/NextUuidsRequest.js';
import type { NextUuidsResponse as _leafmint_v1_NextUuidsResponse, NextUuidsResponse__Output as _leafmint_v1_NextUuidsResponse__Output } from './leafmint/v1/NextUuidsResponse.js';
import type { Origin as _leafmint_v1_Origin, Origin__Output as _leafmint_v1_Origin__Output } from './leafmint/v1/Origin.js';
import type { ParseTextRequest as _leafmint_v1_ParseTextRequest, ParseTextRequest__Output as _leafmint_v1_ParseTextRequest__Output } from './leafmint/v1/ParseTextRequest.js';
import type { ParseTextResponse as _leafmint_v1_ParseTextResponse, ParseTextResponse__Output as _leafmint_v1_ParseTextResponse__Output } from './leafmint/v1/ParseTextResponse.js';
import type { Range as _leafmint_v1_Range, Range__Output as _leafmint_v1_Range__Output } from './leafmint/v1/Range.js';
import type { StreamIdsRequest as _leafmint_v1_StreamIdsRequest, StreamIdsRequest__Output as _leafmint_v1_StreamIdsRequest__Output } from './leafmint/v1/StreamIdsRequest.js';
import type { StreamIdsResponse as _leafmint_v1_StreamIdsResponse, StreamIdsResponse__Output as _leafmint_v1_StreamIdsResponse__Output } from './leafmint/v1/StreamIdsResponse.js';

type SubtypeConstructor<Constructor extends new (...args: any) => any, Subtype> = {
  new(...args: ConstructorParameters<Constructor>): Subtype;
};

export interface ProtoGrpcType {
  leafmint: {
    v1: {
      BoundsRequest: MessageTypeDefinition<_leafmint_v1_BoundsRequest, _leafmint_v1_BoundsRequest__Output>
      BoundsResponse: MessageTypeDefinition<_leafmint_v1_BoundsResponse, _leafmint_v1_BoundsResponse__Output>
      DecodeRequest: MessageTypeDefinition<_leafmint_v1_DecodeRequest, _leafmint_v1_DecodeRequest__Output>
      DecodeResponse: MessageTypeDefinition<_leafmint_v1_DecodeResponse, _leafmint_v1_DecodeResponse__Output>
      DescribeRequest: MessageTypeDefinition<_leafmint_v1_DescribeRequest, _leafmint_v1_DescribeRequest__Output>
      DescribeResponse: MessageTypeDefinition<_leafmint_v1_DescribeResponse, _leafmint_v1_DescribeResponse__Output>
      /**
       * Hands out IDs that never repeat. Every call is safe to retry: a lost reply leaves a gap, never a repeat.
       * 
       * IDs are positive and reach 2^63 - 1, so keep them in a 64-bit integer, never in a double.
       * A server that wants a token reads it from the metadata "authorization: Bearer TOKEN".
       * 
       * Statuses:
       * INVALID_ARGUMENT     a bad key, count or mode
       * NOT_FOUND            no such key; asking for an ID never creates one
       * OUT_OF_RANGE         the key, or the Snowflake timestamp bits, are used up
       * FAILED_PRECONDITION  the mode is off, the key is disabled, or a store is unsafe; the message says what to do
       * UNAVAILABLE          no stock and no store, or the server is stopping; retry, on another server if there is one
       * RESOURCE_EXHAUSTED   too many calls are waiting; retry after a pause
       * UNAUTHENTICATED      no token, or an unknown one
       * PERMISSION_DENIED    the token does not cover this key or call
       */
      IdService: SubtypeConstructor<typeof grpc.Client, _leafmint_v1_IdServiceClient> & { service: _leafmint_v1_IdServiceDefinition }
      LeaseRequest: MessageTypeDefinition<_leafmint_v1_LeaseRequest, _leafmint_v1_LeaseRequest__Output>
      LeaseResponse: MessageTypeDefinition<_leafmint_v1_LeaseResponse, _leafmint_v1_LeaseResponse__Output>
      Mode: EnumTypeDefinition
      NextIdRequest: MessageTypeDefinition<_leafmint_v1_NextIdRequest, _leafmint_v1_NextIdRequest__Output>
      NextIdResponse: MessageTypeDefinition<_leafmint_v1_NextIdResponse, _leafmint_v1_NextIdResponse__Output>
      NextIdsRequest: MessageTypeDefinition<_leafmint_v1_NextIdsRequest, _leafmint_v1_NextIdsRequest__Output>
      NextIdsResponse: MessageTypeDefinition<_leafmint_v1_NextIdsResponse, _leafmint_v1_NextIdsResponse__Output>
      NextTextsRequest: MessageTypeDefinition<_leafmint_v1_NextTextsRequest, _leafmint_v1_NextTextsRequest__Output>
      NextTextsResponse: MessageTypeDefinition<_leafmint_v1_NextTextsResponse, _leafmint_v1_NextTextsResponse__Output>
      NextUuidsRequest: MessageTypeDefinition<_leafmint_v1_NextUuidsRequest, _leafmint_v1_NextUuidsRequest__Output>
      NextUuidsResponse: MessageTypeDefinition<_leafmint_v1_NextUuidsResponse, _leafmint_v1_NextUuidsResponse__Output>
      Origin: MessageTypeDefinition<_leafmint_v1_Origin, _leafmint_v1_Origin__Output>
      ParseTextRequest: MessageTypeDefinition<_leafmint_v1_ParseTextRequest, _leafmint_v1_ParseTextRequest__Output>
      ParseTextResponse: MessageTypeDefinition<_leafmint_v1_ParseTextResponse, _leafmint_v1_ParseTextResponse__Output>
      Range: MessageTypeDefinition<_leafmint_v1_Range, _leafmint_v1_Range__Output>
      StreamIdsRequest: MessageTypeDefinition<_leafmint_v1_StreamIdsRequest, _leafmint_v1_StreamIdsRequest__Output>
      StreamIdsResponse: MessageTypeDefinition<_leafmint_v1_StreamIdsResponse, _leafmint_v1_StreamIdsResponse__Output>
    }
  }
}

