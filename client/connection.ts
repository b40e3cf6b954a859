import type { AdminServiceClient } from '../core/generated/leafmint/v1/AdminService.js';
import type { IdServiceClient } from '../core/generated/leafmint/v1/IdService.js';
import { AdminService, IdService } from '../core/stubs.js';
import { ServerChannel } from './channel.js';

/** A channel with Leafmint's own stubs, which take too long to load for a health probe. */
export class Connection extends ServerChannel {
  readonly ids: IdServiceClient = this.stub(IdService);
  readonly admin: AdminServiceClient = this.stub(AdminService);
}
