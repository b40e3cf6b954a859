import math
import sys
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from time import monotonic

from ._errors import Code, LeafmintError, own_copy
from ._leases import Lease, Leases
from ._pacing import Backoff, Demand
from ._process import process
from ._shelf import Run, Shelf
from ._supply import MAX_COUNT, Deal, Waiter

_SMALLEST_LEASE = 32
_MAX_WAITERS = 1_000_000
# A hand counts as used once it is dealt, so it is kept small enough not to blur the rate.
_HANDS_PER_LEASE = 32
# Taking a hand back means counting through it.
_LARGEST_HAND = 2_048
# A warm source replaces perishable IDs this many seconds before they go stale.
_RENEWAL_LEAD = 0.5
# IDs that may be kept for less than this would go stale while a large call gathered them on the shelf.
_LONGEST_GATHERING = 60
# Without the GIL, two threads can get the same item from an iterator. Every ID then leaves under the lock.
_ITERATORS_ARE_ATOMIC = "t" not in getattr(sys, "abiflags", "") and "free-threading" not in sys.version

_UNSTOCKABLE = LeafmintError(Code.FAILED_PRECONDITION, "a strict key's IDs cannot be kept in stock")
_EMPTY = LeafmintError(Code.UNAVAILABLE, "no ID is in stock; warm the source to the largest burst that it must serve")


