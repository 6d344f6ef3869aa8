import itertools
import json
from pathlib import Path

import pytest
from support import cli


@pytest.fixture
def judge(tmp_path):
    """Runs `lazaret check`. A policy is a path, YAML or a dict; files are {name: text}."""
    runs = itertools.count()

    def run(policy, inputs, outputs, *args):
        folder = tmp_path / f"run{next(runs)}"
        if not isinstance(policy, Path):
            text = policy if isinstance(policy, str) else json.dumps(policy)
            policy = cli.write_files(folder, {"policy.yaml": text}) / "policy.yaml"
        cli.write_files(folder / "in", {f"{name}.csv": text for name, text in inputs.items()})
        paths = {name: folder / "in" / f"{name}.csv" for name in inputs}
        return cli.check(policy, cli.write_files(folder / "out", outputs), paths, *args)

    return run
