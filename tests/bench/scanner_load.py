"""What a database of the official one's size adds to `check`, beside the test signatures."""

import os
import random
import subprocess
import tempfile
from pathlib import Path

from support.cli import LAZARET, ROOT, environment

HASHES, BODIES = 8_300_000, 200_000


def write_database(folder):
    rng = random.Random(1)
    with (folder / "sections.mdb").open("w") as out:
        for i in range(HASHES):
            size = 512 * (1 + i % 4000)
            out.write(f"{size}:{rng.randbytes(16).hex()}:Win.Synthetic.Section-{i}-0\n")
    with (folder / "bodies.ndb").open("w") as out:
        for i in range(BODIES):
            out.write(f"Win.Synthetic.Body-{i}-0:{i % 2}:*:{rng.randbytes(48).hex()}\n")


def measure(signatures):
    case = ROOT / "tests/cases/clean"
    inputs = [f"--input={name}={case / name}.csv" for name in ("ledger", "bank")]
    policy = ROOT / "policies/invoice-reconciliation.yaml"
    process = subprocess.Popen(
        [LAZARET, "check", "--policy", policy, *inputs, case / "out"],
        env=environment({"LAZARET_SIGNATURES": signatures}),
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    return f"{seconds:.1f} s of processor time, {megabytes:.0f} MB in its largest process"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_database(Path(folder))
        print("test signatures:", measure("test"))
        print(f"{HASHES + BODIES:,} signatures:", measure(folder))
