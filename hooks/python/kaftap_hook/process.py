"""Names this process by its script or module. Arguments and inline code may hold secrets, and are never used."""

from __future__ import annotations

import os
import sys


def process_name() -> str:
    first = sys.argv[0] if getattr(sys, "argv", None) else ""
    if first == "-m":
        return _module_name() or "python"
    if first in ("", "-", "-c"):
        return "python"
    return os.path.basename(os.path.normpath(first))


def _module_name() -> str | None:
    """At start-up, `sys.argv` has "-m" in the place of the module's name."""
    words: list[str] | None = getattr(sys, "orig_argv", None)
    if words is None:  # Before Python 3.10
        try:
            with open("/proc/self/cmdline", "rb") as file:
                words = os.fsdecode(file.read()).split("\0")[:-1]
        except OSError:
            return None
    word = words[-len(sys.argv)]
    # The name may be joined to the option, as in -Bmpytest.
    return word.partition("m")[2] if word.startswith("-") else word
