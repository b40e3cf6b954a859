package io.leafmint.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Hands out IDs that never repeat. Every call is safe to retry: a lost reply leaves a gap, never a repeat.
 * IDs are positive and reach 2^63 - 1, so keep them in a 64-bit integer, never in a double.
 * A server that wants a token reads it from the metadata "authorization: Bearer TOKEN".
 * Statuses:
 *   INVALID_ARGUMENT     a bad key, count or mode
 *   NOT_FOUND            no such key; asking for an ID never creates one
 *   OUT_OF_RANGE         the key, or the Snowflake timestamp bits, are used up
 *   FAILED_PRECONDITION  the mode is off, the key is disabled, or a store is unsafe; the message says what to do
 *   UNAVAILABLE          no stock and no store, or the server is stopping; retry, on another server if there is one
 *   RESOURCE_EXHAUSTED   too many calls are waiting; retry after a pause
 *   UNAUTHENTICATED      no token, or an unknown one
 *   PERMISSION_DENIED    the token does not cover this key or call
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class IdServiceGrpc {

  private IdServiceGrpc() {}

  public static final String SERVICE_NAME = "leafmint.v1.IdService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.NextIdRequest,
      io.leafmint.v1.NextIdResponse> getNextIdMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "NextId",
      requestType = io.leafmint.v1.NextIdRequest.class,
      responseType = io.leafmint.v1.NextIdResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.NextIdRequest,
      io.leafmint.v1.NextIdResponse> getNextIdMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.NextIdRequest, io.leafmint.v1.NextIdResponse> getNextIdMethod;
    if ((getNextIdMethod = IdServiceGrpc.getNextIdMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getNextIdMethod = IdServiceGrpc.getNextIdMethod) == null) {
          IdServiceGrpc.getNextIdMethod = getNextIdMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.NextIdRequest, io.leafmint.v1.NextIdResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "NextId"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.NextIdRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.NextIdResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("NextId"))
              .build();
        }
      }
    }
    return getNextIdMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.NextIdsRequest,
      io.leafmint.v1.NextIdsResponse> getNextIdsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "NextIds",
      requestType = io.leafmint.v1.NextIdsRequest.class,
      responseType = io.leafmint.v1.NextIdsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.NextIdsRequest,
      io.leafmint.v1.NextIdsResponse> getNextIdsMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.NextIdsRequest, io.leafmint.v1.NextIdsResponse> getNextIdsMethod;
    if ((getNextIdsMethod = IdServiceGrpc.getNextIdsMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getNextIdsMethod = IdServiceGrpc.getNextIdsMethod) == null) {
          IdServiceGrpc.getNextIdsMethod = getNextIdsMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.NextIdsRequest, io.leafmint.v1.NextIdsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "NextIds"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.NextIdsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.NextIdsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("NextIds"))
              .build();
        }
      }
    }
    return getNextIdsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.NextTextsRequest,
      io.leafmint.v1.NextTextsResponse> getNextTextsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "NextTexts",
      requestType = io.leafmint.v1.NextTextsRequest.class,
      responseType = io.leafmint.v1.NextTextsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.NextTextsRequest,
      io.leafmint.v1.NextTextsResponse> getNextTextsMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.NextTextsRequest, io.leafmint.v1.NextTextsResponse> getNextTextsMethod;
    if ((getNextTextsMethod = IdServiceGrpc.getNextTextsMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getNextTextsMethod = IdServiceGrpc.getNextTextsMethod) == null) {
          IdServiceGrpc.getNextTextsMethod = getNextTextsMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.NextTextsRequest, io.leafmint.v1.NextTextsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "NextTexts"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.NextTextsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.NextTextsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("NextTexts"))
              .build();
        }
      }
    }
    return getNextTextsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.LeaseRequest,
      io.leafmint.v1.LeaseResponse> getLeaseMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Lease",
      requestType = io.leafmint.v1.LeaseRequest.class,
      responseType = io.leafmint.v1.LeaseResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.LeaseRequest,
      io.leafmint.v1.LeaseResponse> getLeaseMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.LeaseRequest, io.leafmint.v1.LeaseResponse> getLeaseMethod;
    if ((getLeaseMethod = IdServiceGrpc.getLeaseMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getLeaseMethod = IdServiceGrpc.getLeaseMethod) == null) {
          IdServiceGrpc.getLeaseMethod = getLeaseMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.LeaseRequest, io.leafmint.v1.LeaseResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Lease"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.LeaseRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.LeaseResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("Lease"))
              .build();
        }
      }
    }
    return getLeaseMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.StreamIdsRequest,
      io.leafmint.v1.StreamIdsResponse> getStreamIdsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "StreamIds",
      requestType = io.leafmint.v1.StreamIdsRequest.class,
      responseType = io.leafmint.v1.StreamIdsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.StreamIdsRequest,
      io.leafmint.v1.StreamIdsResponse> getStreamIdsMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.StreamIdsRequest, io.leafmint.v1.StreamIdsResponse> getStreamIdsMethod;
    if ((getStreamIdsMethod = IdServiceGrpc.getStreamIdsMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getStreamIdsMethod = IdServiceGrpc.getStreamIdsMethod) == null) {
          IdServiceGrpc.getStreamIdsMethod = getStreamIdsMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.StreamIdsRequest, io.leafmint.v1.StreamIdsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "StreamIds"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.StreamIdsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.StreamIdsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("StreamIds"))
              .build();
        }
      }
    }
    return getStreamIdsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.NextUuidsRequest,
      io.leafmint.v1.NextUuidsResponse> getNextUuidsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "NextUuids",
      requestType = io.leafmint.v1.NextUuidsRequest.class,
      responseType = io.leafmint.v1.NextUuidsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.NextUuidsRequest,
      io.leafmint.v1.NextUuidsResponse> getNextUuidsMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.NextUuidsRequest, io.leafmint.v1.NextUuidsResponse> getNextUuidsMethod;
    if ((getNextUuidsMethod = IdServiceGrpc.getNextUuidsMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getNextUuidsMethod = IdServiceGrpc.getNextUuidsMethod) == null) {
          IdServiceGrpc.getNextUuidsMethod = getNextUuidsMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.NextUuidsRequest, io.leafmint.v1.NextUuidsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "NextUuids"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.NextUuidsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.NextUuidsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("NextUuids"))
              .build();
        }
      }
    }
    return getNextUuidsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.DecodeRequest,
      io.leafmint.v1.DecodeResponse> getDecodeMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Decode",
      requestType = io.leafmint.v1.DecodeRequest.class,
      responseType = io.leafmint.v1.DecodeResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.DecodeRequest,
      io.leafmint.v1.DecodeResponse> getDecodeMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.DecodeRequest, io.leafmint.v1.DecodeResponse> getDecodeMethod;
    if ((getDecodeMethod = IdServiceGrpc.getDecodeMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getDecodeMethod = IdServiceGrpc.getDecodeMethod) == null) {
          IdServiceGrpc.getDecodeMethod = getDecodeMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.DecodeRequest, io.leafmint.v1.DecodeResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Decode"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.DecodeRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.DecodeResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("Decode"))
              .build();
        }
      }
    }
    return getDecodeMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.BoundsRequest,
      io.leafmint.v1.BoundsResponse> getBoundsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Bounds",
      requestType = io.leafmint.v1.BoundsRequest.class,
      responseType = io.leafmint.v1.BoundsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.BoundsRequest,
      io.leafmint.v1.BoundsResponse> getBoundsMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.BoundsRequest, io.leafmint.v1.BoundsResponse> getBoundsMethod;
    if ((getBoundsMethod = IdServiceGrpc.getBoundsMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getBoundsMethod = IdServiceGrpc.getBoundsMethod) == null) {
          IdServiceGrpc.getBoundsMethod = getBoundsMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.BoundsRequest, io.leafmint.v1.BoundsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Bounds"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.BoundsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.BoundsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("Bounds"))
              .build();
        }
      }
    }
    return getBoundsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.ParseTextRequest,
      io.leafmint.v1.ParseTextResponse> getParseTextMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ParseText",
      requestType = io.leafmint.v1.ParseTextRequest.class,
      responseType = io.leafmint.v1.ParseTextResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.ParseTextRequest,
      io.leafmint.v1.ParseTextResponse> getParseTextMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.ParseTextRequest, io.leafmint.v1.ParseTextResponse> getParseTextMethod;
    if ((getParseTextMethod = IdServiceGrpc.getParseTextMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getParseTextMethod = IdServiceGrpc.getParseTextMethod) == null) {
          IdServiceGrpc.getParseTextMethod = getParseTextMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.ParseTextRequest, io.leafmint.v1.ParseTextResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ParseText"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.ParseTextRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.ParseTextResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("ParseText"))
              .build();
        }
      }
    }
    return getParseTextMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.leafmint.v1.DescribeRequest,
      io.leafmint.v1.DescribeResponse> getDescribeMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Describe",
      requestType = io.leafmint.v1.DescribeRequest.class,
      responseType = io.leafmint.v1.DescribeResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.leafmint.v1.DescribeRequest,
      io.leafmint.v1.DescribeResponse> getDescribeMethod() {
    io.grpc.MethodDescriptor<io.leafmint.v1.DescribeRequest, io.leafmint.v1.DescribeResponse> getDescribeMethod;
    if ((getDescribeMethod = IdServiceGrpc.getDescribeMethod) == null) {
      synchronized (IdServiceGrpc.class) {
        if ((getDescribeMethod = IdServiceGrpc.getDescribeMethod) == null) {
          IdServiceGrpc.getDescribeMethod = getDescribeMethod =
              io.grpc.MethodDescriptor.<io.leafmint.v1.DescribeRequest, io.leafmint.v1.DescribeResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Describe"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.DescribeRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.leafmint.v1.DescribeResponse.getDefaultInstance()))
              .setSchemaDescriptor(new IdServiceMethodDescriptorSupplier("Describe"))
              .build();
        }
      }
    }
    return getDescribeMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static IdServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<IdServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<IdServiceStub>() {
        @java.lang.Override
        public IdServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new IdServiceStub(channel, callOptions);
        }
      };
    return IdServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static IdServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<IdServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<IdServiceBlockingStub>() {
        @java.lang.Override
        public IdServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new IdServiceBlockingStub(channel, callOptions);
        }
      };
    return IdServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static IdServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<IdServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<IdServiceFutureStub>() {
        @java.lang.Override
        public IdServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new IdServiceFutureStub(channel, callOptions);
        }
      };
    return IdServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Hands out IDs that never repeat. Every call is safe to retry: a lost reply leaves a gap, never a repeat.
   * IDs are positive and reach 2^63 - 1, so keep them in a 64-bit integer, never in a double.
   * A server that wants a token reads it from the metadata "authorization: Bearer TOKEN".
   * Statuses:
   *   INVALID_ARGUMENT     a bad key, count or mode
   *   NOT_FOUND            no such key; asking for an ID never creates one
   *   OUT_OF_RANGE         the key, or the Snowflake timestamp bits, are used up
   *   FAILED_PRECONDITION  the mode is off, the key is disabled, or a store is unsafe; the message says what to do
   *   UNAVAILABLE          no stock and no store, or the server is stopping; retry, on another server if there is one
   *   RESOURCE_EXHAUSTED   too many calls are waiting; retry after a pause
   *   UNAUTHENTICATED      no token, or an unknown one
   *   PERMISSION_DENIED    the token does not cover this key or call
   * </pre>
   */
  public static abstract class IdServiceImplBase implements io.grpc.BindableService {

    /**
     * <pre>
     * Returns one ID.
     * </pre>
     */
    public void nextId(io.leafmint.v1.NextIdRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.NextIdResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getNextIdMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns exactly `count` IDs.
     * </pre>
     */
    public void nextIds(io.leafmint.v1.NextIdsRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.NextIdsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getNextIdsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns exactly `count` IDs as text: a formatted key's format, and for any other ID its decimal or an alphabet.
     * </pre>
     */
    public void nextTexts(io.leafmint.v1.NextTextsRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.NextTextsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getNextTextsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Gives the caller ranges of IDs to hand out by itself. This is the fastest way to draw IDs.
     * </pre>
     */
    public void lease(io.leafmint.v1.LeaseRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.LeaseResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getLeaseMethod(), responseObserver);
    }

    /**
     * <pre>
     * Answers each request with one reply, in order. The first request that fails ends the stream with its status.
     * </pre>
     */
    public io.grpc.stub.StreamObserver<io.leafmint.v1.StreamIdsRequest> streamIds(
        io.grpc.stub.StreamObserver<io.leafmint.v1.StreamIdsResponse> responseObserver) {
      return io.grpc.stub.ServerCalls.asyncUnimplementedStreamingCall(getStreamIdsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns UUIDs. They need no store.
     * </pre>
     */
    public void nextUuids(io.leafmint.v1.NextUuidsRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.NextUuidsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getNextUuidsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Splits a Snowflake ID into its fields, by this server's layout.
     * </pre>
     */
    public void decode(io.leafmint.v1.DecodeRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.DecodeResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDecodeMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns the first and last Snowflake ID that a span of time can have, by this server's layout.
     * </pre>
     */
    public void bounds(io.leafmint.v1.BoundsRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.BoundsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getBoundsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Turns the text of a formatted key back into its date and number. It does not say whether that ID was issued.
     * </pre>
     */
    public void parseText(io.leafmint.v1.ParseTextRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.ParseTextResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getParseTextMethod(), responseObserver);
    }

    /**
     * <pre>
     * Says where this server's IDs come from, without issuing any.
     * </pre>
     */
    public void describe(io.leafmint.v1.DescribeRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.DescribeResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDescribeMethod(), responseObserver);
    }

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return io.grpc.ServerServiceDefinition.builder(getServiceDescriptor())
          .addMethod(
            getNextIdMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.NextIdRequest,
                io.leafmint.v1.NextIdResponse>(
                  this, METHODID_NEXT_ID)))
          .addMethod(
            getNextIdsMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.NextIdsRequest,
                io.leafmint.v1.NextIdsResponse>(
                  this, METHODID_NEXT_IDS)))
          .addMethod(
            getNextTextsMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.NextTextsRequest,
                io.leafmint.v1.NextTextsResponse>(
                  this, METHODID_NEXT_TEXTS)))
          .addMethod(
            getLeaseMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.LeaseRequest,
                io.leafmint.v1.LeaseResponse>(
                  this, METHODID_LEASE)))
          .addMethod(
            getStreamIdsMethod(),
            io.grpc.stub.ServerCalls.asyncBidiStreamingCall(
              new MethodHandlers<
                io.leafmint.v1.StreamIdsRequest,
                io.leafmint.v1.StreamIdsResponse>(
                  this, METHODID_STREAM_IDS)))
          .addMethod(
            getNextUuidsMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.NextUuidsRequest,
                io.leafmint.v1.NextUuidsResponse>(
                  this, METHODID_NEXT_UUIDS)))
          .addMethod(
            getDecodeMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.DecodeRequest,
                io.leafmint.v1.DecodeResponse>(
                  this, METHODID_DECODE)))
          .addMethod(
            getBoundsMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.BoundsRequest,
                io.leafmint.v1.BoundsResponse>(
                  this, METHODID_BOUNDS)))
          .addMethod(
            getParseTextMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.ParseTextRequest,
                io.leafmint.v1.ParseTextResponse>(
                  this, METHODID_PARSE_TEXT)))
          .addMethod(
            getDescribeMethod(),
            io.grpc.stub.ServerCalls.asyncUnaryCall(
              new MethodHandlers<
                io.leafmint.v1.DescribeRequest,
                io.leafmint.v1.DescribeResponse>(
                  this, METHODID_DESCRIBE)))
          .build();
    }
  }

  /**
   * <pre>
   * Hands out IDs that never repeat. Every call is safe to retry: a lost reply leaves a gap, never a repeat.
   * IDs are positive and reach 2^63 - 1, so keep them in a 64-bit integer, never in a double.
   * A server that wants a token reads it from the metadata "authorization: Bearer TOKEN".
   * Statuses:
   *   INVALID_ARGUMENT     a bad key, count or mode
   *   NOT_FOUND            no such key; asking for an ID never creates one
   *   OUT_OF_RANGE         the key, or the Snowflake timestamp bits, are used up
   *   FAILED_PRECONDITION  the mode is off, the key is disabled, or a store is unsafe; the message says what to do
   *   UNAVAILABLE          no stock and no store, or the server is stopping; retry, on another server if there is one
   *   RESOURCE_EXHAUSTED   too many calls are waiting; retry after a pause
   *   UNAUTHENTICATED      no token, or an unknown one
   *   PERMISSION_DENIED    the token does not cover this key or call
   * </pre>
   */
  public static final class IdServiceStub extends io.grpc.stub.AbstractAsyncStub<IdServiceStub> {
    private IdServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected IdServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new IdServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Returns one ID.
     * </pre>
     */
    public void nextId(io.leafmint.v1.NextIdRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.NextIdResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getNextIdMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns exactly `count` IDs.
     * </pre>
     */
    public void nextIds(io.leafmint.v1.NextIdsRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.NextIdsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getNextIdsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns exactly `count` IDs as text: a formatted key's format, and for any other ID its decimal or an alphabet.
     * </pre>
     */
    public void nextTexts(io.leafmint.v1.NextTextsRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.NextTextsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getNextTextsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Gives the caller ranges of IDs to hand out by itself. This is the fastest way to draw IDs.
     * </pre>
     */
    public void lease(io.leafmint.v1.LeaseRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.LeaseResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getLeaseMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Answers each request with one reply, in order. The first request that fails ends the stream with its status.
     * </pre>
     */
    public io.grpc.stub.StreamObserver<io.leafmint.v1.StreamIdsRequest> streamIds(
        io.grpc.stub.StreamObserver<io.leafmint.v1.StreamIdsResponse> responseObserver) {
      return io.grpc.stub.ClientCalls.asyncBidiStreamingCall(
          getChannel().newCall(getStreamIdsMethod(), getCallOptions()), responseObserver);
    }

    /**
     * <pre>
     * Returns UUIDs. They need no store.
     * </pre>
     */
    public void nextUuids(io.leafmint.v1.NextUuidsRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.NextUuidsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getNextUuidsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Splits a Snowflake ID into its fields, by this server's layout.
     * </pre>
     */
    public void decode(io.leafmint.v1.DecodeRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.DecodeResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDecodeMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns the first and last Snowflake ID that a span of time can have, by this server's layout.
     * </pre>
     */
    public void bounds(io.leafmint.v1.BoundsRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.BoundsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getBoundsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Turns the text of a formatted key back into its date and number. It does not say whether that ID was issued.
     * </pre>
     */
    public void parseText(io.leafmint.v1.ParseTextRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.ParseTextResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getParseTextMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Says where this server's IDs come from, without issuing any.
     * </pre>
     */
    public void describe(io.leafmint.v1.DescribeRequest request,
        io.grpc.stub.StreamObserver<io.leafmint.v1.DescribeResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDescribeMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * <pre>
   * Hands out IDs that never repeat. Every call is safe to retry: a lost reply leaves a gap, never a repeat.
   * IDs are positive and reach 2^63 - 1, so keep them in a 64-bit integer, never in a double.
   * A server that wants a token reads it from the metadata "authorization: Bearer TOKEN".
   * Statuses:
   *   INVALID_ARGUMENT     a bad key, count or mode
   *   NOT_FOUND            no such key; asking for an ID never creates one
   *   OUT_OF_RANGE         the key, or the Snowflake timestamp bits, are used up
   *   FAILED_PRECONDITION  the mode is off, the key is disabled, or a store is unsafe; the message says what to do
   *   UNAVAILABLE          no stock and no store, or the server is stopping; retry, on another server if there is one
   *   RESOURCE_EXHAUSTED   too many calls are waiting; retry after a pause
   *   UNAUTHENTICATED      no token, or an unknown one
   *   PERMISSION_DENIED    the token does not cover this key or call
   * </pre>
   */
  public static final class IdServiceBlockingStub extends io.grpc.stub.AbstractBlockingStub<IdServiceBlockingStub> {
    private IdServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected IdServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new IdServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Returns one ID.
     * </pre>
     */
    public io.leafmint.v1.NextIdResponse nextId(io.leafmint.v1.NextIdRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getNextIdMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns exactly `count` IDs.
     * </pre>
     */
    public io.leafmint.v1.NextIdsResponse nextIds(io.leafmint.v1.NextIdsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getNextIdsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns exactly `count` IDs as text: a formatted key's format, and for any other ID its decimal or an alphabet.
     * </pre>
     */
    public io.leafmint.v1.NextTextsResponse nextTexts(io.leafmint.v1.NextTextsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getNextTextsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Gives the caller ranges of IDs to hand out by itself. This is the fastest way to draw IDs.
     * </pre>
     */
    public io.leafmint.v1.LeaseResponse lease(io.leafmint.v1.LeaseRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getLeaseMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns UUIDs. They need no store.
     * </pre>
     */
    public io.leafmint.v1.NextUuidsResponse nextUuids(io.leafmint.v1.NextUuidsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getNextUuidsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Splits a Snowflake ID into its fields, by this server's layout.
     * </pre>
     */
    public io.leafmint.v1.DecodeResponse decode(io.leafmint.v1.DecodeRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDecodeMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns the first and last Snowflake ID that a span of time can have, by this server's layout.
     * </pre>
     */
    public io.leafmint.v1.BoundsResponse bounds(io.leafmint.v1.BoundsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getBoundsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Turns the text of a formatted key back into its date and number. It does not say whether that ID was issued.
     * </pre>
     */
    public io.leafmint.v1.ParseTextResponse parseText(io.leafmint.v1.ParseTextRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getParseTextMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says where this server's IDs come from, without issuing any.
     * </pre>
     */
    public io.leafmint.v1.DescribeResponse describe(io.leafmint.v1.DescribeRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDescribeMethod(), getCallOptions(), request);
    }
  }

  /**
   * <pre>
   * Hands out IDs that never repeat. Every call is safe to retry: a lost reply leaves a gap, never a repeat.
   * IDs are positive and reach 2^63 - 1, so keep them in a 64-bit integer, never in a double.
   * A server that wants a token reads it from the metadata "authorization: Bearer TOKEN".
   * Statuses:
   *   INVALID_ARGUMENT     a bad key, count or mode
   *   NOT_FOUND            no such key; asking for an ID never creates one
   *   OUT_OF_RANGE         the key, or the Snowflake timestamp bits, are used up
   *   FAILED_PRECONDITION  the mode is off, the key is disabled, or a store is unsafe; the message says what to do
   *   UNAVAILABLE          no stock and no store, or the server is stopping; retry, on another server if there is one
   *   RESOURCE_EXHAUSTED   too many calls are waiting; retry after a pause
   *   UNAUTHENTICATED      no token, or an unknown one
   *   PERMISSION_DENIED    the token does not cover this key or call
   * </pre>
   */
  public static final class IdServiceFutureStub extends io.grpc.stub.AbstractFutureStub<IdServiceFutureStub> {
    private IdServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected IdServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new IdServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Returns one ID.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.NextIdResponse> nextId(
        io.leafmint.v1.NextIdRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getNextIdMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns exactly `count` IDs.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.NextIdsResponse> nextIds(
        io.leafmint.v1.NextIdsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getNextIdsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns exactly `count` IDs as text: a formatted key's format, and for any other ID its decimal or an alphabet.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.NextTextsResponse> nextTexts(
        io.leafmint.v1.NextTextsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getNextTextsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Gives the caller ranges of IDs to hand out by itself. This is the fastest way to draw IDs.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.LeaseResponse> lease(
        io.leafmint.v1.LeaseRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getLeaseMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns UUIDs. They need no store.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.NextUuidsResponse> nextUuids(
        io.leafmint.v1.NextUuidsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getNextUuidsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Splits a Snowflake ID into its fields, by this server's layout.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.DecodeResponse> decode(
        io.leafmint.v1.DecodeRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDecodeMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns the first and last Snowflake ID that a span of time can have, by this server's layout.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.BoundsResponse> bounds(
        io.leafmint.v1.BoundsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getBoundsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Turns the text of a formatted key back into its date and number. It does not say whether that ID was issued.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.ParseTextResponse> parseText(
        io.leafmint.v1.ParseTextRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getParseTextMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Says where this server's IDs come from, without issuing any.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.leafmint.v1.DescribeResponse> describe(
        io.leafmint.v1.DescribeRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDescribeMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_NEXT_ID = 0;
  private static final int METHODID_NEXT_IDS = 1;
  private static final int METHODID_NEXT_TEXTS = 2;
  private static final int METHODID_LEASE = 3;
  private static final int METHODID_NEXT_UUIDS = 4;
  private static final int METHODID_DECODE = 5;
  private static final int METHODID_BOUNDS = 6;
  private static final int METHODID_PARSE_TEXT = 7;
  private static final int METHODID_DESCRIBE = 8;
  private static final int METHODID_STREAM_IDS = 9;

  private static final class MethodHandlers<Req, Resp> implements
      io.grpc.stub.ServerCalls.UnaryMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ServerStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ClientStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.BidiStreamingMethod<Req, Resp> {
    private final IdServiceImplBase serviceImpl;
    private final int methodId;

    MethodHandlers(IdServiceImplBase serviceImpl, int methodId) {
      this.serviceImpl = serviceImpl;
      this.methodId = methodId;
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public void invoke(Req request, io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        case METHODID_NEXT_ID:
          serviceImpl.nextId((io.leafmint.v1.NextIdRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.NextIdResponse>) responseObserver);
          break;
        case METHODID_NEXT_IDS:
          serviceImpl.nextIds((io.leafmint.v1.NextIdsRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.NextIdsResponse>) responseObserver);
          break;
        case METHODID_NEXT_TEXTS:
          serviceImpl.nextTexts((io.leafmint.v1.NextTextsRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.NextTextsResponse>) responseObserver);
          break;
        case METHODID_LEASE:
          serviceImpl.lease((io.leafmint.v1.LeaseRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.LeaseResponse>) responseObserver);
          break;
        case METHODID_NEXT_UUIDS:
          serviceImpl.nextUuids((io.leafmint.v1.NextUuidsRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.NextUuidsResponse>) responseObserver);
          break;
        case METHODID_DECODE:
          serviceImpl.decode((io.leafmint.v1.DecodeRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.DecodeResponse>) responseObserver);
          break;
        case METHODID_BOUNDS:
          serviceImpl.bounds((io.leafmint.v1.BoundsRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.BoundsResponse>) responseObserver);
          break;
        case METHODID_PARSE_TEXT:
          serviceImpl.parseText((io.leafmint.v1.ParseTextRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.ParseTextResponse>) responseObserver);
          break;
        case METHODID_DESCRIBE:
          serviceImpl.describe((io.leafmint.v1.DescribeRequest) request,
              (io.grpc.stub.StreamObserver<io.leafmint.v1.DescribeResponse>) responseObserver);
          break;
        default:
          throw new AssertionError();
      }
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public io.grpc.stub.StreamObserver<Req> invoke(
        io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        case METHODID_STREAM_IDS:
          return (io.grpc.stub.StreamObserver<Req>) serviceImpl.streamIds(
              (io.grpc.stub.StreamObserver<io.leafmint.v1.StreamIdsResponse>) responseObserver);
        default:
          throw new AssertionError();
      }
    }
  }

  private static abstract class IdServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    IdServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return io.leafmint.v1.IdsProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("IdService");
    }
  }

  private static final class IdServiceFileDescriptorSupplier
      extends IdServiceBaseDescriptorSupplier {
    IdServiceFileDescriptorSupplier() {}
  }

  private static final class IdServiceMethodDescriptorSupplier
      extends IdServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final String methodName;

    IdServiceMethodDescriptorSupplier(String methodName) {
      this.methodName = methodName;
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.MethodDescriptor getMethodDescriptor() {
      return getServiceDescriptor().findMethodByName(methodName);
    }
  }

  private static volatile io.grpc.ServiceDescriptor serviceDescriptor;

  public static io.grpc.ServiceDescriptor getServiceDescriptor() {
    io.grpc.ServiceDescriptor result = serviceDescriptor;
    if (result == null) {
      synchronized (IdServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new IdServiceFileDescriptorSupplier())
              .addMethod(getNextIdMethod())
              .addMethod(getNextIdsMethod())
              .addMethod(getNextTextsMethod())
              .addMethod(getLeaseMethod())
              .addMethod(getStreamIdsMethod())
              .addMethod(getNextUuidsMethod())
              .addMethod(getDecodeMethod())
              .addMethod(getBoundsMethod())
              .addMethod(getParseTextMethod())
              .addMethod(getDescribeMethod())
              .build();
        }
      }
    }
    return result;
  }
}