class Stock:
    """The double buffer of one source, with the calls that wait for it. One lease at a time is under way.

    An ID enters when its lease has returned. It leaves under the lock, either to one call or into the source's hand.
    """

    def __init__(self, leases: Leases, deal: Deal) -> None:
        self._leases = leases
        self._deal = deal
        self._hand: Iterator[int] = iter(())
        self._hand_stale_at = self._wake_at = math.inf
        self._shelf = Shelf()
        self._waiters: dict[Waiter, None] = {}
        self._demand = Demand()
        self._backoff = Backoff()
        # The size of the latest lease, and how long it could be kept.
        self._lease_size = 0
        self._keep = math.inf
        self._strict = False
        self._warm_level = 0
        self._leasing = False
        # The lease under way was asked for before the stock was dropped.
        self._spoiled = False
        self._closed_with: LeafmintError | None = None
        process.heirs.add(self)

    def draw(self, count: int, will_wait: bool) -> list[Run] | None:
        self._tidy()
        runs = self._remove(count) if self._shelf.size >= count else None
        if count == 1 and self._shelf.size > 0 and not self._shelf.has_texts and _ITERATORS_ARE_ATOMIC:
            self._deal_hand()
        if runs or not will_wait:
            self._refill(drew=True)
        return runs

    def why_empty(self) -> LeafmintError:
        return self._closed_with or (_UNSTOCKABLE if self._strict else self._backoff.failure or _EMPTY)

    def enqueue(self, waiter: Waiter) -> None:
        self._warm_level = waiter.level or self._warm_level
        self._tidy()
        if self._closed_with or (waiter.level and self._strict):
            waiter.settle(self.why_empty())
        elif 0 < waiter.level <= self._shelf.size:
            waiter.settle()
        elif refusal := self._backoff.refusal:
            waiter.settle(refusal)
        elif len(self._waiters) >= _MAX_WAITERS:
            waiter.settle(LeafmintError(Code.RESOURCE_EXHAUSTED, f"{_MAX_WAITERS} calls are already waiting for IDs"))
        else:
            self._waiters[waiter] = None
        self._refill()

    def leave(self, waiter: Waiter) -> None:
        if not waiter.done:
            too_late = LeafmintError(Code.DEADLINE_EXCEEDED, f"no ID came within {waiter.timeout:g} s")
            self._reject(waiter, self._backoff.failure or too_late)

    def size(self) -> int:
        self._tidy()
        return self._shelf.size

    def drop(self) -> None:
        self._warm_level = 0
        self._empty()

    def close(self, cause: LeafmintError) -> None:
        self._closed_with = cause
        self.drop()
        self._reject_all(cause)

    def forget_parent(self) -> None:
        """The parent's background threads are gone too. Warming goes on from the child's first draw."""
        self._empty()
        self._waiters.clear()
        self._backoff.reset()
        self._leasing, self._wake_at = False, math.inf

    def _empty(self) -> None:
        self._tidy()
        self._shelf.clear()
        self._demand, self._lease_size, self._spoiled = Demand(), 0, True
        for waiter in self._waiters:
            waiter.runs, waiter.missing = [], waiter.count

    def _deal_hand(self) -> None:
        ids, _, stale_at = self._shelf.cut(min(1 + self._lease_size // _HANDS_PER_LEASE, _LARGEST_HAND))
        self._demand.used += len(ids)
        self._hand, self._hand_stale_at = iter(ids), stale_at
        self._deal(self._hand if stale_at == math.inf else takewhile(lambda _: monotonic() < stale_at, self._hand))

    def _tidy(self) -> None:
        """Leaves all usable IDs on the shelf, in order, and no others."""
        if rest := list(self._hand):
            self._put_back(Run(rest, None, self._hand_stale_at))
        self._shelf.drop_stale()

    def _put_back(self, run: Run) -> None:
        self._shelf.put_back(run)
        self._demand.used -= len(run.ids)

    def _remove(self, count: int) -> list[Run]:
        self._demand.used += count
        runs, end = [], self._shelf.size - count
        while self._shelf.size > end:
            runs.append(self._shelf.cut(self._shelf.size - end))
        return runs

    def _refill(self, drew: bool = False) -> None:
        """Asks for a lease if one is needed, or sets the timer for when one will be.

        After a caller drew, it also does so once a tenth of the latest lease is used.
        """
        if self._leasing or self._closed_with:
            return
        self._backoff.forget_if_outdated()
        due_at = 0 if self._waiters else math.inf
        if self._warm_level and not self._strict and not self._waiters:
            due_at = self._shelf.lasts_until(self._warm_level) - min(_RENEWAL_LEAD, self._keep / 2)
        low = drew and not self._strict and self._shelf.size <= self._lease_size - self._lease_size // 10
        if monotonic() >= max(0 if low else due_at, self._backoff.retry_at):
            self._ask()
        elif (wake_at := max(due_at, self._backoff.retry_at)) < self._wake_at:
            self._wake_at = wake_at
            process.run(partial(self._wake, wake_at), wake_at)

    def _wake(self, at: float) -> None:
        with process.lock:
            if at == self._wake_at:
                self._wake_at = math.inf
                self._tidy()
                self._refill()

    def _ask(self) -> None:
        count = 0
        for waiter in self._waiters:
            waiter.early = True
            count += waiter.missing
        if not self._strict:
            # A lease that fails may still use up its IDs, so after a failure none are asked for ahead.
            ahead = 0 if self._backoff.failure else self._demand.ahead(self._keep)
            count = max(max(0, count - self._shelf.size) + ahead, _SMALLEST_LEASE, self._warm_level)
        self._leasing, self._spoiled = True, False
        process.run(partial(self._fetch, min(max(count, 1), MAX_COUNT), self._strict, monotonic()))

    def _fetch(self, count: int, immediate: bool, asked_at: float) -> None:
        outcome: Lease | LeafmintError
        try:
            outcome = self._leases.lease(count, immediate, self)
        except Exception as error:  # noqa: BLE001
            outcome = own_copy(error)
        with process.lock:
            self._leasing = False
            if isinstance(outcome, LeafmintError):
                self._backoff.fail(outcome)
                if not outcome.retryable:
                    self._reject_all(outcome)
            elif not self._spoiled:
                self._receive(outcome, asked_at)
            self._refill()

    def _receive(self, lease: Lease, asked_at: float) -> None:
        self._tidy()
        self._backoff.reset()
        self._keep, self._strict, self._lease_size = lease.keep, lease.strict, lease.size
        for run in lease.runs:
            self._shelf.add(Run(run.ids, run.texts, asked_at + lease.keep))
        for waiter in self._waiters:
            self._serve(waiter)
        self._waiters = {waiter: None for waiter in self._waiters if not waiter.done}
        self._shelf.drop_stale()

    def _serve(self, waiter: Waiter) -> None:
        if not waiter.early:
            self._shelf.drop_stale()
        if waiter.level:
            if self._strict or self._shelf.lasts_until(waiter.level) > monotonic():
                waiter.settle(_UNSTOCKABLE if self._strict else None)
            return
        # A call that cannot be served yet gets half of a lease, so that it and the smaller calls both make progress.
        whole = self._shelf.size >= waiter.missing or self._keep < _LONGEST_GATHERING
        waiter.give(self._remove(min(waiter.missing if whole else self._lease_size // 2, self._shelf.size)))
        if waiter.missing == 0:
            waiter.settle()

    def _reject(self, waiter: Waiter, cause: LeafmintError) -> None:
        """A call that fails takes no IDs."""
        self._tidy()
        while waiter.runs:
            self._put_back(waiter.runs.pop())
        self._waiters.pop(waiter, None)
        waiter.settle(cause)

    def _reject_all(self, cause: LeafmintError) -> None:
        for waiter in list(self._waiters):
            self._reject(waiter, cause)
