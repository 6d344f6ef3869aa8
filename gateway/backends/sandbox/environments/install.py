"""Installs pinned wheels into /outputs, inside a sandbox. No code from a wheel runs."""

import compileall
import os
import re
import site
import subprocess
import sys
from pathlib import Path
from py_compile import PycInvalidationMode

CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
WHEELS = "/build/wheels"

# An option or a URL in the file could turn off hashes, or bring in a source package.
PINNED = re.compile(r"[A-Za-z0-9][\w.-]*(\[[\w.,\s-]*\])?\s*===?\s*[\w.!+-]+(\s*;[^@/]*?)?")
HASH = re.compile(r"\s--hash[= ]sha(256|384|512):[0-9a-fA-F]+")


def requirements() -> str:
    """The file's requirements, one a line, however it was saved."""
    data = Path("/inputs/requirements.txt").read_bytes()
    text = data.decode(
        "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
    )
    lines = re.sub(r"\\\r?\n", " ", re.sub(r"(?m)(^|[ \t])#.*", "", text)).splitlines()
    for line in filter(str.strip, lines):
        bare = HASH.sub("", line).strip()
        if not PINNED.fullmatch(bare) or " --" in bare:
            sys.exit(f'the requirement "{bare}" must be NAME==VERSION, with no option but --hash')
        if not HASH.search(line):
            sys.exit(f'"{bare}" has no --hash. `pip-compile --generate-hashes` writes them')
    return "\n".join(lines)


def install() -> None:
    index = Path("/inputs/index-url").read_text()
    Path("/tmp/requirements.txt").write_text(requirements())
    command = [sys.executable, "-I", "/build/pip.whl/pip", "install", "--isolated", "--quiet"]
    command += ["--require-hashes", "--only-binary", ":all:", "-r", "/tmp/requirements.txt"]
    command += ["--target", "/outputs", "--no-compile", "--no-cache-dir", "--no-input"]
    command += ["--disable-pip-version-check"]
    command += ["--index-url", index] if index else ["--no-index"]
    command += ["--find-links", WHEELS] if os.path.isdir(WHEELS) else []
    command += ["--cert", CERTIFICATES] if os.path.exists(CERTIFICATES) else []
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        said = " ".join(done.stderr.split())
        sys.exit("pip refused: " + re.sub(".*?(?=ERROR:)", "", said, count=1))


install()
# Compiled without times or temporary paths, so that the same wheels give the same digest.
compileall.compile_dir(
    "/outputs",
    ddir=site.getsitepackages()[0],
    quiet=2,
    invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
)
