// Original file: proto/leafmint/v1/admin.proto

import type * as grpc from '@grpc/grpc-js'
import type { MethodDefinition } from '@grpc/proto-loader'
import type { AdvanceKeyRequest as _leafmint_v1_AdvanceKeyRequest, AdvanceKeyRequest__Output as _leafmint_v1_AdvanceKeyRequest__Output } from '../../leafmint/v1/AdvanceKeyRequest.js';
import type { AdvanceKeyResponse as _leafmint_v1_AdvanceKeyResponse, AdvanceKeyResponse__Output as _leafmint_v1_AdvanceKeyResponse__Output } from '../../leafmint/v1/AdvanceKeyResponse.js';
import type { ApplyKeysRequest as _leafmint_v1_ApplyKeysRequest, ApplyKeysRequest__Output as _leafmint_v1_ApplyKeysRequest__Output } from '../../leafmint/v1/ApplyKeysRequest.js';
import type { ApplyKeysResponse as _leafmint_v1_ApplyKeysResponse, ApplyKeysResponse__Output as _leafmint_v1_ApplyKeysResponse__Output } from '../../leafmint/v1/ApplyKeysResponse.js';
import type { CreateKeyRequest as _leafmint_v1_CreateKeyRequest, CreateKeyRequest__Output as _leafmint_v1_CreateKeyRequest__Output } from '../../leafmint/v1/CreateKeyRequest.js';
import type { CreateKeyResponse as _leafmint_v1_CreateKeyResponse, CreateKeyResponse__Output as _leafmint_v1_CreateKeyResponse__Output } from '../../leafmint/v1/CreateKeyResponse.js';
import type { ExportKeysRequest as _leafmint_v1_ExportKeysRequest, ExportKeysRequest__Output as _leafmint_v1_ExportKeysRequest__Output } from '../../leafmint/v1/ExportKeysRequest.js';
import type { ExportKeysResponse as _leafmint_v1_ExportKeysResponse, ExportKeysResponse__Output as _leafmint_v1_ExportKeysResponse__Output } from '../../leafmint/v1/ExportKeysResponse.js';
import type { ForgetServerRequest as _leafmint_v1_ForgetServerRequest, ForgetServerRequest__Output as _leafmint_v1_ForgetServerRequest__Output } from '../../leafmint/v1/ForgetServerRequest.js';
import type { ForgetServerResponse as _leafmint_v1_ForgetServerResponse, ForgetServerResponse__Output as _leafmint_v1_ForgetServerResponse__Output } from '../../leafmint/v1/ForgetServerResponse.js';
import type { GetKeyRequest as _leafmint_v1_GetKeyRequest, GetKeyRequest__Output as _leafmint_v1_GetKeyRequest__Output } from '../../leafmint/v1/GetKeyRequest.js';
import type { GetKeyResponse as _leafmint_v1_GetKeyResponse, GetKeyResponse__Output as _leafmint_v1_GetKeyResponse__Output } from '../../leafmint/v1/GetKeyResponse.js';
import type { ListKeysRequest as _leafmint_v1_ListKeysRequest, ListKeysRequest__Output as _leafmint_v1_ListKeysRequest__Output } from '../../leafmint/v1/ListKeysRequest.js';
import type { ListKeysResponse as _leafmint_v1_ListKeysResponse, ListKeysResponse__Output as _leafmint_v1_ListKeysResponse__Output } from '../../leafmint/v1/ListKeysResponse.js';
import type { ListServersRequest as _leafmint_v1_ListServersRequest, ListServersRequest__Output as _leafmint_v1_ListServersRequest__Output } from '../../leafmint/v1/ListServersRequest.js';
import type { ListServersResponse as _leafmint_v1_ListServersResponse, ListServersResponse__Output as _leafmint_v1_ListServersResponse__Output } from '../../leafmint/v1/ListServersResponse.js';
import type { ListWorkersRequest as _leafmint_v1_ListWorkersRequest, ListWorkersRequest__Output as _leafmint_v1_ListWorkersRequest__Output } from '../../leafmint/v1/ListWorkersRequest.js';
import type { ListWorkersResponse as _leafmint_v1_ListWorkersResponse, ListWorkersResponse__Output as _leafmint_v1_ListWorkersResponse__Output } from '../../leafmint/v1/ListWorkersResponse.js';
import type { RegionalizeKeyRequest as _leafmint_v1_RegionalizeKeyRequest, RegionalizeKeyRequest__Output as _leafmint_v1_RegionalizeKeyRequest__Output } from '../../leafmint/v1/RegionalizeKeyRequest.js';
import type { RegionalizeKeyResponse as _leafmint_v1_RegionalizeKeyResponse, RegionalizeKeyResponse__Output as _leafmint_v1_RegionalizeKeyResponse__Output } from '../../leafmint/v1/RegionalizeKeyResponse.js';
import type { UnscrambleRequest as _leafmint_v1_UnscrambleRequest, UnscrambleRequest__Output as _leafmint_v1_UnscrambleRequest__Output } from '../../leafmint/v1/UnscrambleRequest.js';
import type { UnscrambleResponse as _leafmint_v1_UnscrambleResponse, UnscrambleResponse__Output as _leafmint_v1_UnscrambleResponse__Output } from '../../leafmint/v1/UnscrambleResponse.js';
import type { UpdateKeyRequest as _leafmint_v1_UpdateKeyRequest, UpdateKeyRequest__Output as _leafmint_v1_UpdateKeyRequest__Output } from '../../leafmint/v1/UpdateKeyRequest.js';
import type { UpdateKeyResponse as _leafmint_v1_UpdateKeyResponse, UpdateKeyResponse__Output as _leafmint_v1_UpdateKeyResponse__Output } from '../../leafmint/v1/UpdateKeyResponse.js';

