from __future__ import annotations

from enum import Enum


class Code(str, Enum):
    """Why a call failed. The names are those of gRPC's statuses."""

    CANCELLED = "CANCELLED"
    DEADLINE_EXCEEDED = "DEADLINE_EXCEEDED"
    FAILED_PRECONDITION = "FAILED_PRECONDITION"
    INTERNAL = "INTERNAL"
    INVALID_ARGUMENT = "INVALID_ARGUMENT"
    NOT_FOUND = "NOT_FOUND"
    OUT_OF_RANGE = "OUT_OF_RANGE"
    PERMISSION_DENIED = "PERMISSION_DENIED"
    RESOURCE_EXHAUSTED = "RESOURCE_EXHAUSTED"
    UNAUTHENTICATED = "UNAUTHENTICATED"
    UNAVAILABLE = "UNAVAILABLE"


class LeafmintError(Exception):
    """Every failure that the client reports. Its message is one line, and holds no secret."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    @property
    def retryable(self) -> bool:
        """Whether the same call may succeed later with nobody stepping in."""
        return self.code in (Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED, Code.DEADLINE_EXCEEDED)


def own_copy(error: Exception) -> LeafmintError:
    """Many callers may share one failure, and each needs its own traceback. Any other exception is a bug."""
    if isinstance(error, LeafmintError):
        return LeafmintError(error.code, error.message)
    return LeafmintError(Code.INTERNAL, f"internal error: {error!r}")


def invalid(message: str) -> LeafmintError:
    return LeafmintError(Code.INVALID_ARGUMENT, message)


def closed() -> LeafmintError:
    return LeafmintError(Code.CANCELLED, "the client is closed")
