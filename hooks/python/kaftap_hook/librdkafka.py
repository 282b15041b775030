"""Leads confluent-kafka's clients through a proxy, as librdkafka's own sockets and TLS cannot be watched.

Kaftap gets the settings that say where and how the client connects, and answers with what to change in a copy of
them. No SASL credential is among them.
"""

from __future__ import annotations

import os
import re

from . import channel, oauth_callback
from .imports import hide_own_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_KINDS = {"Producer": "producer", "Consumer": "consumer", "ShareConsumer": "consumer", "_AdminClientImpl": "admin"}
_CONNECTION_KEY = re.compile(
    r"ssl[._].*|enable\.ssl\..*|security\.protocol|sasl\.mechanisms?|bootstrap\.servers|metadata\.broker\.list"
    r"|broker\.address\.family|client\.dns\.lookup|plugin\.library\.paths|test\.mock\.num\.brokers"
)


def watch(cimpl: ModuleType) -> None:
    """Classes written in C cannot be changed, so subclasses take their names before anything imports them."""
    version = str(cimpl.libversion()[0])
    for name, kind in _KINDS.items():
        if hasattr(cimpl, name):
            setattr(cimpl, name, _subclass(getattr(cimpl, name), kind, version))


def _subclass(original: type, kind: str, version: str) -> type:
    initialize = vars(original)["__init__"]

    def __init__(self: object, *args: object, **kwargs: object) -> None:
        try:
            given = args[0] if len(args) == 1 else None
            if isinstance(given, dict) or not args:
                settings = {**(given if isinstance(given, dict) else {}), **kwargs}
                if settings:
                    oauth_callback.watch(self, subclass, kind, settings)
                    args, kwargs = (_through_proxy(settings, version),), {}
        except Exception:
            pass
        try:
            initialize(self, *args, **kwargs)
        except BaseException as error:
            hide_own_frame(error)
            raise

    members = {"__module__": original.__module__, "__doc__": original.__doc__, "__slots__": (oauth_callback.SLOT,)}
    subclass = type(original.__name__, (original,), {**members, "__init__": __init__})
    return subclass


def _through_proxy(settings: dict[str, object], version: str) -> dict[str, object]:
    connection = [
        # librdkafka drops the space before a value.
        [key, str(value).lstrip()]
        for key, value in settings.items()
        if _CONNECTION_KEY.fullmatch(key) and value is not None
    ]
    request = {
        "type": "proxy",
        "library": "confluent-kafka",
        "version": version,
        "settings": connection,
        "cwd": os.getcwd(),
        "certificatePaths": [os.environ[name] for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if os.environ.get(name)],
    }
    link = channel.current()
    answer = link.ask(request)
    if answer is None:
        link.send({"type": "unanswered", "library": "confluent-kafka"})
        return settings
    changes = answer.get("changes")
    if not isinstance(changes, dict):
        return settings
    return {**{key: value for key, value in settings.items() if key not in changes["remove"]}, **changes["set"]}
