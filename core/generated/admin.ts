import type * as grpc from '@grpc/grpc-js';
import type { MessageTypeDefinition } from '@grpc/proto-loader';

import type { AdminServiceClient as _leafmint_v1_AdminServiceClient, AdminServiceDefinition as _leafmint_v1_AdminServiceDefinition } from './leafmint/v1/AdminService.js';
import type { AdvanceKeyRequest as _leafmint_v1_AdvanceKeyRequest, AdvanceKeyRequest__Output as _leafmint_v1_AdvanceKeyRequest__Output } from './leafmint/v1/AdvanceKeyRequest.js';
import type { AdvanceKeyResponse as _leafmint_v1_AdvanceKeyResponse, AdvanceKeyResponse__Output as _leafmint_v1_AdvanceKeyResponse__Output } from './leafmint/v1/AdvanceKeyResponse.js';
import type { ApplyKeysRequest as _leafmint_v1_ApplyKeysRequest, ApplyKeysRequest__Output as _leafmint_v1_ApplyKeysRequest__Output } from './leafmint/v1/ApplyKeysRequest.js';
import type { ApplyKeysResponse as _leafmint_v1_ApplyKeysResponse, ApplyKeysResponse__Output as _leafmint_v1_ApplyKeysResponse__Output } from './leafmint/v1/ApplyKeysResponse.js';
import type { CreateKeyRequest as _leafmint_v1_CreateKeyRequest, CreateKeyRequest__Output as _leafmint_v1_CreateKeyRequest__Output } from './leafmint/v1/CreateKeyRequest.js';
import type { CreateKeyResponse as _leafmint_v1_CreateKeyResponse, CreateKeyResponse__Output as _leafmint_v1_CreateKeyResponse__Output } from './leafmint/v1/CreateKeyResponse.js';
import type { ExportKeysRequest as _leafmint_v1_ExportKeysRequest, ExportKeysRequest__Output as _leafmint_v1_ExportKeysRequest__Output } from './leafmint/v1/ExportKeysRequest.js';
import type { ExportKeysResponse as _leafmint_v1_ExportKeysResponse, ExportKeysResponse__Output as _leafmint_v1_ExportKeysResponse__Output } from './leafmint/v1/ExportKeysResponse.js';
import type { ForgetServerRequest as _leafmint_v1_ForgetServerRequest, ForgetServerRequest__Output as _leafmint_v1_ForgetServerRequest__Output } from './leafmint/v1/ForgetServerRequest.js';
import type { ForgetServerResponse as _leafmint_v1_ForgetServerResponse, ForgetServerResponse__Output as _leafmint_v1_ForgetServerResponse__Output } from './leafmint/v1/ForgetServerResponse.js';
import type { GetKeyRequest as _leafmint_v1_GetKeyRequest, GetKeyRequest__Output as _leafmint_v1_GetKeyRequest__Output } from './leafmint/v1/GetKeyRequest.js';
import type { GetKeyResponse as _leafmint_v1_GetKeyResponse, GetKeyResponse__Output as _leafmint_v1_GetKeyResponse__Output } from './leafmint/v1/GetKeyResponse.js';
import type { Key as _leafmint_v1_Key, Key__Output as _leafmint_v1_Key__Output } from './leafmint/v1/Key.js';
import type { KeyChange as _leafmint_v1_KeyChange, KeyChange__Output as _leafmint_v1_KeyChange__Output } from './leafmint/v1/KeyChange.js';
import type { KeyDefinition as _leafmint_v1_KeyDefinition, KeyDefinition__Output as _leafmint_v1_KeyDefinition__Output } from './leafmint/v1/KeyDefinition.js';
import type { KeyFormat as _leafmint_v1_KeyFormat, KeyFormat__Output as _leafmint_v1_KeyFormat__Output } from './leafmint/v1/KeyFormat.js';
import type { KeyOutcome as _leafmint_v1_KeyOutcome, KeyOutcome__Output as _leafmint_v1_KeyOutcome__Output } from './leafmint/v1/KeyOutcome.js';
import type { KeyRegion as _leafmint_v1_KeyRegion, KeyRegion__Output as _leafmint_v1_KeyRegion__Output } from './leafmint/v1/KeyRegion.js';
import type { ListKeysRequest as _leafmint_v1_ListKeysRequest, ListKeysRequest__Output as _leafmint_v1_ListKeysRequest__Output } from './leafmint/v1/ListKeysRequest.js';
import type { ListKeysResponse as _leafmint_v1_ListKeysResponse, ListKeysResponse__Output as _leafmint_v1_ListKeysResponse__Output } from './leafmint/v1/ListKeysResponse.js';
import type { ListServersRequest as _leafmint_v1_ListServersRequest, ListServersRequest__Output as _leafmint_v1_ListServersRequest__Output } from './leafmint/v1/ListServersRequest.js';
import type { ListServersResponse as _leafmint_v1_ListServersResponse, ListServersResponse__Output as _leafmint_v1_ListServersResponse__Output } from './leafmint/v1/ListServersResponse.js';
import type { ListWorkersRequest as _leafmint_v1_ListWorkersRequest, ListWorkersRequest__Output as _leafmint_v1_ListWorkersRequest__Output } from './leafmint/v1/ListWorkersRequest.js';
import type { ListWorkersResponse as _leafmint_v1_ListWorkersResponse, ListWorkersResponse__Output as _leafmint_v1_ListWorkersResponse__Output } from './leafmint/v1/ListWorkersResponse.js';
import type { RegionalizeKeyRequest as _leafmint_v1_RegionalizeKeyRequest, RegionalizeKeyRequest__Output as _leafmint_v1_RegionalizeKeyRequest__Output } from './leafmint/v1/RegionalizeKeyRequest.js';
import type { RegionalizeKeyResponse as _leafmint_v1_RegionalizeKeyResponse, RegionalizeKeyResponse__Output as _leafmint_v1_RegionalizeKeyResponse__Output } from './leafmint/v1/RegionalizeKeyResponse.js';
import type { Server as _leafmint_v1_Server, Server__Output as _leafmint_v1_Server__Output } from './leafmint/v1/Server.js';
import type { UnscrambleRequest as _leafmint_v1_UnscrambleRequest, UnscrambleRequest__Output as _leafmint_v1_UnscrambleRequest__Output } from './leafmint/v1/UnscrambleRequest.js';
import type { UnscrambleResponse as _leafmint_v1_UnscrambleResponse, UnscrambleResponse__Output as _leafmint_v1_UnscrambleResponse__Output } from './leafmint/v1/UnscrambleResponse.js';
import type { UpdateKeyRequest as _leafmint_v1_UpdateKeyRequest, UpdateKeyRequest__Output as _leafmint_v1_UpdateKeyRequest__Output } from './leafmint/v1/UpdateKeyRequest.js';
import type { UpdateKeyResponse as _leafmint_v1_UpdateKeyResponse, UpdateKeyResponse__Output as _leafmint_v1_UpdateKeyResponse__Output } from './leafmint/v1/UpdateKeyResponse.js';
import type { Worker as _leafmint_v1_Worker, Worker__Output as _leafmint_v1_Worker__Output } from './leafmint/v1/Worker.js';

