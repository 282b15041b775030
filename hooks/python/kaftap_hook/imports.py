"""Runs a function when the program imports a module, without importing that module for it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.abc import Loader
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_callbacks: dict[str, Callable[[ModuleType], None]] = {}


def on_import(name: str, callback: Callable[[ModuleType], None]) -> None:
    """Calls `callback` once the module has loaded and before its importer gets it, or now if it is loaded."""
    if not _callbacks:
        sys.meta_path.insert(0, _Finder())
    _callbacks[name] = callback
    if name in sys.modules:
        _notify(name, sys.modules[name])


def hide_own_frame(error: BaseException) -> None:
    """Call this before a bare `raise`, so that the traceback is the program's own. It needs Python 3.11."""
    if error.__traceback__:
        error.__traceback__ = error.__traceback__.tb_next


def _notify(name: str, module: ModuleType) -> None:
    try:
        _callbacks[name](module)
    except Exception:  # A module that is not what its name suggests is left alone.
        pass


class _Finder:
    def __init__(self) -> None:
        # Another import hook may ask all finders in turn, as this one does.
        self._searching: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _callbacks or name in self._searching:
            return None
        self._searching.add(name)
        try:
            for finder in sys.meta_path:
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is None:
                    continue
                if spec.loader is not None and hasattr(spec.loader, "exec_module"):
                    vars(spec)["loader"] = _NotifyingLoader(spec, spec.loader)
                return spec
            return None
        finally:
            self._searching.discard(name)


class _NotifyingLoader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, loader: Loader) -> None:
        self._spec = spec
        self._loader = loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        try:
            self._loader.exec_module(module)
        except BaseException as error:
            hide_own_frame(error)
            raise
        _notify(self._spec.name, module)
