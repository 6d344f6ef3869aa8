"""The first code inside the sandbox: sets rlimits, says that it is ready, and runs the job.

Once the job runs it can imitate any exit status below. They explain a failure and enforce nothing.
"""

import errno
import os
import resource
import sys

JOB = "/code/job.py"
FAILED, MISSING_IMPORT, OUT_OF_MEMORY, OUT_OF_PROCESSES, OUT_OF_DISK = 1, 201, 202, 203, 204
BY_ERRNO = {errno.ENOMEM: OUT_OF_MEMORY, errno.ENOSPC: OUT_OF_DISK}


def cannot_fork() -> bool:
    """EAGAIN has other causes, so this asks the kernel again."""
    try:
        child = os.fork()
    except BlockingIOError:
        return True
    if child == 0:
        os._exit(0)
    os.waitpid(child, 0)
    return False


def status_of(error: Exception) -> int:
    if isinstance(error, ImportError):
        causes = (error, error.__context__)  # libraries re-raise for an optional dependency
        return MISSING_IMPORT if any(isinstance(e, ModuleNotFoundError) for e in causes) else FAILED
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, BlockingIOError) or error.args == ("can't start new thread",):
        return OUT_OF_PROCESSES if cannot_fork() else FAILED
    return BY_ERRNO.get(error.errno or 0, FAILED) if isinstance(error, OSError) else FAILED


def set_rlimit(name: str, value: int) -> None:
    which = getattr(resource, name)
    ceiling = resource.getrlimit(which)[1]
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(which, (value, value))


def main() -> None:
    for name, value in zip(sys.argv[1::2], sys.argv[2::2]):
        set_rlimit(name, int(value))
    with open(JOB, "rb") as file:
        source = file.read()
    job = type(sys)("__main__")
    job.__file__ = JOB
    sys.modules["__start__"], sys.modules["__main__"] = sys.modules["__main__"], job
    sys.argv = [JOB]
    os.write(1, b"\0")
    try:
        exec(compile(source, JOB, "exec"), job.__dict__)
    except Exception as error:
        frames = error.__traceback__.tb_next if error.__traceback__ else None
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(status_of(error))


main()