type SubtypeConstructor<Constructor extends new (...args: any) => any, Subtype> = {
  new(...args: ConstructorParameters<Constructor>): Subtype;
};

export interface ProtoGrpcType {
  leafmint: {
    v1: {
      /**
       * Manages keys, and shows servers and Snowflake workers. A change reaches every server within 5 seconds;
       * IDs that clients have already leased are not recalled.
       * 
       * There is no call to delete a key, because a key created again would repeat its IDs. Disable it instead.
       */
      AdminService: SubtypeConstructor<typeof grpc.Client, _leafmint_v1_AdminServiceClient> & { service: _leafmint_v1_AdminServiceDefinition }
      AdvanceKeyRequest: MessageTypeDefinition<_leafmint_v1_AdvanceKeyRequest, _leafmint_v1_AdvanceKeyRequest__Output>
      AdvanceKeyResponse: MessageTypeDefinition<_leafmint_v1_AdvanceKeyResponse, _leafmint_v1_AdvanceKeyResponse__Output>
      ApplyKeysRequest: MessageTypeDefinition<_leafmint_v1_ApplyKeysRequest, _leafmint_v1_ApplyKeysRequest__Output>
      ApplyKeysResponse: MessageTypeDefinition<_leafmint_v1_ApplyKeysResponse, _leafmint_v1_ApplyKeysResponse__Output>
      CreateKeyRequest: MessageTypeDefinition<_leafmint_v1_CreateKeyRequest, _leafmint_v1_CreateKeyRequest__Output>
      CreateKeyResponse: MessageTypeDefinition<_leafmint_v1_CreateKeyResponse, _leafmint_v1_CreateKeyResponse__Output>
      ExportKeysRequest: MessageTypeDefinition<_leafmint_v1_ExportKeysRequest, _leafmint_v1_ExportKeysRequest__Output>
      ExportKeysResponse: MessageTypeDefinition<_leafmint_v1_ExportKeysResponse, _leafmint_v1_ExportKeysResponse__Output>
      ForgetServerRequest: MessageTypeDefinition<_leafmint_v1_ForgetServerRequest, _leafmint_v1_ForgetServerRequest__Output>
      ForgetServerResponse: MessageTypeDefinition<_leafmint_v1_ForgetServerResponse, _leafmint_v1_ForgetServerResponse__Output>
      GetKeyRequest: MessageTypeDefinition<_leafmint_v1_GetKeyRequest, _leafmint_v1_GetKeyRequest__Output>
      GetKeyResponse: MessageTypeDefinition<_leafmint_v1_GetKeyResponse, _leafmint_v1_GetKeyResponse__Output>
      Key: MessageTypeDefinition<_leafmint_v1_Key, _leafmint_v1_Key__Output>
      KeyChange: MessageTypeDefinition<_leafmint_v1_KeyChange, _leafmint_v1_KeyChange__Output>
      KeyDefinition: MessageTypeDefinition<_leafmint_v1_KeyDefinition, _leafmint_v1_KeyDefinition__Output>
      KeyFormat: MessageTypeDefinition<_leafmint_v1_KeyFormat, _leafmint_v1_KeyFormat__Output>
      KeyOutcome: MessageTypeDefinition<_leafmint_v1_KeyOutcome, _leafmint_v1_KeyOutcome__Output>
      KeyRegion: MessageTypeDefinition<_leafmint_v1_KeyRegion, _leafmint_v1_KeyRegion__Output>
      ListKeysRequest: MessageTypeDefinition<_leafmint_v1_ListKeysRequest, _leafmint_v1_ListKeysRequest__Output>
      ListKeysResponse: MessageTypeDefinition<_leafmint_v1_ListKeysResponse, _leafmint_v1_ListKeysResponse__Output>
      ListServersRequest: MessageTypeDefinition<_leafmint_v1_ListServersRequest, _leafmint_v1_ListServersRequest__Output>
      ListServersResponse: MessageTypeDefinition<_leafmint_v1_ListServersResponse, _leafmint_v1_ListServersResponse__Output>
      ListWorkersRequest: MessageTypeDefinition<_leafmint_v1_ListWorkersRequest, _leafmint_v1_ListWorkersRequest__Output>
      ListWorkersResponse: MessageTypeDefinition<_leafmint_v1_ListWorkersResponse, _leafmint_v1_ListWorkersResponse__Output>
      RegionalizeKeyRequest: MessageTypeDefinition<_leafmint_v1_RegionalizeKeyRequest, _leafmint_v1_RegionalizeKeyRequest__Output>
      RegionalizeKeyResponse: MessageTypeDefinition<_leafmint_v1_RegionalizeKeyResponse, _leafmint_v1_RegionalizeKeyResponse__Output>
      Server: MessageTypeDefinition<_leafmint_v1_Server, _leafmint_v1_Server__Output>
      UnscrambleRequest: MessageTypeDefinition<_leafmint_v1_UnscrambleRequest, _leafmint_v1_UnscrambleRequest__Output>
      UnscrambleResponse: MessageTypeDefinition<_leafmint_v1_UnscrambleResponse, _leafmint_v1_UnscrambleResponse__Output>
      UpdateKeyRequest: MessageTypeDefinition<_leafmint_v1_UpdateKeyRequest, _leafmint_v1_UpdateKeyRequest__Output>
      UpdateKeyResponse: MessageTypeDefinition<_leafmint_v1_UpdateKeyResponse, _leafmint_v1_UpdateKeyResponse__Output>
      Worker: MessageTypeDefinition<_leafmint_v1_Worker, _leafmint_v1_Worker__Output>
    }
  }
}

