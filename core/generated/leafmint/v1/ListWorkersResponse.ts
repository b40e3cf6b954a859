// Original file: proto/leafmint/v1/admin.proto

import type { Worker as _leafmint_v1_Worker, Worker__Output as _leafmint_v1_Worker__Output } from '../../leafmint/v1/Worker.js';

export interface ListWorkersResponse {
  'workers'?: (_leafmint_v1_Worker)[];
}

export interface ListWorkersResponse__Output {
  'workers': (_leafmint_v1_Worker__Output)[];
}
