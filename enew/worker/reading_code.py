"""Finds the Python code behind a subject, and the numbers that are written in it.

A fast path, a cap, a table and a special value each leave a number in the code. enew tries those
numbers as sizes and values. The code is only read, before its first call, so that one seed still
gives one run.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import math
import os
import sys
import types
import weakref
from typing import Any, Iterator, NamedTuple

import numpy as np

_ROUNDS = 10
"""How many steps lead from the subject to the furthest helper. A call takes one to three."""
_FEW_ITEMS = 16
"""Of a longer table only the length counts."""
_COMMON = (0, 1, -1, 2, 0.5)
"""Nearly all code has these, and every family tries them."""
_LARGEST_OF_A_TYPE = {"int8": 127, "uint8": 255, "int16": 32_767, "uint16": 65_535, "float16": 2048}
"""A type's name stands for a limit too. For float16 it is the last of the consecutive integers."""
_CALLED_BY_ENEW = ("__call__", "update", "compute", "reset", "merge", "split", "get_n_splits")
_WITHOUT_PARTS = {
    str,
    int,
    float,
    bool,
    type(None),
    types.CodeType,
    types.ModuleType,
    types.BuiltinFunctionType,
}
_WRAPPED_AS = ("__wrapped__", "__func__", "fget", "pyfunc", "py_func")
"""Where decorators, methods, properties, np.vectorize and Numba keep a function."""
_ENEW = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_READ: Any = weakref.WeakKeyDictionary()
"""A subject that is checked again in one process may have filled a cache meanwhile."""


class ReadCode(NamedTuple):
    constants: list[float]
    """The nearest to the subject first."""
    own: list[types.CodeType]
    """The functions that are in the user's own files."""


@functools.lru_cache(maxsize=None)
def is_own_file(path: str) -> bool:
    """It is neither installed, nor part of Python or of enew."""
    not_own = (_ENEW + os.sep, os.path.dirname(os.__file__) + os.sep, "<")
    return bool(path) and not path.startswith(not_own) and "-packages" not in path


def _is_own_module(name: str) -> bool:
    module = sys.modules.get(name)
    return isinstance(module, types.ModuleType) and is_own_file(vars(module).get("__file__") or "")


def read(target: Any, library: str = "") -> ReadCode:
    """Follows calls into the user's own files, the target's package and ``library``."""
    with contextlib.suppress(KeyError, TypeError):
        return ReadCode(*_READ[target])
    code = _Reader(target, library).code()
    with contextlib.suppress(TypeError):  # not every callable can be a weak key
        _READ[target] = code
    return code


def with_nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from with_nested(constant)


class _Reader:
    def __init__(self, target: Any, library: str) -> None:
        self._target = target
        home = str(getattr(getattr(target, "func", target), "__module__", ""))
        self._packages = {library.partition(".")[0], home.partition(".")[0]}
        self._names = dict.fromkeys(_CALLED_BY_ENEW)
        """Every attribute that the code so far names. Only those of a class are read."""
        self._classes: list[type] = []

    def code(self) -> ReadCode:
        seen: dict[int, Any] = {}
        things = [self._target]
        for _ in range(_ROUNDS):
            new = {id(thing): thing for thing in things if id(thing) not in seen}
            seen.update(new)
            things = [part for thing in new.values() for part in self._parts(thing)]
            for members in map(vars, self._classes):
                things += [member for name, member in members.items() if name in self._names]
        numbers = dict.fromkeys(float(thing) for thing in seen.values() if _is_telling(thing))
        functions = (thing for thing in seen.values() if isinstance(thing, types.FunctionType))
        own = [each.__code__ for each in functions if is_own_file(each.__code__.co_filename)]
        return ReadCode(list(numbers), own)

    def _is_followed(self, module_name: object) -> bool:
        name = str(module_name)
        return name.partition(".")[0] in self._packages or _is_own_module(name)

    def _parts(self, thing: Any) -> list[Any]:
        """No attribute is asked of an unknown object, since that could run its code."""
        kind = type(thing)
        if kind in _WITHOUT_PARTS:
            return []
        if kind in (tuple, list, set, frozenset, range, dict, np.ndarray):
            return _items(thing)
        if kind is functools.partial:
            return [thing.func, *thing.args, *thing.keywords.values()]
        if kind is types.FunctionType:
            return self._of_a_function(thing)
        if kind is types.MethodType:
            return [thing.__func__, thing.__self__]
        if kind in (staticmethod, classmethod, property):
            return [getattr(thing, name) for name in _WRAPPED_AS if hasattr(thing, name)]
        if issubclass(kind, type):
            return self._of_a_class(thing, is_built=True)
        attributes = inspect.getattr_static(thing, "__dict__", None) and vars(thing)
        if not attributes or issubclass(kind, types.ModuleType):
            return []
        if self._is_followed(kind.__module__):
            return [*attributes.values(), *self._of_a_class(kind, is_built=False)]
        return [attributes[name] for name in _WRAPPED_AS if name in attributes]

    def _of_a_class(self, kind: type, is_built: bool) -> list[Any]:
        bases = [base for base in kind.__mro__ if self._is_followed(base.__module__)]
        self._classes += [base for base in bases if base not in self._classes]
        builders = ("__init__", "__new__", "__post_init__") if is_built else ()
        return [vars(base)[name] for base in bases for name in builders if name in vars(base)]

    def _of_a_function(self, function: types.FunctionType) -> list[Any]:
        scope = function.__globals__
        parts = [vars(function).get("__wrapped__")]
        if not (
            self._is_followed(scope.get("__name__")) or is_own_file(function.__code__.co_filename)
        ):
            return parts
        every = list(with_nested(function.__code__))
        names = list(dict.fromkeys(name for code in every for name in code.co_names))
        self._names.update(dict.fromkeys(names))
        constants = [constant for code in every for constant in code.co_consts]
        words = [*names, *(constant for constant in constants if isinstance(constant, str))]
        parts += [*constants, *(_LARGEST_OF_A_TYPE.get(word) for word in words)]
        parts += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # it is still empty
                parts.append(cell.cell_contents)
        return parts + self._named(scope, names)

    def _named(self, scope: dict[str, Any], names: list[str]) -> list[Any]:
        """The globals of these names, and the same of every module that they lead to."""
        found = [scope[name] for name in names if name in scope]
        found += [sys.modules[name] for name in names if name in sys.modules]  # local imports
        visited = set()
        for thing in found:  # which grows
            is_new_module = issubclass(type(thing), types.ModuleType) and id(thing) not in visited
            if is_new_module and self._is_followed(vars(thing).get("__name__")):
                visited.add(id(thing))
                found += [vars(thing)[name] for name in names if name in vars(thing)]
        return found


def _items(table: Any) -> list[Any]:
    if isinstance(table, np.ndarray):
        is_listed = table.size <= _FEW_ITEMS and table.dtype.kind in "iuf"
        return [*table.shape, *(table.ravel().tolist() if is_listed else ())]
    items = [*table, *table.values()] if isinstance(table, dict) else table
    if len(table) > _FEW_ITEMS:
        return [len(table)]
    if isinstance(table, (set, frozenset)):  # whose order differs between runs
        return sorted(filter(_is_telling, table))
    return [*items, len(table)] if any(map(_is_telling, items)) else list(items)


def _is_telling(thing: Any) -> bool:
    is_number = issubclass(type(thing), (int, float, np.integer, np.floating))
    return (
        is_number
        and abs(thing) <= sys.float_info.max
        and math.isfinite(thing)
        and thing not in _COMMON
    )
