"""The source of a function and of all that it uses, as a script for Python 3.7."""

import ast
import inspect
import symtable
from collections.abc import Iterator, Sequence
from functools import partial
from types import ModuleType
from typing import Any


class CopiedSource:
    """Definitions, each after those it mentions, with their annotations stripped."""

    def __init__(self) -> None:
        self._imports: set[str] = set()
        self._definitions: dict[str, str] = {}
        self._seen: dict[str, Any] = {}

    @property
    def text(self) -> str:
        return "\n\n".join(["\n".join(sorted(self._imports)), *self._definitions.values()])

    def name_of(self, value: Any, *, call: bool) -> str:
        """An expression that makes the statistic or learner when it is called."""
        if value.__module__.startswith("numpy"):
            return f"lambda: np.{value.__name__}"
        self.add_all([value])
        return f"lambda: {value.__name__}" if call else str(value.__name__)

    def expression(self, value: Any) -> str:
        """For plain data, a function, or a function with some of its keywords filled in."""
        if isinstance(value, partial):
            bound = [f"{name}={self.expression(item)}" for name, item in value.keywords.items()]
            self._imports.add("import functools")
            return f"functools.partial({', '.join([self.expression(value.func), *bound])})"
        if not callable(value):
            return repr(value)
        self.add_all([value])
        return str(value.__name__)

    def add_all(self, values: Sequence[Any]) -> None:
        for value in values:
            self._add(value.__name__, value)

    def _add(self, name: str, value: Any) -> None:
        if name in self._seen:
            if self._seen[name] is not value and self._seen[name] != value:
                raise NameError(f"two different things in one script are called {name}")
            return
        self._seen[name] = value
        if isinstance(value, ModuleType):
            alias = "" if value.__name__ == name else f" as {name}"
            self._imports.add(f"import {value.__name__}{alias}")
        elif not callable(value):
            self._definitions[name] = f"{name} = {value!r}"
        elif not value.__module__.startswith("enew."):
            self._imports.add(f"from {value.__module__} import {name}")
        else:
            tree = _Unannotated().visit(ast.parse(inspect.getsource(value)))
            scope = vars(inspect.getmodule(value))
            for used in _global_names(ast.unparse(tree)):
                if used in scope and used != "__name__":
                    self._add(used, scope[used])
            self._definitions[name] = ast.unparse(tree)


def _global_names(source: str) -> Iterator[str]:
    tables = [symtable.symtable(source, "<law>", "exec")]
    for table in tables:
        tables += table.get_children()
        yield from (
            s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()
        )


class _Unannotated(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.copy_location(ast.Assign([node.target], node.value), node)
