"""The confined scanner finds all that libclamav finds in a process with nothing taken away."""

import ctypes
import ctypes.util
import hashlib
import os
import re
from pathlib import Path

import pytest

from support.calls import Workers, pack
from support.content import CORPUS, ooxml
from support.macros import vba_project

SAMPLES = Path("/usr/share/clamav-testfiles")
CODE_PAGES = {1252: "Grüße", 1251: "Привет", 1253: "Γειά", 932: "日本語", 936: "中文", 65001: "é"}
CL_VIRUS, CL_DB_STDOPT, CL_SCAN_GENERAL_HEURISTICS = 1, 0x200A, 0x4


def plain_finds(folder, files):
    """{name: signature}, as clamscan would give it."""
    clam = ctypes.CDLL(ctypes.util.find_library("clamav"))
    clam.cl_engine_new.restype = ctypes.c_void_p
    assert clam.cl_init(0) == 0
    engine, count = ctypes.c_void_p(clam.cl_engine_new()), ctypes.c_uint()
    assert clam.cl_load(bytes(folder), engine, ctypes.byref(count), CL_DB_STDOPT) == 0
    assert clam.cl_engine_compile(engine) == 0
    options = (ctypes.c_uint32 * 5)(CL_SCAN_GENERAL_HEURISTICS, 0xFFFFFFFF, 0, 0, 0)
    found, path = {}, folder.parent / "scanned"
    for name, content in files.items():
        path.write_bytes(content)
        virus = ctypes.c_char_p()
        if clam.cl_scanfile(bytes(path), ctypes.byref(virus), None, engine, options) == CL_VIRUS:
            found[name] = virus.value.decode()
    clam.cl_engine_free(engine)
    return found


def confined_findings(folder, files):
    """{name: message}. A reply holds only so many findings."""
    reads = {"snapshot": folder.parent / "snapshot", "members": folder.parent / "members"}
    reads["members"].write_bytes(b"")
    found, names = {}, list(files)
    with Workers(folder) as workers:
        for at in range(0, len(names), 40):
            reads["snapshot"].write_bytes(pack({name: files[name] for name in names[at:][:40]}))
            reply = workers.call("scan", "scan", "malware", reads=reads)
            found.update({finding["file"]: finding["message"] for finding in reply["findings"]})
    return found


def with_macro(source, code_page):
    project = vba_project(source, code_page)
    return ooxml.workbook(kind="xlsm", parts={"xl/vbaProject.bin": project})


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "signatures"
    path.mkdir()
    program = (SAMPLES / "clam.exe").read_bytes()
    (path / "clam.hdb").write_text(f"{hashlib.md5(program).hexdigest()}:{len(program)}:Clam\n")
    words = [b"a harmless marker", b"attribute vb_name", b"Attribute VB_Name", b"example.org"]
    (path / "words.ndb").write_text("".join(f"Word:0:*:{word.hex()}\n" for word in words))
    return path


def test_confinement_loses_no_find_in_the_corpus(folder):
    paths = [*SAMPLES.iterdir(), *(CORPUS / "samples").glob("*/*")]
    if "LAZARET_SHARED" in os.environ:
        paths += Path(os.environ["LAZARET_SHARED"]).glob("formats/*/*.[xd][lo][sc]m")
    files = {str(path): path.read_bytes() for path in paths}
    for page, word in CODE_PAGES.items():
        source = f"' {word}: a harmless marker\r\n".encode(f"cp{page}")
        files[f"macro {page}"] = with_macro(source, page)
    files["quiet macro"] = with_macro(b"' nothing to find\r\n", 1252)

    plain, confined = plain_finds(folder, files), confined_findings(folder, files)
    assert {f"macro {page}" for page in CODE_PAGES} <= set(plain) and len(plain) > 50
    names = {file: re.search(r"found malware: (.*)\.$", text) for file, text in confined.items()}
    assert {file: name[1] for file, name in names.items() if name} == plain
    assert "quiet macro" not in confined


def test_a_macro_that_cannot_be_decoded_is_not_clean(folder):
    files = {"a.xlsm": with_macro(b"' \x81 a harmless marker\r\n", 1252)}
    assert "cannot decode" in confined_findings(folder, files)["a.xlsm"]


def test_a_file_of_signatures_for_unwanted_programs_is_used(folder):
    (folder / "own.ndu").write_text(f"PUA.Own:0:*:{b'an unwanted thing'.hex()}\n")
    found = confined_findings(folder, {"bad": b"is an unwanted thing", "good": b"is a wanted one"})
    assert list(found) == ["bad"]


RULE = 'rule Own { strings: $a = "a yara marker" %s condition: $a }\n'


@pytest.mark.parametrize(
    "name, content",
    [
        ("own.yara", 'import "pe"\n' + (RULE % "").replace(": $a }", ": $a and pe.is_dll() }")),
        ("own.yara", RULE % "xor"),
        ("own.yara", RULE % "" + 'rule Short { strings: $a = "a" condition: $a }'),
        ("own.cbc", "ClamBCunsigned\n"),
    ],
)
def test_a_signature_that_would_be_left_out_is_an_error_until_mended(folder, name, content):
    with Workers(folder) as workers:
        (folder / name).write_text(content)
        for _ in range(2):
            assert "cannot load all" in workers.call("scan", "status", "malware")["error"]
        (folder / name).unlink()
    (folder / "own.yara").write_text(RULE % "")
    assert list(confined_findings(folder, {"bad": b"with a yara marker"})) == ["bad"]
