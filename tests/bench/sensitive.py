"""The sensitive-data search over 100 MB of text, beside `grep -P` with three rough patterns.

    PYTHONPATH=tests/e2e python3 tests/bench/sensitive.py

Times are CPU seconds. The last three texts are near misses for a detector, repeated.
"""

import random
import resource
import subprocess
import tempfile
from pathlib import Path

from support.calls import TEXT, Workers, pack, typed_rows
from support.cli import write_files

SIZE = 100_000_000
PEER = r"\b\d{13,19}\b|\b[A-Z]{2}\d{2}[A-Z0-9]{11,30}\b|\b(AKIA|ghp_|xox[bp]-|eyJ)\w{16}"
POLICY = """\
name: bench
inputs: {people: {fields: [{name: name, neverRelease: true}]}}
outputs: {"*": {}}
"""


def cpu_seconds(action):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    action()
    return used() - before


def search(folder):
    reads = {name: folder / name for name in ["snapshot", "tables", "text", "input:people"]}
    with Workers() as workers:
        reply = workers.call(
            "sensitive", "search", "sensitive-data", policy=folder / "p.yaml", reads=reads
        )
    assert reply.get("findings") == [], reply


def measure(title, unit, names):
    text = (unit * (SIZE // len(unit) + 1))[:SIZE]
    files = {"p.yaml": POLICY, "snapshot": "", "tables": "", "text": pack({"a.txt": text})}
    files["input:people"] = typed_rows([TEXT], [[name] for name in names])
    with tempfile.TemporaryDirectory() as name:
        folder = write_files(Path(name), files)
        grep = ["grep", "-acP", PEER, folder / "text"]
        ours = cpu_seconds(lambda: search(folder))
        peer = cpu_seconds(lambda: subprocess.run(grep, capture_output=True))
    print(f"{title:40} lazaret {ours:5.2f}   grep -P {peer:5.2f}", flush=True)


def main():
    rng = random.Random(1)
    ledger = "".join(
        f"INV-{n:07},2026-01-{n % 28 + 1:02},{rng.randrange(10**6) / 100},payment for services,"
        f"{rng.getrandbits(128):032x},{1767225600000 + n}\n"
        for n in range(100_000)
    )
    measure("ledger", ledger, [])
    measure(
        "ledger, 1M neverRelease values", ledger, [f"Name{n} X{n % 999}" for n in range(10**6)]
    )
    measure("groups of digits", "4111 ", [])
    measure("IBAN heads", "GB00 ", [])
    measure("token prefixes", "eyJ ghp_ ://a: ", [])


if __name__ == "__main__":
    main()
