"""Running the built programs as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("LAZARET_BUILD", "build")
LAZARET = BUILD / "bin" / "lazaret"
SERVER = BUILD / "libexec" / "lazaret" / "lazaret-server"
POLICIES = ROOT / "policies"
RECONCILIATION = POLICIES / "invoice-reconciliation.yaml"
GENERAL_REVIEW = POLICIES / "general-review.yaml"

# The folder of public test files, if the run was given one.
SHARED = Path(os.environ["LAZARET_SHARED"]) if os.environ.get("LAZARET_SHARED") else None

# Where scripts/test-tools/ puts the peers: the programs that Debian does not have. A run that is
# to do without them cannot find them, so a test that lacks its `peers` marker fails everywhere.
HAS_PEERS = os.environ.get("LAZARET_PEERS") != "no"
TOOLS = Path(os.environ.get("LAZARET_TOOLS") or Path.home() / ".cache" / "lazaret-tools")
if not HAS_PEERS:
    TOOLS = Path("/this-test-needs-the-peers-marker")

PASS, FAIL, FAULT, UNFINISHED = 0, 1, 2, 3


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def findings(self):
        return self.json["findings"]

    @property
    def messages(self):
        """Every finding's message, as one text."""
        return "\n".join(finding["message"] for finding in self.findings)


def environment(extra=None):
    return {**os.environ, "LAZARET_SIGNATURES": "test", **(extra or {})}


def lazaret(*args, env=None, program=LAZARET, timeout=120, **options):
    done = subprocess.run(
        [program, *map(str, args)],
        env=environment(env),
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **options,
    )
    return Result(done.returncode, done.stdout, done.stderr)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write_files(folder, files):
    """Writes {name: text or bytes} under `folder`, and returns the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
    return folder


def check(policy, source, inputs=None, *args, **options):
    """`lazaret check --json`, with `inputs` as {name: path}."""
    named = [f"--input={name}={path}" for name, path in (inputs or {}).items()]
    return lazaret("check", "--json", "--policy", policy, *named, *args, source, **options)
