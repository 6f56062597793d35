"""Files stored by each release still open, whole, and the schemas describe them."""

import json
import runpy
import tomllib
from pathlib import Path

import jsonschema
import pytest

import enew
from enew.findings import baseline
from enew.properties.records.audit import Audit
from enew.properties.records.base import as_data
from enew.reports import files
from enew.worker.host import Host

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/formats"


def schema(name):
    return json.loads((ROOT / f"docs/schemas/{name}.json").read_text())


def holds(opened, stored):
    """Everything that was stored is still there. Fields may have been added since."""
    if isinstance(stored, dict):
        return all(key in opened and holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored))
    return opened == stored


@pytest.mark.parametrize("path", sorted(STORED.glob("run-*.json")), ids=lambda path: path.name)
def test_a_stored_run_opens_and_renders(path, tmp_path):
    stored, run = json.loads(path.read_text()), files.load(path)
    jsonschema.validate(stored, schema("run"))
    assert holds(as_data(run.model_dump()), stored)
    files.render([run], tmp_path)
    assert "ties count as 0" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize("path", sorted(STORED.glob("audit-*.json")), ids=lambda path: path.name)
def test_a_stored_audit_opens(path):
    stored = json.loads(path.read_text())
    jsonschema.validate(stored, schema("audit"))
    assert holds(as_data(Audit.model_validate(stored).model_dump()), stored)


@pytest.mark.parametrize("path", sorted(STORED.glob("baseline-*.toml")), ids=lambda path: path.name)
def test_a_stored_baseline_still_covers_its_findings(path, project):
    stored = tomllib.loads(path.read_text())
    jsonschema.validate(stored, schema("baseline"))
    # A mistake's sentence has become its id.
    upgraded = tomllib.loads(path.read_text().replace('= "ties count as 0"', '= "ties-as-0"'))
    assert holds(baseline.read(path).model_dump(), upgraded)
    project.write_auc(tie=0)
    run = enew.check("metrics.py:auc", "roc-auc", baseline=path, effort="quick", jobs=1)
    newer = {"roc-auc/invalid-input", "roc-auc/as-shuffled-series"} - {
        e["id"] for e in stored["finding"]
    }
    assert {finding.id: finding.status for finding in run.findings if finding.id not in newer} == {
        entry["id"]: "known" for entry in stored["finding"]
    }


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("protocol-*.jsonl")), ids=lambda path: path.name
)
def test_a_stored_conversation_fits_the_protocol(path):
    for line in path.read_text().splitlines():
        jsonschema.validate(json.loads(line), schema("protocol"))


def test_the_python_worker_greets_by_the_protocol():
    target = {"object": lambda y, p: 0, "formula": "mae"}
    greeting = Host().handle({"op": "hello", "target": target, "signatures": {}})
    jsonschema.validate(greeting, {**schema("protocol"), "anyOf": [{"$ref": "#/$defs/Greeting"}]})


def test_the_published_schemas_have_every_field():
    def fields(schema):
        models = {"": schema, **schema["$defs"]}
        return {name: sorted(model.get("properties", ())) for name, model in models.items()}

    generate = runpy.run_path(str(ROOT / "docs/generate.py"))
    for name, format in generate["FORMATS"].items():
        assert fields(schema(name)) == fields(generate["schema"](format))
