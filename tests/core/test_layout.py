"""What design keeps true of the source itself."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = [
    p for top in ("enew", "estimators", "properties", "reports") for p in (ROOT / top).rglob("*.py")
]


def test_no_public_class_name_has_two_meanings():
    trees = (ast.parse(path.read_text()) for path in {path.resolve() for path in SOURCES})
    names = Counter(
        node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, times in names.items() if times > 1 and name[0] != "_"] == []
