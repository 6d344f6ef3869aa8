"""The table in docs/performance.md. scripts/bench runs this."""

import hashlib
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from exports import write_payments
from load import database, neighbours, nodes
from measure import cpu_seconds, family, medians, memory, peak_memory, row
from queries import compare
from serving import exports, job_runner, serving, submitter, together
from support.cli import LAZARET, POLICIES, RECONCILIATION, TOOLS, environment, write_files
from support.plans import BY_MONTH
from support.service import RECONCILE, eventually

CHECK = [LAZARET, "check", "--policy", RECONCILIATION, "out"]
CHECK += ["--input=ledger=ledger.csv", "--input=bank=bank.csv"]
DUCKDB = [TOOLS / "duckdb-cli/bin/duckdb", "-csv", "-f", Path(__file__).parent / "recompute.sql"]


def runner(command, folder, expected=""):
    def run():
        done = subprocess.run(
            command, cwd=folder, env=environment(), capture_output=True, text=True
        )
        assert done.returncode == 0 and done.stdout.endswith(expected), done

    return run


def peak(command, folder):
    return statistics.median(peak_memory(command, cwd=folder, env=environment()) for _ in range(3))


def check(scratch):
    folder = exports(scratch, 1_000_000)
    times = medians(21, runner(CHECK, folder), runner(DUCKDB, folder, "\n0\n"))
    row("`check`, 1,000,000 rows; DuckDB", *times, "ms", ("at most", 0.35), 1e3)
    row("Its memory", peak(CHECK, folder), peak(DUCKDB, folder), "MB", ("at most", 1), 1e-6)


def scale(scratch):
    large, small = exports(scratch, 10_000_000), exports(scratch, 1_000_000)
    times = medians(3, runner(CHECK, large), runner(CHECK, small))
    row("`check`, 10,000,000 rows; 1,000,000", *times, "ms", ("at most", 12), 1e3)
    row("Its memory", peak(CHECK, large), peak(CHECK, small), "MB", ("at most", 10), 1e-6)


def queries(scratch):
    compare(scratch, runner)


def bare_runner(folder):
    code = RECONCILE.replace("/inputs/", "").replace("/outputs/", "bare-")
    run = runner(["/usr/bin/python3", write_files(folder, {"bare.py": code}) / "bare.py"], folder)
    return lambda _=None: run()


def jobs(scratch):
    folder = exports(scratch, 4_000)
    with serving(scratch) as service:
        job, bare = job_runner(service, folder), bare_runner(folder)
        times = medians(31, job, bare)
        row("Submit to released, 4,000 rows; bare python3", *times, "ms", ("at most", 3), 1e3)
        times = medians(5, together(job, 60, 6), together(bare, 60, 2))
        row("Small jobs; the bare script", *(60 / each for each in times), "/s", ("at least", 0.4))


def plan(scratch):
    """The report goes to whoever brought the ledger, so nobody has to approve it."""
    folder = write_payments(scratch / "payments", 4_000)
    pandas = runner(["/usr/bin/python3", Path(__file__).parent / "by_month.py"], folder)
    with serving(scratch) as service:
        policy = service.publish_policy((POLICIES / "open-analysis.yaml").read_text())["name"]
        profile = service.publish_profile(policy=policy, attempts=100_000)
        ledger, own = (folder / "ledger.csv").read_bytes(), service.outsider
        task = service.task(profile, {"ledger": ledger}, [own], own)
        times = medians(21, submitter(service, task, {"plan": BY_MONTH}), pandas)
        row("A plan with no code, 4,000 rows; pandas", *times, "ms", ("at most", 0.25), 1e3)


def signatures(scratch):
    """500,000 hash and 20,000 body signatures."""
    digests = (hashlib.md5(b"%d" % n).hexdigest() for n in range(520_000))
    hashes = "".join(f"{next(digests)}:{1000 + n}:Bench.Hash.{n}\n" for n in range(500_000))
    bodies = "".join(f"Bench.Body.{n}:0:*:{digest}\n" for n, digest in enumerate(digests))
    database = write_files(scratch / "signatures", {"bench.hdb": hashes, "bench.ndb": bodies})
    folder = exports(scratch, 4_000)
    with serving(scratch, env={"LAZARET_SIGNATURES": str(database)}) as service:
        times = medians(31, job_runner(service, folder), bare_runner(folder))
        row("The same job with 520,000 signatures; bare python3", *times, "ms", None, 1e3)


