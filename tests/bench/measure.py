"""Time and memory, and the table that they are printed in."""

import os
import statistics
import subprocess
import time
from pathlib import Path


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(runs, *works):
    """Each work's median time. They take turns, so that a change in load hits them alike."""
    rounds = [[seconds(work) for work in works] for _ in range(runs + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds)]


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def family(pid):
    try:
        tasks = list(Path(f"/proc/{pid}/task").iterdir())
        children = [child for task in tasks for child in (task / "children").read_text().split()]
    except OSError:
        return []
    return [pid, *(member for child in children for member in family(child))]


def memory(pid):
    """Bytes held by a process and its descendants: resident, and in files that live in memory.
    A library that several of them map counts for each, so this errs on the high side."""
    total = 0
    try:
        for member in family(pid):
            for line in Path(f"/proc/{member}/status").read_text().splitlines():
                if line.startswith(("RssAnon", "RssFile")):
                    total += int(line.split()[1]) * 1024
        files = (
            fd.stat() for fd in Path(f"/proc/{pid}/fd").iterdir() if "memfd:" in os.readlink(fd)
        )
        return total + sum({file.st_ino: file.st_blocks * 512 for file in files}.values())
    except OSError:
        return total


def peak_memory(command, **options):
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        while process.poll() is None:
            peak = max(peak, memory(process.pid))
    return peak


def row(work, ours, peer, unit, target, scale=1):
    """`target` is ("at most" or "at least", ratio), or None."""
    ratio = ours / peer
    verdict = ""
    if target:
        met = ratio <= target[1] if target[0] == "at most" else ratio >= target[1]
        verdict = f"{target[0]} {target[1]}: {'met' if met else 'MISSED'}"
    figures = " | ".join(
        f"{value * scale:,.{0 if value * scale > 99 else 1}f} {unit}" for value in (ours, peer)
    )
    print(f"| {work} | {figures} | {ratio:.3g} | {verdict} |", flush=True)