/**
 * Manages keys, and shows servers and Snowflake workers. A change reaches every server within 5 seconds;
 * IDs that clients have already leased are not recalled.
 * 
 * There is no call to delete a key, because a key created again would repeat its IDs. Disable it instead.
 */
export interface AdminServiceClient extends grpc.Client {
  /**
   * Moves a counter forward, never back. This also lifts a halt.
   */
  AdvanceKey(argument: _leafmint_v1_AdvanceKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_AdvanceKeyResponse__Output>): grpc.ClientUnaryCall;
  AdvanceKey(argument: _leafmint_v1_AdvanceKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_AdvanceKeyResponse__Output>): grpc.ClientUnaryCall;
  AdvanceKey(argument: _leafmint_v1_AdvanceKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_AdvanceKeyResponse__Output>): grpc.ClientUnaryCall;
  AdvanceKey(argument: _leafmint_v1_AdvanceKeyRequest, callback: grpc.requestCallback<_leafmint_v1_AdvanceKeyResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Moves a counter forward, never back. This also lifts a halt.
   */
  advanceKey(argument: _leafmint_v1_AdvanceKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_AdvanceKeyResponse__Output>): grpc.ClientUnaryCall;
  advanceKey(argument: _leafmint_v1_AdvanceKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_AdvanceKeyResponse__Output>): grpc.ClientUnaryCall;
  advanceKey(argument: _leafmint_v1_AdvanceKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_AdvanceKeyResponse__Output>): grpc.ClientUnaryCall;
  advanceKey(argument: _leafmint_v1_AdvanceKeyRequest, callback: grpc.requestCallback<_leafmint_v1_AdvanceKeyResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Creates or changes keys to match their definitions. If one is refused, none is changed. It may be sent again.
   */
  ApplyKeys(argument: _leafmint_v1_ApplyKeysRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ApplyKeysResponse__Output>): grpc.ClientUnaryCall;
  ApplyKeys(argument: _leafmint_v1_ApplyKeysRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ApplyKeysResponse__Output>): grpc.ClientUnaryCall;
  ApplyKeys(argument: _leafmint_v1_ApplyKeysRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ApplyKeysResponse__Output>): grpc.ClientUnaryCall;
  ApplyKeys(argument: _leafmint_v1_ApplyKeysRequest, callback: grpc.requestCallback<_leafmint_v1_ApplyKeysResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Creates or changes keys to match their definitions. If one is refused, none is changed. It may be sent again.
   */
  applyKeys(argument: _leafmint_v1_ApplyKeysRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ApplyKeysResponse__Output>): grpc.ClientUnaryCall;
  applyKeys(argument: _leafmint_v1_ApplyKeysRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ApplyKeysResponse__Output>): grpc.ClientUnaryCall;
  applyKeys(argument: _leafmint_v1_ApplyKeysRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ApplyKeysResponse__Output>): grpc.ClientUnaryCall;
  applyKeys(argument: _leafmint_v1_ApplyKeysRequest, callback: grpc.requestCallback<_leafmint_v1_ApplyKeysResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Creates a key, or fails with ALREADY_EXISTS.
   */
  CreateKey(argument: _leafmint_v1_CreateKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_CreateKeyResponse__Output>): grpc.ClientUnaryCall;
  CreateKey(argument: _leafmint_v1_CreateKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_CreateKeyResponse__Output>): grpc.ClientUnaryCall;
  CreateKey(argument: _leafmint_v1_CreateKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_CreateKeyResponse__Output>): grpc.ClientUnaryCall;
  CreateKey(argument: _leafmint_v1_CreateKeyRequest, callback: grpc.requestCallback<_leafmint_v1_CreateKeyResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Creates a key, or fails with ALREADY_EXISTS.
   */
  createKey(argument: _leafmint_v1_CreateKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_CreateKeyResponse__Output>): grpc.ClientUnaryCall;
  createKey(argument: _leafmint_v1_CreateKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_CreateKeyResponse__Output>): grpc.ClientUnaryCall;
  createKey(argument: _leafmint_v1_CreateKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_CreateKeyResponse__Output>): grpc.ClientUnaryCall;
  createKey(argument: _leafmint_v1_CreateKeyRequest, callback: grpc.requestCallback<_leafmint_v1_CreateKeyResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns the keys' definitions, a page at a time.
   */
  ExportKeys(argument: _leafmint_v1_ExportKeysRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ExportKeysResponse__Output>): grpc.ClientUnaryCall;
  ExportKeys(argument: _leafmint_v1_ExportKeysRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ExportKeysResponse__Output>): grpc.ClientUnaryCall;
  ExportKeys(argument: _leafmint_v1_ExportKeysRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ExportKeysResponse__Output>): grpc.ClientUnaryCall;
  ExportKeys(argument: _leafmint_v1_ExportKeysRequest, callback: grpc.requestCallback<_leafmint_v1_ExportKeysResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns the keys' definitions, a page at a time.
   */
  exportKeys(argument: _leafmint_v1_ExportKeysRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ExportKeysResponse__Output>): grpc.ClientUnaryCall;
  exportKeys(argument: _leafmint_v1_ExportKeysRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ExportKeysResponse__Output>): grpc.ClientUnaryCall;
  exportKeys(argument: _leafmint_v1_ExportKeysRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ExportKeysResponse__Output>): grpc.ClientUnaryCall;
  exportKeys(argument: _leafmint_v1_ExportKeysRequest, callback: grpc.requestCallback<_leafmint_v1_ExportKeysResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Stops reporting a server that has vanished, or fails with NOT_FOUND.
   */
  ForgetServer(argument: _leafmint_v1_ForgetServerRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ForgetServerResponse__Output>): grpc.ClientUnaryCall;
  ForgetServer(argument: _leafmint_v1_ForgetServerRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ForgetServerResponse__Output>): grpc.ClientUnaryCall;
  ForgetServer(argument: _leafmint_v1_ForgetServerRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ForgetServerResponse__Output>): grpc.ClientUnaryCall;
  ForgetServer(argument: _leafmint_v1_ForgetServerRequest, callback: grpc.requestCallback<_leafmint_v1_ForgetServerResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Stops reporting a server that has vanished, or fails with NOT_FOUND.
   */
  forgetServer(argument: _leafmint_v1_ForgetServerRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ForgetServerResponse__Output>): grpc.ClientUnaryCall;
  forgetServer(argument: _leafmint_v1_ForgetServerRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ForgetServerResponse__Output>): grpc.ClientUnaryCall;
  forgetServer(argument: _leafmint_v1_ForgetServerRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ForgetServerResponse__Output>): grpc.ClientUnaryCall;
  forgetServer(argument: _leafmint_v1_ForgetServerRequest, callback: grpc.requestCallback<_leafmint_v1_ForgetServerResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns one key, or fails with NOT_FOUND.
   */
  GetKey(argument: _leafmint_v1_GetKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_GetKeyResponse__Output>): grpc.ClientUnaryCall;
  GetKey(argument: _leafmint_v1_GetKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_GetKeyResponse__Output>): grpc.ClientUnaryCall;
  GetKey(argument: _leafmint_v1_GetKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_GetKeyResponse__Output>): grpc.ClientUnaryCall;
  GetKey(argument: _leafmint_v1_GetKeyRequest, callback: grpc.requestCallback<_leafmint_v1_GetKeyResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns one key, or fails with NOT_FOUND.
   */
  getKey(argument: _leafmint_v1_GetKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_GetKeyResponse__Output>): grpc.ClientUnaryCall;
  getKey(argument: _leafmint_v1_GetKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_GetKeyResponse__Output>): grpc.ClientUnaryCall;
  getKey(argument: _leafmint_v1_GetKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_GetKeyResponse__Output>): grpc.ClientUnaryCall;
  getKey(argument: _leafmint_v1_GetKeyRequest, callback: grpc.requestCallback<_leafmint_v1_GetKeyResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns the keys, a page at a time.
   */
  ListKeys(argument: _leafmint_v1_ListKeysRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListKeysResponse__Output>): grpc.ClientUnaryCall;
  ListKeys(argument: _leafmint_v1_ListKeysRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ListKeysResponse__Output>): grpc.ClientUnaryCall;
  ListKeys(argument: _leafmint_v1_ListKeysRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListKeysResponse__Output>): grpc.ClientUnaryCall;
  ListKeys(argument: _leafmint_v1_ListKeysRequest, callback: grpc.requestCallback<_leafmint_v1_ListKeysResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns the keys, a page at a time.
   */
  listKeys(argument: _leafmint_v1_ListKeysRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListKeysResponse__Output>): grpc.ClientUnaryCall;
  listKeys(argument: _leafmint_v1_ListKeysRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ListKeysResponse__Output>): grpc.ClientUnaryCall;
  listKeys(argument: _leafmint_v1_ListKeysRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListKeysResponse__Output>): grpc.ClientUnaryCall;
  listKeys(argument: _leafmint_v1_ListKeysRequest, callback: grpc.requestCallback<_leafmint_v1_ListKeysResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns every server of the fleet, and what needs attention. A client token with @watch may call it too.
   */
  ListServers(argument: _leafmint_v1_ListServersRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListServersResponse__Output>): grpc.ClientUnaryCall;
  ListServers(argument: _leafmint_v1_ListServersRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ListServersResponse__Output>): grpc.ClientUnaryCall;
  ListServers(argument: _leafmint_v1_ListServersRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListServersResponse__Output>): grpc.ClientUnaryCall;
  ListServers(argument: _leafmint_v1_ListServersRequest, callback: grpc.requestCallback<_leafmint_v1_ListServersResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns every server of the fleet, and what needs attention. A client token with @watch may call it too.
   */
  listServers(argument: _leafmint_v1_ListServersRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListServersResponse__Output>): grpc.ClientUnaryCall;
  listServers(argument: _leafmint_v1_ListServersRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ListServersResponse__Output>): grpc.ClientUnaryCall;
  listServers(argument: _leafmint_v1_ListServersRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListServersResponse__Output>): grpc.ClientUnaryCall;
  listServers(argument: _leafmint_v1_ListServersRequest, callback: grpc.requestCallback<_leafmint_v1_ListServersResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Returns every Snowflake worker ID that has been used.
   */
  ListWorkers(argument: _leafmint_v1_ListWorkersRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListWorkersResponse__Output>): grpc.ClientUnaryCall;
  ListWorkers(argument: _leafmint_v1_ListWorkersRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ListWorkersResponse__Output>): grpc.ClientUnaryCall;
  ListWorkers(argument: _leafmint_v1_ListWorkersRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListWorkersResponse__Output>): grpc.ClientUnaryCall;
  ListWorkers(argument: _leafmint_v1_ListWorkersRequest, callback: grpc.requestCallback<_leafmint_v1_ListWorkersResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Returns every Snowflake worker ID that has been used.
   */
  listWorkers(argument: _leafmint_v1_ListWorkersRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListWorkersResponse__Output>): grpc.ClientUnaryCall;
  listWorkers(argument: _leafmint_v1_ListWorkersRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_ListWorkersResponse__Output>): grpc.ClientUnaryCall;
  listWorkers(argument: _leafmint_v1_ListWorkersRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_ListWorkersResponse__Output>): grpc.ClientUnaryCall;
  listWorkers(argument: _leafmint_v1_ListWorkersRequest, callback: grpc.requestCallback<_leafmint_v1_ListWorkersResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Makes a key keep to this region's blocks above an ID. Call it in every region, with the same ID.
   */
  RegionalizeKey(argument: _leafmint_v1_RegionalizeKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_RegionalizeKeyResponse__Output>): grpc.ClientUnaryCall;
  RegionalizeKey(argument: _leafmint_v1_RegionalizeKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_RegionalizeKeyResponse__Output>): grpc.ClientUnaryCall;
  RegionalizeKey(argument: _leafmint_v1_RegionalizeKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_RegionalizeKeyResponse__Output>): grpc.ClientUnaryCall;
  RegionalizeKey(argument: _leafmint_v1_RegionalizeKeyRequest, callback: grpc.requestCallback<_leafmint_v1_RegionalizeKeyResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Makes a key keep to this region's blocks above an ID. Call it in every region, with the same ID.
   */
  regionalizeKey(argument: _leafmint_v1_RegionalizeKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_RegionalizeKeyResponse__Output>): grpc.ClientUnaryCall;
  regionalizeKey(argument: _leafmint_v1_RegionalizeKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_RegionalizeKeyResponse__Output>): grpc.ClientUnaryCall;
  regionalizeKey(argument: _leafmint_v1_RegionalizeKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_RegionalizeKeyResponse__Output>): grpc.ClientUnaryCall;
  regionalizeKey(argument: _leafmint_v1_RegionalizeKeyRequest, callback: grpc.requestCallback<_leafmint_v1_RegionalizeKeyResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Maps an ID of a scrambled key back to the counter value behind it.
   */
  Unscramble(argument: _leafmint_v1_UnscrambleRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_UnscrambleResponse__Output>): grpc.ClientUnaryCall;
  Unscramble(argument: _leafmint_v1_UnscrambleRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_UnscrambleResponse__Output>): grpc.ClientUnaryCall;
  Unscramble(argument: _leafmint_v1_UnscrambleRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_UnscrambleResponse__Output>): grpc.ClientUnaryCall;
  Unscramble(argument: _leafmint_v1_UnscrambleRequest, callback: grpc.requestCallback<_leafmint_v1_UnscrambleResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Maps an ID of a scrambled key back to the counter value behind it.
   */
  unscramble(argument: _leafmint_v1_UnscrambleRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_UnscrambleResponse__Output>): grpc.ClientUnaryCall;
  unscramble(argument: _leafmint_v1_UnscrambleRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_UnscrambleResponse__Output>): grpc.ClientUnaryCall;
  unscramble(argument: _leafmint_v1_UnscrambleRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_UnscrambleResponse__Output>): grpc.ClientUnaryCall;
  unscramble(argument: _leafmint_v1_UnscrambleRequest, callback: grpc.requestCallback<_leafmint_v1_UnscrambleResponse__Output>): grpc.ClientUnaryCall;
  
  /**
   * Changes the fields that the request sets.
   */
  UpdateKey(argument: _leafmint_v1_UpdateKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_UpdateKeyResponse__Output>): grpc.ClientUnaryCall;
  UpdateKey(argument: _leafmint_v1_UpdateKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_UpdateKeyResponse__Output>): grpc.ClientUnaryCall;
  UpdateKey(argument: _leafmint_v1_UpdateKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_UpdateKeyResponse__Output>): grpc.ClientUnaryCall;
  UpdateKey(argument: _leafmint_v1_UpdateKeyRequest, callback: grpc.requestCallback<_leafmint_v1_UpdateKeyResponse__Output>): grpc.ClientUnaryCall;
  /**
   * Changes the fields that the request sets.
   */
  updateKey(argument: _leafmint_v1_UpdateKeyRequest, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_UpdateKeyResponse__Output>): grpc.ClientUnaryCall;
  updateKey(argument: _leafmint_v1_UpdateKeyRequest, metadata: grpc.Metadata, callback: grpc.requestCallback<_leafmint_v1_UpdateKeyResponse__Output>): grpc.ClientUnaryCall;
  updateKey(argument: _leafmint_v1_UpdateKeyRequest, options: grpc.CallOptions, callback: grpc.requestCallback<_leafmint_v1_UpdateKeyResponse__Output>): grpc.ClientUnaryCall;
  updateKey(argument: _leafmint_v1_UpdateKeyRequest, callback: grpc.requestCallback<_leafmint_v1_UpdateKeyResponse__Output>): grpc.ClientUnaryCall;
  
}

/**
 * Manages keys, and shows servers and Snowflake workers. A change reaches every server within 5 seconds;
 * IDs that clients have already leased are not recalled.
 * 
 * There is no call to delete a key, because a key created again would repeat its IDs. Disable it instead.
 */
export interface AdminServiceHandlers extends grpc.UntypedServiceImplementation {
  /**
   * Moves a counter forward, never back. This also lifts a halt.
   */
  AdvanceKey: grpc.handleUnaryCall<_leafmint_v1_AdvanceKeyRequest__Output, _leafmint_v1_AdvanceKeyResponse>;
  
  /**
   * Creates or changes keys to match their definitions. If one is refused, none is changed. It may be sent again.
   */
  ApplyKeys: grpc.handleUnaryCall<_leafmint_v1_ApplyKeysRequest__Output, _leafmint_v1_ApplyKeysResponse>;
  
  /**
   * Creates a key, or fails with ALREADY_EXISTS.
   */
  CreateKey: grpc.handleUnaryCall<_leafmint_v1_CreateKeyRequest__Output, _leafmint_v1_CreateKeyResponse>;
  
  /**
   * Returns the keys' definitions, a page at a time.
   */
  ExportKeys: grpc.handleUnaryCall<_leafmint_v1_ExportKeysRequest__Output, _leafmint_v1_ExportKeysResponse>;
  
  /**
   * Stops reporting a server that has vanished, or fails with NOT_FOUND.
   */
  ForgetServer: grpc.handleUnaryCall<_leafmint_v1_ForgetServerRequest__Output, _leafmint_v1_ForgetServerResponse>;
  
  /**
   * Returns one key, or fails with NOT_FOUND.
   */
  GetKey: grpc.handleUnaryCall<_leafmint_v1_GetKeyRequest__Output, _leafmint_v1_GetKeyResponse>;
  
  /**
   * Returns the keys, a page at a time.
   */
  ListKeys: grpc.handleUnaryCall<_leafmint_v1_ListKeysRequest__Output, _leafmint_v1_ListKeysResponse>;
  
  /**
   * Returns every server of the fleet, and what needs attention. A client token with @watch may call it too.
   */
  ListServers: grpc.handleUnaryCall<_leafmint_v1_ListServersRequest__Output, _leafmint_v1_ListServersResponse>;
  
  /**
   * Returns every Snowflake worker ID that has been used.
   */
  ListWorkers: grpc.handleUnaryCall<_leafmint_v1_ListWorkersRequest__Output, _leafmint_v1_ListWorkersResponse>;
  
  /**
   * Makes a key keep to this region's blocks above an ID. Call it in every region, with the same ID.
   */
  RegionalizeKey: grpc.handleUnaryCall<_leafmint_v1_RegionalizeKeyRequest__Output, _leafmint_v1_RegionalizeKeyResponse>;
  
  /**
   * Maps an ID of a scrambled key back to the counter value behind it.
   */
  Unscramble: grpc.handleUnaryCall<_leafmint_v1_UnscrambleRequest__Output, _leafmint_v1_UnscrambleResponse>;
  
  /**
   * Changes the fields that the request sets.
   */
  UpdateKey: grpc.handleUnaryCall<_leafmint_v1_UpdateKeyRequest__Output, _leafmint_v1_UpdateKeyResponse>;
  
}

export interface AdminServiceDefinition extends grpc.ServiceDefinition {
  AdvanceKey: MethodDefinition<_leafmint_v1_AdvanceKeyRequest, _leafmint_v1_AdvanceKeyResponse, _leafmint_v1_AdvanceKeyRequest__Output, _leafmint_v1_AdvanceKeyResponse__Output>
  ApplyKeys: MethodDefinition<_leafmint_v1_ApplyKeysRequest, _leafmint_v1_ApplyKeysResponse, _leafmint_v1_ApplyKeysRequest__Output, _leafmint_v1_ApplyKeysResponse__Output>
  CreateKey: MethodDefinition<_leafmint_v1_CreateKeyRequest, _leafmint_v1_CreateKeyResponse, _leafmint_v1_CreateKeyRequest__Output, _leafmint_v1_CreateKeyResponse__Output>
  ExportKeys: MethodDefinition<_leafmint_v1_ExportKeysRequest, _leafmint_v1_ExportKeysResponse, _leafmint_v1_ExportKeysRequest__Output, _leafmint_v1_ExportKeysResponse__Output>
  ForgetServer: MethodDefinition<_leafmint_v1_ForgetServerRequest, _leafmint_v1_ForgetServerResponse, _leafmint_v1_ForgetServerRequest__Output, _leafmint_v1_ForgetServerResponse__Output>
  GetKey: MethodDefinition<_leafmint_v1_GetKeyRequest, _leafmint_v1_GetKeyResponse, _leafmint_v1_GetKeyRequest__Output, _leafmint_v1_GetKeyResponse__Output>
  ListKeys: MethodDefinition<_leafmint_v1_ListKeysRequest, _leafmint_v1_ListKeysResponse, _leafmint_v1_ListKeysRequest__Output, _leafmint_v1_ListKeysResponse__Output>
  ListServers: MethodDefinition<_leafmint_v1_ListServersRequest, _leafmint_v1_ListServersResponse, _leafmint_v1_ListServersRequest__Output, _leafmint_v1_ListServersResponse__Output>
  ListWorkers: MethodDefinition<_leafmint_v1_ListWorkersRequest, _leafmint_v1_ListWorkersResponse, _leafmint_v1_ListWorkersRequest__Output, _leafmint_v1_ListWorkersResponse__Output>
  RegionalizeKey: MethodDefinition<_leafmint_v1_RegionalizeKeyRequest, _leafmint_v1_RegionalizeKeyResponse, _leafmint_v1_RegionalizeKeyRequest__Output, _leafmint_v1_RegionalizeKeyResponse__Output>
  Unscramble: MethodDefinition<_leafmint_v1_UnscrambleRequest, _leafmint_v1_UnscrambleResponse, _leafmint_v1_UnscrambleRequest__Output, _leafmint_v1_UnscrambleResponse__Output>
  UpdateKey: MethodDefinition<_leafmint_v1_UpdateKeyRequest, _leafmint_v1_UpdateKeyResponse, _leafmint_v1_UpdateKeyRequest__Output, _leafmint_v1_UpdateKeyResponse__Output>
}
