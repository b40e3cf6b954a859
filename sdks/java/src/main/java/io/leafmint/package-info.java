/**
 * Draws IDs that never repeat from Leafmint's servers.
 *
 * <p>Make one {@link io.leafmint.LeafmintClient} for the process, and keep it. It leases IDs in the background, and
 * each {@link io.leafmint.IdSource} hands them out from memory. A call waits only when the stock is empty, and every
 * failure is a {@link io.leafmint.LeafmintException}. Unit tests can use a {@link io.leafmint.FakeClient}.
 */
package io.leafmint;
