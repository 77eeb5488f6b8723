"""The receiving end of `carrying.py`. Its own source travels too, so it imports nothing of ours."""

import io
import pickle
import re
import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NamedTuple

_OUR_IMPORT = re.compile(r"^(\s*from )(gaopt\.)", re.MULTILINE)
_UNWRAP = "exec(own_source, globals()) or Parcel(*fields).unwrap()"


class Parcel(NamedTuple):
    """A pickle, with the modules that it needs. Unpickling a parcel gives its content."""

    own_source: str  # Of this module.
    package: str  # The name under which the modules are imported, so that they clash with none.
    sources: Mapping[str, str]
    content: bytes

    def __reduce__(self) -> tuple[object, ...]:
        scope = {"__name__": "builtins", "own_source": self.own_source, "fields": tuple(self)}
        return eval, (_UNWRAP, scope)

    def unwrap(self) -> object:
        if self.package not in sys.modules:
            sys.meta_path.append(_Importer(self))
        estimator = _Unpickler(self).load()
        # Pickled again, as for a worker process, it is this parcel once more.
        estimator.__reduce_ex__ = lambda protocol: self.__reduce__()
        return estimator


class _Importer:
    def __init__(self, parcel: Parcel) -> None:
        self._package = parcel.package
        self._sources = {f"{parcel.package}.{name}": text for name, text in parcel.sources.items()}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        is_package = any(module.startswith(f"{name}.") for module in self._sources)
        if is_package or name in self._sources:
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = _OUR_IMPORT.sub(rf"\1{self._package}.\2", self._sources.get(module.__name__, ""))
        exec(compile(source, f"<{module.__name__}>", "exec"), vars(module))


class _Unpickler(pickle.Unpickler):
    def __init__(self, parcel: Parcel) -> None:
        super().__init__(io.BytesIO(parcel.content))
        self._parcel = parcel

    def find_class(self, module: str, name: str) -> object:
        if module in self._parcel.sources:
            return getattr(import_module(f"{self._parcel.package}.{module}"), name)
        return super().find_class(module, name)