@contextmanager
def nginx(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = (Path(__file__).parent / "nginx.conf").read_text().replace("PORT", str(port))
    write_files(folder, {"nginx.conf": settings})
    with subprocess.Popen(
        ["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    ) as server:
        try:
            eventually((folder / "nginx.pid").exists)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def load(url, token, connections):
    """Requests a second, and bytes a second."""
    command = [
        "wrk",
        "-t1",
        f"-c{connections}",
        "-d3s",
        "-H",
        f"Authorization: Bearer {token}",
        url,
    ]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in text, text
    number, prefix = re.search(r"Transfer/sec: +([\d.]+)(\w)", text).groups()
    return float(re.search(r"Requests/sec: +(\S+)", text)[1]), float(number) * 1024 ** "BKMG".index(
        prefix
    )


def downloads(scratch):
    policy = "name: plain\noutputs: {'*.txt': {}}\nrelease: {approvals: 0}\n"
    code = "for n in 500, 5_000_000:\n"
    code += "    open(f'/outputs/{n}.txt', 'w').write('twenty plain bytes.\\n' * n)"
    with serving(scratch, config={"limits": {"readsPerMinute": 10**7}}) as service:
        profile = service.publish_profile(policy=service.publish_policy(policy)["name"])
        reviewer = service.reviewer
        files = reviewer.files(service.task(profile, {}).run(code))
        site = write_files(
            scratch / "site", {n: reviewer.get(f["url"]).content for n, f in files.items()}
        )
        with nginx(site) as peer:

            def compare(name, connections, figure):
                urls = [files[name]["url"], f"{peer}/{name}"]
                runs = [
                    [load(url, reviewer.token, connections)[figure] for url in urls] for _ in "123"
                ]
                return map(statistics.median, zip(*runs))

            row(
                "Download of 100 MB; nginx",
                *compare("5000000.txt", 1, 1),
                "MB/s",
                ("at least", 0.4),
                1e-6,
            )
            row(
                "Downloads of 10 kB, 32 at once; nginx",
                *compare("500.txt", 32, 0),
                "/s",
                ("at least", 0.05),
            )


def holdings(service, job):
    """Runs 1,000 jobs. Gives the gateway's processor time for each, and then what it holds: memory,
    descriptors, disk besides the database, and the database."""
    pid, database = service.process.pid, service.state / "lazaret.db"
    before = cpu_seconds(pid)
    together(job, 1_000, 4)()
    cpu = cpu_seconds(pid) - before
    eventually(lambda: not service.sql("SELECT 1 FROM jobs WHERE stdout_blob IS NOT NULL"))
    time.sleep(10)  # for blobs to be swept, and idle connections closed
    descriptors = sum(len(list(Path(f"/proc/{p}/fd").iterdir())) for p in family(pid))
    files = (path for path in service.state.rglob("*") if path.is_file() and path != database)
    disk = sum(path.stat().st_blocks * 512 for path in files)
    return cpu, memory(pid) / 1e6, descriptors, disk / 1e6, database.stat().st_size / 1e6


def soak(scratch):
    """Each job leaves a log of its own, which retention must take away. Its records stay."""
    policy = RECONCILIATION.read_text() + "retention: {snapshots: 2s, logs: 2s, reports: 2s}\n"
    code = RECONCILE + "import os; print(os.urandom(4000).hex())"
    with serving(scratch) as service:
        policy = service.publish_policy(policy.replace("invoice-reconciliation", "soak"))["name"]
        job = job_runner(service, exports(scratch, 100), code, policy=policy)
        early = holdings(service, job)
        together(job, 8_000, 4)()
        late = holdings(service, job)
    flat = ("at most", 1.1)
    figures = [("The gateway's time for a job", "ms", None), ("Memory", "MB", flat)]
    figures += [("Descriptors", "", flat), ("Files", "MB", flat), ("The database", "MB", None)]
    for (name, unit, target), after, before in zip(figures, late, early):
        row(f"{name} after 10,000 jobs; after 1,000", after, before, unit, target)


def main(names):
    everything = check, scale, queries, jobs, plan, signatures, downloads, neighbours, nodes
    everything += database, soak
    parts = {part.__name__: part for part in everything}
    print("| Work; its peer | Lazaret | Peer | Ratio | Target |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # for nginx's workers
        for name in names or parts:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
