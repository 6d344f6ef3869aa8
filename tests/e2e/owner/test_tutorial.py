"""The tutorial is one shell session, and what it shows is what the commands print."""

import os
import re
import subprocess

from support.cli import LAZARET, ROOT, environment

BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def test_tutorial_runs_as_written(tmp_path):
    env = environment({"PATH": f"{LAZARET.parent}{os.pathsep}{os.environ['PATH']}"})
    printed, compared = "", 0
    for language, file, text in BLOCK.findall(
        (ROOT / "docs/owners/policy-tutorial.md").read_text()
    ):
        if file:
            (tmp_path / file).write_text(text)
        elif language == "sh" and "policy publish" not in text:  # that one needs a server
            done = subprocess.run(
                ["sh", "-ec", f"exec 2>&1\n{text}"], cwd=tmp_path, env=env, stdout=subprocess.PIPE
            )
            printed = done.stdout.decode()
        elif language == "text":
            assert text in printed
            compared += 1
    assert compared >= 4 and done.returncode == 0
