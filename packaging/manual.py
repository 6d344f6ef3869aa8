"""Writes the manual pages into the current folder, from the program's own --help.

    manual.py LAZARET CONFIGURATION
"""

import gzip
import re
import subprocess
import sys
from pathlib import Path


def ask(program: str, *words: str) -> str:
    return subprocess.run([program, *words], capture_output=True, text=True, check=True).stdout


def verbatim(text: str) -> str:
    escaped = text.rstrip().replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")
    return "\n".join([".nf", *("\\&" + line for line in escaped.splitlines()), ".fi"])


def commands(program: str) -> str:
    names = re.findall(r"^  (\S+(?: [a-z-]+)?) {2,}", ask(program, "--help"), re.MULTILINE)
    return "\n".join(
        f".SS {name}\n{verbatim(ask(program, *name.split(), '--help'))}" for name in names
    )


def write(page: str, version: str, body: str) -> None:
    frame = (Path(__file__).parent / f"{page}.in").read_text()
    text = frame.replace("@VERSION@", version).replace("@BODY@", body)
    Path(f"{page}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main(program: str, configuration: str) -> None:
    version = ask(program, "--version").strip()
    write("lazaret.1", version, commands(program))
    write("lazaret.yaml.5", version, verbatim(Path(configuration).read_text()))


if __name__ == "__main__":
    main(*sys.argv[1:])
