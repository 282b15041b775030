"""Reports whether a confluent-kafka client's `oauth_cb` runs, and how it ends.

Neither the token nor an exception's text is reported: no rule could tell which words of that text are secret.
"""

from __future__ import annotations

import os
from itertools import count

from . import channel
from .calls import watch_calls
from .imports import hide_own_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

SLOT = "_kaftap_callback"

# The methods that give a client something to do at a broker, by how their names begin.
_WORK = (
    *("produce", "init_transactions", "subscribe", "assign", "committed", "get_watermark", "offsets_for"),
    *("list_", "create_", "delete_", "describe_", "alter_", "incremental_alter", "elect_"),
)

_numbers = count(1)
_watched_classes: set[type] = set()


class _Callback:
    """Stands in for the program's callback. It lives as long as its client."""

    def __init__(self, callback: Callable[..., object], kind: str, name: object) -> None:
        self._callback = callback
        self._about = {"client": next(_numbers), "kind": kind, "name": name if isinstance(name, str) else None}
        self._state = "idle"

    def __call__(self, *args: object) -> object:
        if self._state == "waiting":
            self._report("called")
        self._state = "called"
        try:
            result = self._callback(*args)
        except BaseException as error:
            if isinstance(error, Exception):
                self._report("threw", detail=_describe(error))
            hide_own_frame(error)
            raise
        if not isinstance(result, tuple):
            self._report("malformed", detail=f"a value of type {type(result).__name__}")
        elif len(result) < 2 or not isinstance(result[0], str) or not hasattr(result[1], "__float__"):
            self._report("malformed", detail=f"({', '.join(type(each).__name__ for each in result[:4])})")
        else:
            self._report("returned", expiry=result[1])
        return result

    def __del__(self) -> None:
        if self._state == "waiting":
            self._report("ended")

    def got_work(self, method: str) -> None:
        if self._state == "idle":
            self._state = "waiting"
            self._report("waiting", detail=method)

    def _report(self, step: str, detail: str | None = None, expiry: float | None = None) -> None:
        try:
            facts = {"step": step, "detail": detail, "expiry": None if expiry is None else float(expiry)}
            channel.current().send({"type": "oauth-callback", "time": channel.now(), **self._about, **facts})
        except Exception:
            pass


def _describe(error: Exception) -> str:
    """Its type, and the line of the callback that it came from."""
    inner = error.__traceback__ and error.__traceback__.tb_next
    place = f" at {os.path.basename(inner.tb_frame.f_code.co_filename)}:{inner.tb_lineno}" if inner else ""
    return type(error).__name__ + place


def _watch_work(client_class: type, method: str) -> None:
    def observe(client: object, /, *_args: object, **_kwargs: object) -> None:
        callback = getattr(client, SLOT, None)
        if callback:
            callback.got_work(method)

    watch_calls(client_class, method, observe)


def watch(client: object, client_class: type, kind: str, settings: dict[str, object]) -> None:
    """Replaces the callback in `settings`, which is a copy of the program's."""
    callback = settings.get("oauth_cb")
    mechanisms = (settings.get("sasl.mechanism"), settings.get("sasl.mechanisms"))
    logs_in = str(settings.get("security.protocol")).lower().startswith("sasl")
    if not callable(callback) or not logs_in or "OAUTHBEARER" not in mechanisms:
        return
    settings["oauth_cb"] = _Callback(callback, kind, settings.get("client.id"))
    setattr(client, SLOT, settings["oauth_cb"])
    # Programs without a callback pay nothing for each record.
    if client_class not in _watched_classes:
        _watched_classes.add(client_class)
        for method in dir(client_class):
            if method.startswith(_WORK):
                _watch_work(client_class, method)
