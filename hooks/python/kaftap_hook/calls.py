"""Watches calls of a function without changing their arguments, result or exception."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import wraps

from .imports import hide_own_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

    # Gets the call's result, or None and its exception.
    Ending = Callable[[object, BaseException | None], None]

# The modules in which Kafka libraries dial brokers. Their SOCKS and HTTP proxy modules are left out.
_KAFKA_DIALERS = {"kafka.conn": "kafka-python", "kafka.net.inet": "kafka-python", "aiokafka.conn": "aiokafka"}
_NETWORK_PACKAGES = {"kaftap_hook", "socket", "ssl", "gevent"}


def watch_calls(
    owner: object, name: str, observer: Callable[..., Ending | None], *, takes_iterable: bool = False
) -> None:
    """Has `observer` see the arguments of each call. What it returns is called when that call ends.

    With `takes_iterable`, an iterator in the method's first argument is made a list, so that both can read it.
    """
    original = getattr(owner, name, None)
    if original is None:
        return

    @wraps(original)
    def watched(*args: object, **kwargs: object) -> object:
        if takes_iterable and len(args) > 1 and isinstance(args[1], Iterator):
            args = (args[0], list(args[1]), *args[2:])
        try:
            ending = observer(*args, **kwargs)
        except Exception:
            ending = None
        try:
            result = original(*args, **kwargs)
        except BaseException as error:
            try:
                if ending:
                    ending(None, error)
                hide_own_frame(error)
            except Exception:
                pass
            raise
        if ending:
            try:
                ending(result, None)
            except Exception:
                pass
        return result

    setattr(owner, name, watched)


def calling_kafka_library() -> str | None:
    """Only the direct caller counts: a Kafka library also calls token providers, which speak HTTP."""
    frame: FrameType | None = sys._getframe()
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module.partition(".")[0] not in _NETWORK_PACKAGES:
            return _KAFKA_DIALERS.get(module)
        frame = frame.f_back
    return None
