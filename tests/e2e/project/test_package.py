"""What gets installed works with no checkout beside it."""

import gzip
import os
import pty
import re
import subprocess

import pytest

from support.cli import BUILD, LAZARET, PASS, environment, lazaret, write_files


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (path,) = folder.glob("lazaret_*.deb")
    run("dpkg-deb", "--extract", path, folder / "root")
    return path, folder / "root" / "usr"


def test_package_depends_on_what_it_runs_and_on_no_build_tool(package):
    depends = set(
        re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", package[0], "Depends"))
    )
    depends = {name.removesuffix("t64") for name in depends}  # as Debian 13 names some
    assert {"bubblewrap", "python3", "libmicrohttpd12", "libseccomp2", "libcsv3"} <= depends
    assert not [name for name in depends if name.endswith("-dev") or name in ("gcc", "cmake")]


def test_unpacked_package_runs_the_demo(package, tmp_path):
    result = lazaret(
        "demo", "--once", "--state", "state", program=package[1] / "bin/lazaret", cwd=tmp_path
    )
    assert result.code == PASS, result.stderr


def test_package_has_its_copyright_file(package):
    assert "libclamav" in (package[1] / "share/doc/lazaret/copyright").read_text()


def test_manual_has_the_commands_and_the_configuration(package):
    manual = package[1] / "share/man"
    assert b".SS user add" in gzip.decompress((manual / "man1/lazaret.1.gz").read_bytes())
    assert b"behindProxy" in gzip.decompress((manual / "man5/lazaret.yaml.5.gz").read_bytes())


@pytest.mark.parametrize(
    "words, expected", [("che", "check"), ("user dis", "disable"), ("user add --cl", "--clearance")]
)
def test_shell_completes_commands_and_options(package, words, expected):
    script = (
        f". share/bash-completion/completions/lazaret; COMP_WORDS=(lazaret {words}); "
        f"COMP_CWORD={len(words.split())}; _lazaret bin/lazaret; echo ${{COMPREPLY[@]}}"
    )
    assert run("bash", "-c", script, cwd=package[1]).split() == [expected]


def test_slow_check_shows_progress_on_a_terminal(tmp_path):
    policy = "name: p\ninputs: {a: {fields: [{name: x}]}}\noutputs: {a.txt: {}}\n"
    write_files(tmp_path, {"policy.yaml": policy, "out/a.txt": "some text\n"})
    terminal, its_end = pty.openpty()
    command = [LAZARET, "check", "--policy=policy.yaml", "--input=a=/dev/stdin", "out"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(), stdin=subprocess.PIPE, stderr=its_end
    ) as check:
        os.close(its_end)
        shown = os.read(terminal, 100)
        check.communicate(b"x\n1\n")
    os.close(terminal)
    assert b"Reading the inputs" in shown and check.returncode == PASS
