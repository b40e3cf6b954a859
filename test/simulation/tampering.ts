import type { CounterStore } from '../../server/ids/segment/key.js';
import type { Ledger } from '../../server/ids/segment/ledger.js';
import type { Segments } from '../../server/ids/segment/segments.js';
import type { Witness } from '../../server/ids/segment/witness.js';
import type { Reservation, ReservationOptions } from '../../server/ids/snowflake/reservation.js';

/** Where a bug can be planted as a node is put together: each hook replaces one part. */
export interface Tampering {
  counters?(real: CounterStore): CounterStore;
  witness?(real: Witness): Witness;
  ledger?(counters: CounterStore): Ledger;
  Segments?: typeof Segments;
  reservation?(options: ReservationOptions): Reservation;
}
