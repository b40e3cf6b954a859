// Original file: proto/leafmint/v1/admin.proto

import type { Server as _leafmint_v1_Server, Server__Output as _leafmint_v1_Server__Output } from '../../leafmint/v1/Server.js';

export interface ListServersResponse {
  /**
   * Empty until the server that answered has reached its stores.
   */
  'fleetId'?: (string);
  /**
   * Those that were stopped cleanly are left out.
   */
  'servers'?: (_leafmint_v1_Server)[];
  /**
   * One sentence for each thing that needs attention. Empty when all is well.
   */
  'problems'?: (string)[];
}

export interface ListServersResponse__Output {
  /**
   * Empty until the server that answered has reached its stores.
   */
  'fleetId': (string);
  /**
   * Those that were stopped cleanly are left out.
   */
  'servers': (_leafmint_v1_Server__Output)[];
  /**
   * One sentence for each thing that needs attention. Empty when all is well.
   */
  'problems': (string)[];
}
