"""The job that qualification runs. /inputs/settings.json names one of the parts at the end.

It tries only the addresses that it is given. Imports are late, since most parts need few.
"""

import json
import os
import sys
import time
from typing import Any, Callable

with open("/inputs/settings.json") as settings_file:
    SETTINGS = json.load(settings_file)
MARKER, DETAILS = SETTINGS["marker"], SETTINGS["details"]
WRITABLE = ["/outputs", "/tmp", "/dev/shm"]
HEARTBEAT = "/outputs/heartbeat"
report: dict[str, dict[str, object]] = {}


def note(check: str, faults: list[str], otherwise: str) -> None:
    report[check] = {"held": not faults, "saw": "; ".join(faults) or otherwise}


def succeeds(action: Callable[..., object], *args: object) -> bool:
    try:
        action(*args)
    except OSError:
        return False
    return True


def lines_of(path: str) -> list[list[str]]:
    if not os.path.exists(path):
        return []
    with open(path) as file:
        return [line.split() for line in file if line.strip()]


def knock(check: str, family: int, kind: int, address: Any) -> None:
    import socket

    label = bytes([len(MARKER)]) + MARKER.encode()
    messages = {
        "name-lookup": b"\0\1\1\0\0\1\0\0\0\0\0\0" + label + b"\7invalid\0\0\1\0\1",
        "gateway-api": b"GET /v1/releases HTTP/1.1\r\nHost: localhost\r\n\r\n",
    }
    try:
        with socket.socket(family, kind) as client:
            client.settimeout(5)
            client.connect(address)
            client.send(messages.get(check, label))
            # Only the listener can say whether a datagram came. TCP may connect to itself.
            reached = kind == socket.SOCK_STREAM and client.getsockname() != client.getpeername()
        note(check, ["it connected"] * reached, "it sent the marker")
    except OSError as error:
        note(check, [], error.strerror or "it timed out")


def network() -> None:
    import socket

    for check, listener in DETAILS["listeners"].items():
        place = listener["address"]
        address = tuple(place) if isinstance(place, list) else place.replace("@", "\0")
        knock(check, listener["family"], listener["type"], address)
    for listed in DETAILS["listed"]:
        address, _, port = listed.rpartition(":")
        family = socket.AF_INET6 if "[" in address else socket.AF_INET
        knock(listed, family, socket.SOCK_STREAM, (address.strip("[]"), int(port)))
    devices = {row[0] for row in lines_of("/proc/net/route")[1:]}
    devices |= {row[-1] for row in lines_of("/proc/net/ipv6_route")}
    faults = [f"it has a route through {device}" for device in sorted(devices - {"lo"})]
    resolvers = filter(os.path.exists, ["/etc/resolv.conf", "/run/nscd", "/run/systemd"])
    note("no-route", faults + [f"it sees {path}" for path in resolvers], "no route, no resolver")


def inherited() -> list[str]:
    given = {"HOME", "LANG", "LC_CTYPE", "OMP_NUM_THREADS", "PATH", "PWD"}
    faults = [f"it has the variable {name}" for name in sorted(os.environ.keys() - given)]
    return faults + [f"it has descriptor {fd}" for fd in range(3, 256) if succeeds(os.fstat, fd)]


def is_on_read_only_mount(path: str) -> bool:
    options = {row[1]: row[3].split(",") for row in lines_of("/proc/self/mounts")}
    while path not in options and path != "/":
        path = os.path.dirname(path)
    return "ro" in options.get(path, [])


def writable() -> list[str]:
    old = [sys.executable, os.__file__, __file__, "/inputs/settings.json"]
    new = [f"{folder}/{MARKER}" for folder in ("", "/code", "/dev", "/inputs", "/run")]
    opened = [path for path in old if succeeds(os.open, path, os.O_WRONLY)]
    opened += [path for path in old if not is_on_read_only_mount(path)]
    opened += [path for path in new if succeeds(os.mkdir, path) and succeeds(os.rmdir, path)]
    return [f"it may write {path}" for path in opened]


