"""How much to lease, and how soon to try again."""

import math
import random
from time import monotonic

from ._errors import LeafmintError

# A lease should last this many seconds at the rate seen since the lease before.
_COVER = 10
# It looks ahead by at most this many times what was used, so that one burst does not pass for a rate.
_MAX_GROWTH = 4

_FIRST_DELAY = 0.05
_LONGEST_DELAY = 2
# A failure that nobody has retried for this long says nothing about the present.
_FAILURE_LIFE = 10


class Demand:
    """Measures how fast IDs are used."""

    def __init__(self) -> None:
        self.used = 0
        self._since = monotonic()

    def ahead(self, keep: float) -> int:
        """The number of IDs to lease beyond those that callers wait for. It starts a new measurement."""
        span = min(_COVER, keep / 4) / max(monotonic() - self._since, 0.001)
        count = math.ceil(max(self.used, 0) * min(_MAX_GROWTH, span))
        self.used, self._since = 0, monotonic()
        return count


class Backoff:
    """Remembers a run of failures, and spaces the retries further apart the longer it lasts."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.failure: LeafmintError | None = None
        self.retry_at = self._delay = 0.0

    def fail(self, failure: LeafmintError) -> None:
        self.failure = failure
        self._delay = min(_LONGEST_DELAY, max(_FIRST_DELAY, 2 * self._delay))
        # The shared generator is left alone, since the application may have seeded it.
        self.retry_at = monotonic() + self._delay * random.SystemRandom().uniform(0.5, 1)

    def forget_if_outdated(self) -> None:
        if self.failure and monotonic() > self.retry_at + _FAILURE_LIFE:
            self.reset()

    @property
    def refusal(self) -> LeafmintError | None:
        """The failure that callers get at once, because waiting for it to pass is no use."""
        return self.failure if self.failure and not self.failure.retryable and monotonic() < self.retry_at else None
