"""The tables of tasks, learners and methods, which other packages can add to."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import Any, TypeVar

from gaopt.errors import GaoptError, unknown

Entry = TypeVar("Entry")
PLUGINS = "gaopt.plugins"  # An entry point of this group names a module that calls `register`.
_by_kind: dict[type, "Registry[Any]"] = {}
_plugins_are_loaded = False


class Registry(Mapping[str, Entry]):
    """Entries by their `name`, ours first."""

    def __init__(self, noun: str, kind: type[Entry], ours: Iterable[Any]) -> None:
        self._noun, self._entries = noun, {entry.name: entry for entry in ours}
        self._ours = frozenset(self._entries)
        _by_kind[kind] = self

    def __getitem__(self, name: str) -> Entry:
        if name not in self._ours:
            _load_plugins()
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        _load_plugins()
        return iter(list(self._entries))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def find(self, name: str) -> Entry:
        if name not in self:
            raise unknown(self._noun, name, self)
        return self[name]

    def add(self, entry: Any) -> None:
        if entry.name in self._ours:
            raise GaoptError(f"gaopt has a {self._noun} {entry.name!r}. Choose another name.")
        self._entries[entry.name] = entry


def add_entry(entry: object) -> None:
    if type(entry) not in _by_kind:
        raise GaoptError(f"register takes a TaskType, a Learner or a Method, got {entry!r}.")
    _by_kind[type(entry)].add(entry)


def resolve(target: Any) -> Any:
    """What `package.module:name` points to, or else `target` itself. Paths keep start-up short."""
    if not isinstance(target, str):
        return target
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)


def _load_plugins() -> None:
    global _plugins_are_loaded
    if _plugins_are_loaded:
        return
    _plugins_are_loaded = True
    from importlib.metadata import entry_points

    for plugin in sorted(entry_points(group=PLUGINS), key=lambda plugin: plugin.name):
        try:
            plugin.load()
        except Exception as error:  # Somebody else's fault should not stop our own learners.
            warnings.warn(f"The gaopt plugin {plugin.name} failed to load: {error!r}", stacklevel=1)
