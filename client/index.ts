export { type ErrorCode, LeafmintError } from '../core/errors.js';
export type * from '../core/generated/leafmint/v1/AdminService.js';
export type * from '../core/generated/leafmint/v1/AdvanceKeyRequest.js';
export type * from '../core/generated/leafmint/v1/AdvanceKeyResponse.js';
export type * from '../core/generated/leafmint/v1/BoundsRequest.js';
export type * from '../core/generated/leafmint/v1/BoundsResponse.js';
export type * from '../core/generated/leafmint/v1/CreateKeyRequest.js';
export type * from '../core/generated/leafmint/v1/CreateKeyResponse.js';
export type * from '../core/generated/leafmint/v1/DecodeRequest.js';
export type * from '../core/generated/leafmint/v1/DecodeResponse.js';
export type * from '../core/generated/leafmint/v1/DescribeRequest.js';
export type * from '../core/generated/leafmint/v1/DescribeResponse.js';
export type * from '../core/generated/leafmint/v1/GetKeyRequest.js';
export type * from '../core/generated/leafmint/v1/GetKeyResponse.js';
export type * from '../core/generated/leafmint/v1/IdService.js';
export type * from '../core/generated/leafmint/v1/Key.js';
export type * from '../core/generated/leafmint/v1/KeyFormat.js';
export type * from '../core/generated/leafmint/v1/KeyRegion.js';
export type * from '../core/generated/leafmint/v1/LeaseRequest.js';
export type * from '../core/generated/leafmint/v1/LeaseResponse.js';
export type * from '../core/generated/leafmint/v1/ListKeysRequest.js';
export type * from '../core/generated/leafmint/v1/ListKeysResponse.js';
export type * from '../core/generated/leafmint/v1/ListWorkersRequest.js';
export type * from '../core/generated/leafmint/v1/ListWorkersResponse.js';
export { Mode } from '../core/generated/leafmint/v1/Mode.js';
export type * from '../core/generated/leafmint/v1/NextIdRequest.js';
export type * from '../core/generated/leafmint/v1/NextIdResponse.js';
export type * from '../core/generated/leafmint/v1/NextIdsRequest.js';
export type * from '../core/generated/leafmint/v1/NextIdsResponse.js';
export type * from '../core/generated/leafmint/v1/NextTextsRequest.js';
export type * from '../core/generated/leafmint/v1/NextTextsResponse.js';
export type * from '../core/generated/leafmint/v1/NextUuidsRequest.js';
export type * from '../core/generated/leafmint/v1/NextUuidsResponse.js';
export type * from '../core/generated/leafmint/v1/Origin.js';
export type * from '../core/generated/leafmint/v1/ParseTextRequest.js';
export type * from '../core/generated/leafmint/v1/ParseTextResponse.js';
export type * from '../core/generated/leafmint/v1/Range.js';
export type * from '../core/generated/leafmint/v1/RegionalizeKeyRequest.js';
export type * from '../core/generated/leafmint/v1/RegionalizeKeyResponse.js';
export type * from '../core/generated/leafmint/v1/StreamIdsRequest.js';
export type * from '../core/generated/leafmint/v1/StreamIdsResponse.js';
export type * from '../core/generated/leafmint/v1/UnscrambleRequest.js';
export type * from '../core/generated/leafmint/v1/UnscrambleResponse.js';
export type * from '../core/generated/leafmint/v1/UpdateKeyRequest.js';
export type * from '../core/generated/leafmint/v1/UpdateKeyResponse.js';
export type * from '../core/generated/leafmint/v1/Worker.js';
export { AdminService, IdService } from '../core/stubs.js';
export type { WaitOptions } from '../core/waiters.js';
export { ConnectionError } from './call-errors.js';
export type { ConnectionOptions, TlsOptions } from './channel.js';
export {
  type ClientOptions,
  type DecodedId,
  type IdClient,
  LeafmintClient,
  type SnowflakeOptions,
  type UuidRequest,
} from './client.js';
export { Connection } from './connection.js';
export type { ClientEvent, SourceStats } from './events.js';
export { FakeClient, type FakeKey } from './fake-client.js';
export type { IdSource } from './id-source.js';
