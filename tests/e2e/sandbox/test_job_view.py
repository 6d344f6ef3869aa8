"""What a job can see and do, under each runtime."""

import socket

import pytest

from support.sandbox import BUBBLEWRAP, GVISOR, logs, observe
from support.service import RECONCILE

TRY = """
def works(action, *args):
    try:
        action(*args)
        return True
    except OSError:
        return False
"""


@pytest.fixture(scope="module", params=[BUBBLEWRAP, GVISOR], ids=lambda each: each["runtime"])
def executor(request):
    return request.param


@pytest.fixture(scope="module")
def profile(host, executor):
    return host.publish_profile(executor=executor, budgets={"outputs": "1MiB", "tmp": "2MiB"})


def test_job_is_released_with_what_ran_it(host, executor, profile):
    job = host.task(profile).run()
    producer = job["producer"]
    assert (job["state"], producer["runtime"]) == ("released", executor["runtime"])
    assert producer["runtime_version"].split()[0] in producer["command"][0] + " bubblewrap"
    assert producer["budgets"]["outputs"] == 1 << 20
    assert producer["environment"].startswith("sha256:") and producer["environment_name"] is None
    stored = host.sql("SELECT digest FROM qualifications WHERE profile = $1", profile[:-2])
    assert stored == [(producer["qualification"],)]


def test_job_has_no_network(host, profile):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        places = [listener.getsockname(), ("127.0.0.1", int(host.url.rpartition(":")[2]))]
        for place in places:
            socket.create_connection(place).close()
        listener.accept()[0].close()
        code = f"""{TRY}
import socket
own = socket.create_server(("127.0.0.1", 0))
places = [own.getsockname(), *{places}]
print(json.dumps([works(socket.create_connection, place) for place in places]))"""
        assert observe(host, profile, code) == [True, False, False]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_under_bubblewrap_only_the_devices_are_devices_and_only_its_folders_are_writable(host):
    code = """
mounts = {line.split()[4]: line.split()[5].split(",") for line in open("/proc/self/mountinfo")}
lacking = {flag: sorted(path for path in mounts if flag not in mounts[path])
           for flag in ["nosuid", "nodev", "ro"]}
open("/dev/null", "w").write("gone")
print(json.dumps([lacking, len(open("/dev/urandom", "rb").read(5)), os.isatty(os.openpty()[1])]))"""
    devices = [f"/dev/{name}" for name in "full null pts random tty urandom zero".split()]
    writable = ["/dev/pts", "/dev/shm", "/outputs", "/proc", "/tmp"]
    seen = observe(host, host.publish_profile(executor=BUBBLEWRAP), code)
    assert seen == [{"nosuid": [], "nodev": devices, "ro": writable}, 5, True]


def test_job_inherits_nothing_and_sees_only_its_python(host, profile):
    code = f"""{TRY}
import importlib.util
print(json.dumps({{
    "variables": sorted(os.environ.keys() - {{"PWD", "LC_CTYPE"}}),
    "descriptors": [fd for fd in range(100) if works(os.fstat, fd)],
    "programs": os.listdir("/usr/bin"),
    "inputs": sorted(os.listdir("/inputs")),
    "host": [os.path.exists(path) for path in ["{host.state}", "/etc", "/home", "/usr/share"]],
    "modules": [bool(importlib.util.find_spec(name)) for name in ["sqlite3", "pytest"]],
}}))"""
    assert observe(host, profile, code) == {
        "variables": ["HOME", "LANG", "OMP_NUM_THREADS", "PATH"],
        "descriptors": [0, 1, 2],
        "programs": ["python3"],
        "inputs": ["bank.csv", "ledger.csv"],
        "host": [False] * 4,
        "modules": [True, False],
    }


def test_only_outputs_and_tmp_are_writable_and_they_start_empty(host, profile):
    code = f"""{TRY}
found = os.listdir("/outputs") + os.listdir("/tmp")
paths = ["/outputs/a", "/tmp/a", "/inputs/ledger.csv", "/inputs/a", __file__, os.__file__, "/a"]
print(json.dumps([found, [path for path in paths if works(open, path, "a")]]))"""
    for _ in range(2):
        assert observe(host, profile, code) == [[], ["/outputs/a", "/tmp/a"]]


def test_calls_outside_the_filter_do_not_exist(host, profile):
    code = """
import ctypes, errno
libc = ctypes.CDLL(None, use_errno=True)
def result(name, *args):
    return "done" if getattr(libc, name)(*args) >= 0 else errno.errorcode[ctypes.get_errno()]
print(json.dumps([result("socket", 1, 1, 0), result("socket", 16, 3, 0),
                  result("unshare", 0x10000000), result("memfd_create", b"a", 0)]))"""
    assert observe(host, profile, code) == ["done", "ENOSYS", "ENOSYS", "ENOSYS"]


def test_ordinary_python_works(host, profile):
    code = """
import bz2, concurrent.futures, hashlib, lzma, multiprocessing, sqlite3, ssl, subprocess, asyncio
def square(n):
    return n * n
if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool, concurrent.futures.ThreadPoolExecutor(2) as threads:
        squares = pool.map(square, [2, 3]) + list(threads.map(square, [4]))
    open("/tmp/é", "w").write("é")
    child = subprocess.check_output(["python3", "-c", "print(open('/tmp/é').read())"], text=True)
    print(json.dumps([squares, child, asyncio.run(asyncio.sleep(0, "awake"))]))"""
    assert observe(host, profile, code) == [[4, 9, 16], "é\n", "awake"]


def test_traceback_shows_the_jobs_own_lines(host):
    job = host.task().run("x = 1\nraise KeyError('amount')\n")
    errors = logs(host, job)["stderr"]
    assert job["code"] == "job_failed"
    assert '"/code/job.py", line 2' in errors and "start.py" not in errors
    assert host.task().run("def (").get("code") == "job_failed"
    assert host.task().run(RECONCILE + "raise SystemExit(0)")["state"] == "released"
