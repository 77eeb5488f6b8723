"""A model as named arrays, and back. Unpacking builds only our own classes, and runs no code.

One array holds JSON: a list of objects, each with its class's name and its fields. An object or an
array is named by its number there, so what members share is stored once. The names of these
classes and of their fields are thus part of the stored format.
"""

import json
import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gaopt.columns import operations
from gaopt.columns.operation import Fitted, Operation
from gaopt.columns.profile import Profile
from gaopt.columns.schema import Schema
from gaopt.models import heads
from gaopt.models.heads.head import Head
from gaopt.models.heads.trees import Trees
from gaopt.models.model import Model
from gaopt.models.table_model import Member

Arrays: TypeAlias = dict[str, NDArray[np.generic]]
Json: TypeAlias = Any
_STRUCTURE = "structure"
_PLAIN = {str, int, bool, type(None)}


class NotStorableError(TypeError):
    """It holds something other than plain data."""


def pack(value: object) -> Arrays:
    """The arrays from which `unpack` makes an equal value."""
    arrays: Arrays = {}
    objects: list[Json] = []
    numbered: dict[int, Json] = {}
    known = _storable_classes()

    def packed(part: object) -> Json:
        if isinstance(part, np.generic):
            part = part.item()
        if type(part) in _PLAIN or isinstance(part, float):
            return part
        if isinstance(part, tuple | list):
            return list(part) if set(map(type, part)) <= _PLAIN else [packed(each) for each in part]
        if isinstance(part, Mapping):
            return {"keys": packed(list(part)), "values": packed(list(part.values()))}
        if isinstance(part, sparse.csr_matrix):
            return {"sparse": packed([part.data, part.indices, part.indptr, part.shape])}
        if isinstance(part, np.ndarray) and part.dtype == object:
            return {"cells": packed(part.tolist())}
        if isinstance(part, np.ndarray):
            arrays[name := str(len(arrays))] = part
            return {"array": name}
        if not is_dataclass(part) or known.get(type(part).__name__) is not type(part):
            raise NotStorableError(f"a {type(part).__name__} cannot be stored as plain data")
        if id(part) not in numbered:
            own = {each.name: packed(getattr(part, each.name)) for each in fields(part)}
            numbered[id(part)] = {"object": len(objects)}
            objects.append([type(part).__name__, own])
        return numbered[id(part)]

    structure = json.dumps({"value": packed(value), "objects": objects})
    return {**arrays, _STRUCTURE: np.frombuffer(structure.encode(), np.uint8)}


def unpack(arrays: Arrays) -> object:
    """Lists come back as tuples."""
    structure, known = json.loads(arrays[_STRUCTURE].tobytes()), _storable_classes()
    objects: list[object] = []

    def unpacked(part: Json) -> Json:
        if isinstance(part, list):
            return tuple(part if set(map(type, part)) <= _PLAIN else map(unpacked, part))
        if not isinstance(part, dict):
            return part
        if "keys" in part:
            return dict(zip(unpacked(part["keys"]), unpacked(part["values"]), strict=True))
        if "cells" in part:
            return np.array(unpacked(part["cells"]), dtype=object)
        if "sparse" in part:
            *content, shape = unpacked(part["sparse"])
            matrix = sparse.csr_matrix(tuple(content), shape)
            matrix.check_format()  # Compiled code trusts these positions.
            return matrix
        return arrays[part["array"]] if "array" in part else objects[part["object"]]

    for name, own in structure["objects"]:
        if name not in known:
            raise ValueError(f"it has a part, {name}, that needs a later gaopt or a plugin")
        objects.append(known[name](**{field: unpacked(value) for field, value in own.items()}))
    return unpacked(structure["value"])


def _storable_classes() -> dict[str, type]:
    """Every operation, head and model that is defined, so a new one needs no registering."""
    for package in (operations, heads):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    found = (each for base in (Operation, Head, Model) for each in _subclasses(base))
    # Our own come last, so that no plugin's class of the same name hides one.
    families = sorted(found, key=lambda each: each.__module__.startswith("gaopt."))
    return {each.__name__: each for each in (*families, Fitted, Member, Profile, Schema, Trees)}


def _subclasses(base: type) -> Iterator[type]:
    subclasses: list[type] = base.__subclasses__()
    for each in subclasses:
        yield each
        yield from _subclasses(each)
