"""Starts the worker from its folder: python WORKER-FOLDER."""

import importlib
import importlib.util
import os
import sys


def load(name: str, path: str) -> None:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


if __name__ == "__main__":
    # Off the path, this folder's modules cannot shadow the subject's.
    folder = sys.path.pop(0)
    if importlib.util.find_spec("enew") is None:
        load("enew", os.path.join(folder, "declarations.py"))  # for Subject and formula
    load("_enew_worker", os.path.join(folder, "__init__.py"))
    sys.path.insert(0, os.getcwd())
    importlib.import_module("_enew_worker.serve").serve()
