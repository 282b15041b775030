"""Calls an `oauth_cb` for python.ts: reads a job as JSON on standard input, and prints the answer as JSON.

It is passed to `python -c`, since no interpreter can read a file inside the packaged app's archive.
"""

import functools
import importlib
import json
import os
import sys
from typing import Dict, Optional


def fault(kind: str, detail: str) -> Dict[str, object]:
    return {"fault": kind, "detail": detail}


def call(module_name: str, function_name: str, argument: Optional[str]) -> Dict[str, object]:
    try:
        module: object = importlib.import_module(module_name)
    except BaseException as error:
        missing = isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}.")
        return fault("module" if missing else "load", f"{type(error).__name__}: {error}")
    try:
        function = functools.reduce(getattr, function_name.split("."), module)
    except AttributeError:
        return fault("export", "")
    if not callable(function):
        return fault("callable", type(function).__name__)
    try:
        result = function(argument)
    except BaseException as error:
        return fault("threw", f"{type(error).__name__}: {error}")
    if not isinstance(result, tuple):
        return fault("shape", type(result).__name__)
    if not (2 <= len(result) <= 4 and isinstance(result[0], str) and isinstance(result[1], (int, float))):
        return fault("shape", "(" + ", ".join(type(item).__name__ for item in result) + ")")
    return {"value": result[0], "expiry": result[1], "extensions": result[3] if len(result) == 4 else {}}


# What the callback prints goes to standard error, so that only the answer is on standard output.
answer = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
job = json.loads(sys.stdin.buffer.read())
sys.path += job["folders"]
json.dump(call(job["module"], job["function"], job["argument"]), answer, default=str)
answer.flush()
os._exit(0)
