"""The built-in subjects, one TOML file a library, and those that other packages register."""

from importlib.metadata import entry_points
from pathlib import Path


def built_in() -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for path in sorted(Path(__file__).parent.rglob("*.toml"), key=lambda p: (p.stem, len(p.parts))):
        files.setdefault(path.stem, []).append(path)
    return files


def registered() -> dict[str, str]:
    """Names mapped to the ``module:name`` of a Subject."""
    return {point.name: point.value for point in entry_points(group="enew.subjects")}


def formulas() -> dict[str, str]:
    """Ids mapped to the ``module:name`` of what ``enew.formula`` returned."""
    return {point.name: point.value for point in entry_points(group="enew.formulas")}


def recorded(name: str) -> Path | None:
    """The file with the wrong values of a built-in subject's known findings."""
    path = Path(__file__).parent / "recorded" / f"{name}.json"
    return path if name in built_in() and path.exists() else None
