"""A service whose calls a test can fail, and whose clocks it can move: see tests/injector/."""

import ctypes
import functools
import mmap
import re
import subprocess

from support.cli import BUILD, ROOT, SERVER


class Plan(ctypes.Structure):
    _fields_ = [
        ("is_armed", ctypes.c_uint64),
        ("monotonic_ms", ctypes.c_uint64),
        ("step_ms", ctypes.c_int64),
        ("starves_json", ctypes.c_uint64),
        ("range_count", ctypes.c_uint64),
        ("ranges", ctypes.c_uint64 * 2 * 1024),
        ("failed", ctypes.c_uint64 * 65536),
    ]


@functools.cache
def functions():
    """(the name of its file if it is static, its name, start, end) of each in the program."""
    table = subprocess.check_output(["readelf", "--syms", "--wide", SERVER], text=True)
    found, file = [], None
    for row in (row for row in map(str.split, table.splitlines()) if len(row) == 8):
        _, start, size, kind, binding, _, _, name = row
        if kind == "FILE":
            file = name
        elif kind == "FUNC":
            span = int(start, 16), int(start, 16) + int(size, 0)
            found.append((file if binding == "LOCAL" else None, name.split(".")[0], *span))
    return found


def ranges_of(source):
    path = ROOT / "gateway" / source
    names = re.findall(r"^\w[\w *]*?(\w+)\(", path.read_text(), re.MULTILINE)
    found = [
        (a, b) for file, name, a, b in functions() if name in names and file in (None, path.name)
    ]
    assert found, f"the program has no function of {source}"
    return found


class Injector:
    def __init__(self, folder):
        with (folder / "plan").open("w+b") as file:
            file.truncate(ctypes.sizeof(Plan))
            self.plan = Plan.from_buffer(mmap.mmap(file.fileno(), 0))
        library = BUILD / "tests" / "libinjector.so"
        self.env = {"LD_PRELOAD": str(library), "LAZARET_INJECTOR": file.name}

    def sweep(self, sources, attempt, prepare=lambda: None):
        """Repeats attempt(prepare()), failing another call from those files of gateway/ each time.
        Returns what each gave. In the last, nothing was left to fail."""
        ranges = [span for source in sources for span in ranges_of(source)]
        self.plan.ranges[: len(ranges)], self.plan.range_count = ranges, len(ranges)
        ctypes.memset(self.plan.failed, 0, ctypes.sizeof(self.plan.failed))
        results = []
        try:
            while not self.plan.is_armed:
                prepared = prepare()
                self.plan.is_armed = True
                results.append(attempt(prepared))
        finally:
            self.plan.is_armed = False
        assert len(results) > 1, "no call was failed"
        return results
