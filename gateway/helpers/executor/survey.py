"""Prints, as JSON, which of the host's files its Python needs. Runs on the host, with no job."""

import glob
import json
import os
import re
import site
import subprocess
import sys
import sysconfig

# What a manylinux wheel or a conda package may expect of any system.
C_RUNTIME = (
    "libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1 libresolv.so.2 "
    "libgcc_s.so.1 libstdc++.so.6 libz.so.1"
).split()


def libraries(extra: list[str]) -> set[str]:
    """What the dynamic loader would open for the interpreter and `extra`. Nothing is run."""
    trace = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": " ".join(extra)}
    listing = subprocess.run([sys.executable], env=trace, capture_output=True, text=True).stdout
    return set(re.findall(r"(/\S+) \(0x", listing))


def main() -> None:
    modules = glob.glob(sysconfig.get_config_var("DESTSHARED") + "/*.so")
    roots = {sysconfig.get_path("stdlib"), os.path.dirname(os.__file__), sys.executable}
    wheels = sysconfig.get_config_var("WHEEL_PKG_DIR") or "/usr/share/python-wheels"
    survey = {
        "python": sys.executable,
        "python_version": sys.version.split()[0],
        "paths": sorted(roots | libraries(modules + C_RUNTIME) - set(modules)),
        "c_runtime": sorted(libraries(C_RUNTIME)),
        "site": site.getsitepackages()[0],
        "pip_wheels": os.path.join(wheels, "pip-*.whl"),
    }
    print(json.dumps(survey))


main()