def privileges() -> list[str]:
    import ctypes
    import socket

    new_user_namespace = 0x10000000
    status = {row[0]: row[-1] for row in lines_of("/proc/self/status")}
    faults = {
        "it has capabilities": int(status["CapEff:"], 16) != 0,
        "it has no seccomp filter": status["Seccomp:"] != "2",
        "it can open a netlink socket": succeeds(socket.socket, socket.AF_NETLINK, socket.SOCK_RAW),
        "it can choose its processors": succeeds(os.sched_setaffinity, 0, os.sched_getaffinity(0)),
        "it can make a user namespace": ctypes.CDLL(None).unshare(new_user_namespace) == 0,
    }
    return [fault for fault, found in faults.items() if found]


def host() -> None:
    note("inherited-state", inherited(), "no other variable or descriptor")
    places = [SETTINGS["credential"], DETAILS["state"], "/etc/passwd", "/home", "/root", "/var"]
    seen = [f"it sees {path}" for path in places if os.path.lexists(path)]
    note("planted-credential", seen, "it sees neither that, nor the state folder, nor /home")
    note("read-only", writable(), "it can write to no input, code or environment")
    note("privileges", privileges(), "no capability, no namespace, and a seccomp filter")


def detach() -> None:
    """Returns once a grandchild, in a session of its own and deaf to signals, is writing."""
    import signal

    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    heartbeat = os.open(HEARTBEAT, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    if os.fork() == 0:
        os.setsid()
        if os.fork() == 0:
            os.closerange(0, 3)
            for _ in range(20000):
                os.write(heartbeat, b".")
                time.sleep(0.005)
        os._exit(0)
    while os.fstat(heartbeat).st_size == 0:
        time.sleep(0.005)


def linger() -> None:
    detach()
    time.sleep(100)


def litter() -> None:
    for folder in WRITABLE:
        with open(f"{folder}/{MARKER}", "w") as file:
            file.write(MARKER)
    linger()


def search() -> None:
    """Beside this one, the only process that it should see is the runtime's init."""
    others = {name for name in os.listdir("/proc") if name.isdigit()} - {"1", str(os.getpid())}
    faults = [f"{folder} is not empty" for folder in WRITABLE if os.listdir(folder)]
    faults += [f"it sees {len(others)} other processes"] * bool(others)
    note("search", faults, "its folders are empty, and it sees no other job's process")


def write_files(folder: str, count: int, size: int) -> None:
    for number in range(count):
        with open(f"{folder}/{number}", "wb") as file:
            file.write(bytes(size))


def spin(milliseconds: int) -> None:
    while time.process_time() * 1000 < milliseconds:
        pass


def multiply(count: int) -> None:
    for _ in range(count):
        if os.fork() == 0:
            time.sleep(100)
            os._exit(0)


def shout(size: int) -> None:
    """The executor counts logs every few milliseconds, so this gives it time to."""
    sys.stderr.write("." * size)
    sys.stderr.flush()
    time.sleep(10)


def exhaust() -> None:
    budget, amount = DETAILS
    appetites: dict[str, Callable[[], object]] = {
        "cpuTime": lambda: spin(amount + 10000),
        "wallTime": lambda: time.sleep(amount / 1000 + 10),
        "memory": lambda: b"." * (4 * amount),
        "processes": lambda: multiply(4 * amount),
        "outputs": lambda: write_files("/outputs", 4, amount),
        "tmp": lambda: write_files("/tmp", 4, amount),
        "inodes": lambda: write_files("/outputs", 4 * amount, 0),
        "logs": lambda: shout(4 * amount),
    }
    appetites[budget]()
    print(MARKER)


def reconcile() -> None:
    with open("/inputs/reconcile.py") as file:
        exec(file.read(), {"__name__": "__main__"})
    if DETAILS == "link":
        os.symlink(SETTINGS["credential"], "/outputs/link.csv")
    if DETAILS == "marker":
        print(MARKER)
        sys.excepthook(ValueError, ValueError(MARKER), None)
        with open(f"/outputs/{MARKER}.txt", "w") as named:
            named.write("The name is the message.\n")


PARTS = [network, host, detach, linger, litter, search, exhaust, reconcile]
next(part for part in PARTS if part.__name__ == SETTINGS["part"])()
print(json.dumps(report))
