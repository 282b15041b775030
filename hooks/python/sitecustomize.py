"""Starts Kaftap's hook, then steps aside for the program's own `sitecustomize`.

Python imports this file at start-up, because `kaftap run` puts its folder first on PYTHONPATH.
Every Python that the command starts reads it, so its syntax must be valid in Python 2.7.
"""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))

if sys.version_info >= (3, 8):  # noqa: UP036
    try:
        import kaftap_hook

        kaftap_hook.start()
    except Exception:  # The program runs as if there were no hook.
        pass

# PYTHONPATH keeps the folder, for child processes.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
sys.path_importer_cache.pop(_folder, None)

# Python 2 empties a module that nothing refers to.
_this_module = sys.modules.pop("sitecustomize")
# Where there is no other, this raises the ImportError that Python expects and ignores.
__import__("sitecustomize")
