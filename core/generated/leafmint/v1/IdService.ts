// Original file: proto/leafmint/v1/ids.proto

import type * as grpc from '@grpc/grpc-js'
import type { MethodDefinition } from '@grpc/proto-loader'
import type { BoundsRequest as _leafmint_v1_BoundsRequest, BoundsRequest__Output as _leafmint_v1_BoundsRequest__Output } from '../../leafmint/v1/BoundsRequest.js';
import type { BoundsResponse as _leafmint_v1_BoundsResponse, BoundsResponse__Output as _leafmint_v1_BoundsResponse__Output } from '../../leafmint/v1/BoundsResponse.js';
import type { DecodeRequest as _leafmint_v1_DecodeRequest, DecodeRequest__Output as _leafmint_v1_DecodeRequest__Output } from '../../leafmint/v1/DecodeRequest.js';
import type { DecodeResponse as _leafmint_v1_DecodeResponse, DecodeResponse__Output as _leafmint_v1_DecodeResponse__Output } from '../../leafmint/v1/DecodeResponse.js';
import type { DescribeRequest as _leafmint_v1_DescribeRequest, DescribeRequest__Output as _leafmint_v1_DescribeRequest__Output } from '../../leafmint/v1/DescribeRequest.js';
import type { DescribeResponse as _leafmint_v1_DescribeResponse, DescribeResponse__Output as _leafmint_v1_DescribeResponse__Output } from '../../leafmint/v1/DescribeResponse.js';
import type { LeaseRequest as _leafmint_v1_LeaseRequest, LeaseRequest__Output as _leafmint_v1_LeaseRequest__Output } from '../../leafmint/v1/LeaseRequest.js';
import type { LeaseResponse as _leafmint_v1_LeaseResponse, LeaseResponse__Output as _leafmint_v1_LeaseResponse__Output } from '../../leafmint/v1/LeaseResponse.js';
import type { NextIdRequest as _leafmint_v1_NextIdRequest, NextIdRequest__Output as _leafmint_v1_NextIdRequest__Output } from '../../leafmint/v1/NextIdRequest.js';
import type { NextIdResponse as _leafmint_v1_NextIdResponse, NextIdResponse__Output as _leafmint_v1_NextIdResponse__Output } from '../../leafmint/v1/NextIdResponse.js';
import type { NextIdsRequest as _leafmint_v1_NextIdsRequest, NextIdsRequest__Output as _leafmint_v1_NextIdsRequest__Output } from '../../leafmint/v1/NextIdsRequest.js';
import type { NextIdsResponse as _leafmint_v1_NextIdsResponse, NextIdsResponse__Output as _leafmint_v1_NextIdsResponse__Output } from '../../leafmint/v1/NextIdsResponse.js';
import type { NextTextsRequest as _leafmint_v1_NextTextsRequest, NextTextsRequest__Output as _leafmint_v1_NextTextsRequest__Output } from '../../leafmint/v1/NextTextsRequest.js';
import type { NextTextsResponse as _leafmint_v1_NextTextsResponse, NextTextsResponse__Output as _leafmint_v1_NextTextsResponse__Output } from '../../leafmint/v1/NextTextsResponse.js';
import type { NextUuidsRequest as _leafmint_v1_NextUuidsRequest, NextUuidsRequest__Output as _leafmint_v1_NextUuidsRequest__Output } from '../../leafmint/v1/NextUuidsRequest.js';
import type { NextUuidsResponse as _leafmint_v1_NextUuidsResponse, NextUuidsResponse__Output as _leafmint_v1_NextUuidsResponse__Output } from '../../leafmint/v1/NextUuidsResponse.js';
import type { ParseTextRequest as _leafmint_v1_ParseTextRequest, ParseTextRequest__Output as _leafmint_v1_ParseTextRequest__Output } from '../../leafmint/v1/ParseTextRequest.js';
import type { ParseTextResponse as _leafmint_v1_ParseTextResponse, ParseTextResponse__Output as _leafmint_v1_ParseTextResponse__Output } from '../../leafmint/v1/ParseTextResponse.js';
import type { StreamIdsRequest as _leafmint_v1_StreamIdsRequest, StreamIdsRequest__Output as _leafmint_v1_StreamIdsRequest__Output } from '../../leafmint/v1/StreamIdsRequest.js';
import type { StreamIdsResponse as _leafmint_v1_StreamIdsResponse, StreamIdsResponse__Output as _leafmint_v1_StreamIdsResponse__Output } from '../../leafmint/v1/StreamIdsResponse.js';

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
export interface IdServiceClient extends grpc.Client {
  /**
   * Returns the first and last Snowflake ID that a span of time can have, by this server's layout.
   */
  Bounds(argument: _leafmint_v1_BoundsRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_BoundsResponse__Output>): grpc.ClientUnaryCall;
  Bounds(argument: _leafmint_v1_BoundsRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_BoundsResponse__Output>): grpc.ClientUnaryCall;
  Bounds(argument: _leafmint_v1_BoundsRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_BoundsResponse__Output>): grpc.ClientUnaryCall;
  Bounds(argument: _leafmint_v1_BoundsRequest, callback: grpc.requestCallback<_leafmint_v1_BoundsResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns the first and last Snowflake ID that a span of time can have, by this server's layout.
   */
  bounds(argument: _leafmint_v1_BoundsRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_BoundsResponse__Output>): grpc.ClientUnaryCall;
  bounds(argument: _leafmint_v1_BoundsRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_BoundsResponse__Output>): grpc.ClientUnaryCall;
  bounds(argument: _leafmint_v1_BoundsRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_BoundsResponse__Output>): grpc.ClientUnaryCall;
  bounds(argument: _leafmint_v1_BoundsRequest, callback: grpc.requestCallback<_leafmint_v1_BoundsResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Splits a Snowflake ID into its fields, by this server's layout.
   */
  Decode(argument: _leafmint_v1_DecodeRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_DecodeResponse__Output>): grpc.ClientUnaryCall;
  Decode(argument: _leafmint_v1_DecodeRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_DecodeResponse__Output>): grpc.ClientUnaryCall;
  Decode(argument: _leafmint_v1_DecodeRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_DecodeResponse__Output>): grpc.ClientUnaryCall;
  Decode(argument: _leafmint_v1_DecodeRequest, callback: grpc.requestCallback<_leafmint_v1_DecodeResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Splits a Snowflake ID into its fields, by this server's layout.
   */
  decode(argument: _leafmint_v1_DecodeRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_DecodeResponse__Output>): grpc.ClientUnaryCall;
  decode(argument: _leafmint_v1_DecodeRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_DecodeResponse__Output>): grpc.ClientUnaryCall;
  decode(argument: _leafmint_v1_DecodeRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_DecodeResponse__Output>): grpc.ClientUnaryCall;
  decode(argument: _leafmint_v1_DecodeRequest, callback: grpc.requestCallback<_leafmint_v1_DecodeResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Says where this server's IDs come from, without issuing any.
   */
  Describe(argument: _leafmint_v1_DescribeRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_DescribeResponse__Output>): grpc.ClientUnaryCall;
  Describe(argument: _leafmint_v1_DescribeRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_DescribeResponse__Output>): grpc.ClientUnaryCall;
  Describe(argument: _leafmint_v1_DescribeRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_DescribeResponse__Output>): grpc.ClientUnaryCall;
  Describe(argument: _leafmint_v1_DescribeRequest, callback: grpc.requestCallback<_leafmint_v1_DescribeResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Says where this server's IDs come from, without issuing any.
   */
  describe(argument: _leafmint_v1_DescribeRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_DescribeResponse__Output>): grpc.ClientUnaryCall;
  describe(argument: _leafmint_v1_DescribeRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_DescribeResponse__Output>): grpc.ClientUnaryCall;
  describe(argument: _leafmint_v1_DescribeRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_DescribeResponse__Output>): grpc.ClientUnaryCall;
  describe(argument: _leafmint_v1_DescribeRequest, callback: grpc.requestCallback<_leafmint_v1_DescribeResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Gives the caller ranges of IDs to hand out by itself. This is the fastest way to draw IDs.
   */
  Lease(argument: _leafmint_v1_LeaseRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_LeaseResponse__Output>): grpc.ClientUnaryCall;
  Lease(argument: _leafmint_v1_LeaseRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_LeaseResponse__Output>): grpc.ClientUnaryCall;
  Lease(argument: _leafmint_v1_LeaseRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_LeaseResponse__Output>): grpc.ClientUnaryCall;
  Lease(argument: _leafmint_v1_LeaseRequest, callback: grpc.requestCallback<_leafmint_v1_LeaseResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Gives the caller ranges of IDs to hand out by itself. This is the fastest way to draw IDs.
   */
  lease(argument: _leafmint_v1_LeaseRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_LeaseResponse__Output>): grpc.ClientUnaryCall;
  lease(argument: _leafmint_v1_LeaseRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_LeaseResponse__Output>): grpc.ClientUnaryCall;
  lease(argument: _leafmint_v1_LeaseRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_LeaseResponse__Output>): grpc.ClientUnaryCall;
  lease(argument: _leafmint_v1_LeaseRequest, callback: grpc.requestCallback<_leafmint_v1_LeaseResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns one ID.
   */
  NextId(argument: _leafmint_v1_NextIdRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextIdResponse__Output>): grpc.ClientUnaryCall;
  NextId(argument: _leafmint_v1_NextIdRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_NextIdResponse__Output>): grpc.ClientUnaryCall;
  NextId(argument: _leafmint_v1_NextIdRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextIdResponse__Output>): grpc.ClientUnaryCall;
  NextId(argument: _leafmint_v1_NextIdRequest, callback: grpc.requestCallback<_leafmint_v1_NextIdResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns one ID.
   */
  nextId(argument: _leafmint_v1_NextIdRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextIdResponse__Output>): grpc.ClientUnaryCall;
  nextId(argument: _leafmint_v1_NextIdRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_NextIdResponse__Output>): grpc.ClientUnaryCall;
  nextId(argument: _leafmint_v1_NextIdRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextIdResponse__Output>): grpc.ClientUnaryCall;
  nextId(argument: _leafmint_v1_NextIdRequest, callback: grpc.requestCallback<_leafmint_v1_NextIdResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns exactly `count` IDs.
   */
  NextIds(argument: _leafmint_v1_NextIdsRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextIdsResponse__Output>): grpc.ClientUnaryCall;
  NextIds(argument: _leafmint_v1_NextIdsRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_NextIdsResponse__Output>): grpc.ClientUnaryCall;
  NextIds(argument: _leafmint_v1_NextIdsRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextIdsResponse__Output>): grpc.ClientUnaryCall;
  NextIds(argument: _leafmint_v1_NextIdsRequest, callback: grpc.requestCallback<_leafmint_v1_NextIdsResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns exactly `count` IDs.
   */
  nextIds(argument: _leafmint_v1_NextIdsRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextIdsResponse__Output>): grpc.ClientUnaryCall;
  nextIds(argument: _leafmint_v1_NextIdsRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_NextIdsResponse__Output>): grpc.ClientUnaryCall;
  nextIds(argument: _leafmint_v1_NextIdsRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextIdsResponse__Output>): grpc.ClientUnaryCall;
  nextIds(argument: _leafmint_v1_NextIdsRequest, callback: grpc.requestCallback<_leafmint_v1_NextIdsResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns exactly `count` IDs as text: a formatted key's format, and for any other ID its decimal or an alphabet.
   */
  NextTexts(argument: _leafmint_v1_NextTextsRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextTextsResponse__Output>): grpc.ClientUnaryCall;
  NextTexts(argument: _leafmint_v1_NextTextsRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_NextTextsResponse__Output>): grpc.ClientUnaryCall;
  NextTexts(argument: _leafmint_v1_NextTextsRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextTextsResponse__Output>): grpc.ClientUnaryCall;
  NextTexts(argument: _leafmint_v1_NextTextsRequest, callback: grpc.requestCallback<_leafmint_v1_NextTextsResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns exactly `count` IDs as text: a formatted key's format, and for any other ID its decimal or an alphabet.
   */
  nextTexts(argument: _leafmint_v1_NextTextsRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextTextsResponse__Output>): grpc.ClientUnaryCall;
  nextTexts(argument: _leafmint_v1_NextTextsRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_NextTextsResponse__Output>): grpc.ClientUnaryCall;
  nextTexts(argument: _leafmint_v1_NextTextsRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextTextsResponse__Output>): grpc.ClientUnaryCall;
  nextTexts(argument: _leafmint_v1_NextTextsRequest, callback: grpc.requestCallback<_leafmint_v1_NextTextsResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns UUIDs. They need no store.
   */
  NextUuids(argument: _leafmint_v1_NextUuidsRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextUuidsResponse__Output>): grpc.ClientUnaryCall;
  NextUuids(argument: _leafmint_v1_NextUuidsRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_NextUuidsResponse__Output>): grpc.ClientUnaryCall;
  NextUuids(argument: _leafmint_v1_NextUuidsRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextUuidsResponse__Output>): grpc.ClientUnaryCall;
  NextUuids(argument: _leafmint_v1_NextUuidsRequest, callback: grpc.requestCallback<_leafmint_v1_NextUuidsResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns UUIDs. They need no store.
   */
  nextUuids(argument: _leafmint_v1_NextUuidsRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextUuidsResponse__Output>): grpc.ClientUnaryCall;
  nextUuids(argument: _leafmint_v1_NextUuidsRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_NextUuidsResponse__Output>): grpc.ClientUnaryCall;
  nextUuids(argument: _leafmint_v1_NextUuidsRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_NextUuidsResponse__Output>): grpc.ClientUnaryCall;
  nextUuids(argument: _leafmint_v1_NextUuidsRequest, callback: grpc.requestCallback<_leafmint_v1_NextUuidsResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Turns the text of a formatted key back into its date and number. It does not say whether that ID was issued.
   */
  ParseText(argument: _leafmint_v1_ParseTextRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ParseTextResponse__Output>): grpc.ClientUnaryCall;
  ParseText(argument: _leafmint_v1_ParseTextRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ParseTextResponse__Output>): grpc.ClientUnaryCall;
  ParseText(argument: _leafmint_v1_ParseTextRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ParseTextResponse__Output>): grpc.ClientUnaryCall;
  ParseText(argument: _leafmint_v1_ParseTextRequest, callback: grpc.requestCallback<_leafmint_v1_ParseTextResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Turns the text of a formatted key back into its date and number. It does not say whether that ID was issued.
   */
  parseText(argument: _leafmint_v1_ParseTextRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ParseTextResponse__Output>): grpc.ClientUnaryCall;
  parseText(argument: _leafmint_v1_ParseTextRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ParseTextResponse__Output>): grpc.ClientUnaryCall;
  parseText(argument: _leafmint_v1_ParseTextRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ParseTextResponse__Output>): grpc.ClientUnaryCall;
  parseText(argument: _leafmint_v1_ParseTextRequest, callback: grpc.requestCallback<_leafmint_v1_ParseTextResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Answers each request with one reply, in order. The first request that fails ends the stream with its status.
   */
  StreamIds(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_leafmint_v1_StreamIdsRequest, _leafmint_v1_StreamIdsResponse__Output>;
  StreamIds(options?: grpc.CallOptions): grpc.ClientDuplexStream<_leafmint_v1_StreamIdsRequest, _leafmint_v1_StreamIdsResponse__Output>;
  /**
   * Answers each request with one reply, in order. The first request that fails ends the stream with its status.
   */
  streamIds(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_leafmint_v1_StreamIdsRequest, _leafmint_v1_StreamIdsResponse__Output>;
  streamIds(options?: grpc.CallOptions): grpc.ClientDuplexStream<_leafmint_v1_StreamIdsRequest, _leafmint_v1_StreamIdsResponse__Output>;
  
}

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
export interface IdServiceHandlers extends grpc.UntypedServiceImplementation {
  /**
   * Returns the first and last Snowflake ID that a span of time can have, by this server's layout.
   */
  Bounds: grpc.handleUnaryCall<_leafmint_v1_BoundsRequest__Output, _leafmint_v1_BoundsResponse>;
  
  /**
   * Splits a Snowflake ID into its fields, by this server's layout.
   */
  Decode: grpc.handleUnaryCall<_leafmint_v1_DecodeRequest__Output, _leafmint_v1_DecodeResponse>;
  
  /**
   * Says where this server's IDs come from, without issuing any.
   */
  Describe: grpc.handleUnaryCall<_leafmint_v1_DescribeRequest__Output, _leafmint_v1_DescribeResponse>;
  
  /**
   * Gives the caller ranges of IDs to hand out by itself. This is the fastest way to draw IDs.
   */
  Lease: grpc.handleUnaryCall<_leafmint_v1_LeaseRequest__Output, _leafmint_v1_LeaseResponse>;
  
  /**
   * Returns one ID.
   */
  NextId: grpc.handleUnaryCall<_leafmint_v1_NextIdRequest__Output, _leafmint_v1_NextIdResponse>;
  
  /**
   * Returns exactly `count` IDs.
   */
  NextIds: grpc.handleUnaryCall<_leafmint_v1_NextIdsRequest__Output, _leafmint_v1_NextIdsResponse>;
  
  /**
   * Returns exactly `count` IDs as text: a formatted key's format, and for any other ID its decimal or an alphabet.
   */
  NextTexts: grpc.handleUnaryCall<_leafmint_v1_NextTextsRequest__Output, _leafmint_v1_NextTextsResponse>;
  
  /**
   * Returns UUIDs. They need no store.
   */
  NextUuids: grpc.handleUnaryCall<_leafmint_v1_NextUuidsRequest__Output, _leafmint_v1_NextUuidsResponse>;
  
  /**
   * Turns the text of a formatted key back into its date and number. It does not say whether that ID was issued.
   */
  ParseText: grpc.handleUnaryCall<_leafmint_v1_ParseTextRequest__Output, _leafmint_v1_ParseTextResponse>;
  
  /**
   * Answers each request with one reply, in order. The first request that fails ends the stream with its status.
   */
  StreamIds: grpc.handleBidiStreamingCall<_leafmint_v1_StreamIdsRequest__Output, _leafmint_v1_StreamIdsResponse>;
  
}

export interface IdServiceDefinition extends grpc.ServiceDefinition {
  Bounds: MethodDefinition<_leafmint_v1_BoundsRequest, _leafmint_v1_BoundsResponse, _leafmint_v1_BoundsRequest__Output, _leafmint_v1_BoundsResponse__Output>
  Decode: MethodDefinition<_leafmint_v1_DecodeRequest, _leafmint_v1_DecodeResponse, _leafmint_v1_DecodeRequest__Output, _leafmint_v1_DecodeResponse__Output>
  Describe: MethodDefinition<_leafmint_v1_DescribeRequest, _leafmint_v1_DescribeResponse, _leafmint_v1_DescribeRequest__Output, _leafmint_v1_DescribeResponse__Output>
  Lease: MethodDefinition<_leafmint_v1_LeaseRequest, _leafmint_v1_LeaseResponse, _leafmint_v1_LeaseRequest__Output, _leafmint_v1_LeaseResponse__Output>
  NextId: MethodDefinition<_leafmint_v1_NextIdRequest, _leafmint_v1_NextIdResponse, _leafmint_v1_NextIdRequest__Output, _leafmint_v1_NextIdResponse__Output>
  NextIds: MethodDefinition<_leafmint_v1_NextIdsRequest, _leafmint_v1_NextIdsResponse, _leafmint_v1_NextIdsRequest__Output, _leafmint_v1_NextIdsResponse__Output>
  NextTexts: MethodDefinition<_leafmint_v1_NextTextsRequest, _leafmint_v1_NextTextsResponse, _leafmint_v1_NextTextsRequest__Output, _leafmint_v1_NextTextsResponse__Output>
  NextUuids: MethodDefinition<_leafmint_v1_NextUuidsRequest, _leafmint_v1_NextUuidsResponse, _leafmint_v1_NextUuidsRequest__Output, _leafmint_v1_NextUuidsResponse__Output>
  ParseText: MethodDefinition<_leafmint_v1_ParseTextRequest, _leafmint_v1_ParseTextResponse, _leafmint_v1_ParseTextRequest__Output, _leafmint_v1_ParseTextResponse__Output>
  StreamIds: MethodDefinition<_leafmint_v1_StreamIdsRequest, _leafmint_v1_StreamIdsResponse, _leafmint_v1_StreamIdsRequest__Output, _leafmint_v1_StreamIdsResponse__Output>
}
