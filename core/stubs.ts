import { loadPackageDefinition } from '@grpc/grpc-js';
import { fromJSON } from '@grpc/proto-loader';
import type { ProtoGrpcType as AdminPackage } from './generated/admin.js';
import type { ProtoGrpcType as IdsPackage } from './generated/ids.js';
import { schema } from './generated/schema.js';

// An int64 travels as a decimal string: as a number it would round above 2^53.
const loaded = loadPackageDefinition(fromJSON(schema, { longs: String, defaults: true }));

export const { IdService, AdminService } = (loaded as unknown as IdsPackage & AdminPackage).leafmint.v1;
