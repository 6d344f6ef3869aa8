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


@pytest.fixture
def compute(tmp_path):
    """Runs `lazaret check` on a policy with `tables`, each a query or a mapping. With a `plan`,
    they come in one. The result's `tables` are the rendered CSV files, by name."""
    runs = itertools.count()

    def run(tables, inputs, *args, files=None, plan=False, **keys):
        folder = tmp_path / f"computed{next(runs)}"
        tables = {
            name: {"sql": table} if isinstance(table, str) else table
            for name, table in tables.items()
        }
        policy = {"name": "sample", "release": {"formats": ["csv"]}, **keys}
        policy["inputs"] = {name: declared for name, (declared, _) in inputs.items()}
        policy |= {"plans": True} if plan else {"tables": tables}
        texts = {f"{name}.csv": text for name, (_, text) in inputs.items()}
        texts |= {"policy.yaml": json.dumps(policy), "plan.yaml": json.dumps({"tables": tables})}
        cli.write_files(folder, texts)
        result = cli.lazaret(
            *["check", "--json", "--policy", folder / "policy.yaml", "--render", folder / "out"],
            *[f"--input={name}={folder / name}.csv" for name in inputs],
            *(["--plan", folder / "plan.yaml"] if plan else []),
            *([cli.write_files(folder / "job", files)] if files is not None else []),
            *args,
        )
        result.tables = {
            path.stem.removeprefix("report-"): path.read_text(encoding="utf-8-sig")
            for path in folder.glob("out/*.csv")
        }
        return result

    return run
