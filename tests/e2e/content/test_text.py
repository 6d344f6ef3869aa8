"""CSV, JSON and plain text, and files that are not what their names say."""

import pickle
from pathlib import Path

import pytest

from support.cli import check, write_files
from support.content import archives, assert_features, assert_refusals, images, ooxml, pdf
from support.content import features_of, refusal_of, review


def test_cells_that_a_spreadsheet_would_run_are_formulas(tmp_path):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", '"=1"', '""=1', " =1", "\t=1", '"\r=1"', "＝1"]
    cells += ["-1+quotes|prices!A0", "x;=1+1", '"x;=1+1"', "x\t@SUM(1)", '"x\n=1+1"']
    cases = [(f"a,b\n1,{cell}\n", "formula") for cell in cells]
    cases += [("=1,b\n", "formula"), ("\ufeff=1\n", "formula"), ("a\r=1\r", "formula")]
    cases += [("a,b\n1,=2\n".encode("utf-16"), "formula"), ("sep=^\na^b\n1^=2\n", "formula")]
    cases += [("a,b\n-1,2+quotes|prices!A0\n", "formula"), ("a|b\n1|=2\n", "formula")]
    assert_features(tmp_path, "csv", cases)


def test_numbers_and_ordinary_text_are_not_formulas(tmp_path):
    cells = ["-5", "+5", "-.5", "-1e-05", "-inf", '"-1,234.50"', "-5%", "-£5.00", "-", "--", "a=b"]
    cells += ["a@example.org", "'=1", '"one; - two"', '"list:\n- one (1)"', "+44 20 7946 0000"]
    cases = [(f"a,b,c\n{cell},{cell},f(x)\n", "") for cell in cells]
    cases += [("a;b\n-1,50;-2,75\n", ""), ("", ""), ("MZ,Mozambique\nBM,Bermuda\n", "")]
    cases += [("a,b\n1,<script>x</script>\n", ""), ("ID;Price\n1;2\n", "")]
    assert_features(tmp_path, "csv", cases)


def test_text_must_be_unicode_and_may_not_drive_a_terminal(tmp_path):
    assert_refusals(
        tmp_path,
        {
            "utf8.txt": ("Zoë שלום\r\n\f", None),
            "utf16.txt": ("Zoë 😀".encode("utf-16"), None),
            "cp1252.txt": ("Zoë – 5 €".encode("cp1252"), "line 1 is not UTF-8"),
            "utf32.txt": ("Zoë 😀".encode("utf-32"), None),
            "cp1251.csv": ("a\nПривет".encode("cp1251"), "line 2 is not UTF-8"),
            "undeclared.html": ("<p>Zoë".encode("cp1252"), "not UTF-8"),
            "declared.html": ("<meta charset=windows-1251>Привет".encode("cp1251"), None),
            "misdeclared.html": ("<meta charset=windows-1251>Привет", "Declare UTF-8"),
            "name.zip": (archives.zip_of({"XX.txt": "a"}).replace(b"XX", b"\x8f\xe0"), "UTF-8"),
            "README": ("No extension\n", None),
            "escape.txt": ("a\n\x1b[2J", "line 2 has a terminal escape"),
            "escape16.txt": ("\x1b[2J".encode("utf-16"), "terminal escape"),
            "c1.txt": ("\x9b2J", "terminal escape"),
            "override.csv": ("a\u202eb", "bidirectional"),
            "mixed.txt": (b"\xff " + "a\u202eb".encode(), "not UTF-8"),
            "late.csv": (b"a,b\n" * 50000 + b"\x7fELF\2\1\1\0", "line 50001"),
            "half.txt": (b"\xff\xfe\x00\xd8a\0", "UTF-16"),
        },
    )


def test_json_is_parsed_to_its_end(tmp_path):
    assert_refusals(
        tmp_path,
        {
            "scalar.json": ("42", None),
            "odd.json": ('\ufeff["\\u0000\\ud83d\\ude00\\ud800", 1E+400, -0.0, {}, []]', None),
            "deep.json": ("[" * 128 + "]" * 128, None),
            "deeper.json": ("[" * 129 + "]" * 129, "the limit nesting"),
            "empty.json": ("", "a value"),
            "two.json": ("{}\n{}", ".jsonl"),
            "nan.json": ('{"a":\nNaN}', "line 2 needs null in place of NaN"),
            "zero.json": ("[01]", "a comma"),
            "escape.json": ('"\\x"', "a known escape"),
            "open.json": ('"a', "closing quote"),
            "latin.json": (b'"\xe9"', "not UTF-8"),
        },
    )


def test_a_file_must_be_what_its_name_says(tmp_path):
    program = Path("/bin/true").read_bytes()
    assert_refusals(
        tmp_path,
        {
            "CHART.PNG": (images.png(), None),
            "program.csv": (program, "an executable"),
            "program": (program, "an executable"),
            "script.txt": ("#!/bin/sh\ntrue\n", "executable script"),
            "model.pkl": (pickle.dumps({"a": 1}), "pickle"),
            "model.txt": (pickle.dumps({"a": 1}, 0), "pickle"),
            "old.xls": (ooxml.ole("Workbook"), "legacy OLE"),
            "data.parquet": (b"PAR1\0\0PAR1", "no known type"),
            "chart.jpg": (images.png(), "its content is image/png"),
            "page.csv": ("<!DOCTYPE html><html><body>a,b", "its content is text/html"),
            "paper.txt": (pdf.pdf(), "application/pdf"),
            "both.txt": (b"notes\n" + pdf.pdf(), "two types"),
            "both.jpg": (images.jpeg(archives.zip_of({"a.txt": "a"})), "two types"),
            "letter.xlsx": (ooxml.document(), "its content is docx"),
            "macros.xlsx": (ooxml.workbook(kind="xlsm"), "its content is xlsm"),
            "plain.docx": (archives.zip_of({"a.txt": "a"}), "no Office document"),
            "cut.png": (images.png()[:-5], "cut short"),
            "damaged.png": (images.png().replace(b"\0\x80", b"\0\x81"), "not a well-formed PNG"),
            "cut.jpg": (images.jpeg()[:-3], "not a well-formed JPEG"),
            "cut.pdf": (pdf.pdf()[:-30], "cut short"),
            "shifted.pdf": (pdf.pdf().replace(b"1 0 obj", b"%.\n1 0 obj"), "well-formed PDF"),
            "marked.pdf": (pdf.pdf() + b"more\n%%EOF", "stray bytes"),
        },
    )


def test_control_character_refuses_a_page_only_outside_its_scripts(tmp_path):
    script = '<script>var mark = "\x1a\x1b\u202e";</script>'
    found = review(
        tmp_path,
        {
            "inside.html": f"<p>a{script}<p>b{script}",
            "before.html": f"<p>\x1a{script}",
            "between.html": f"{script}\n<p>\x1a{script}",
            "after.html": f"{script}\x1a",
            "data.html": script.replace("<script>", '<script type="text/plain">'),
        },
    )
    assert [name for name in found if not refusal_of(found[name])] == ["inside.html"]
    assert features_of(found["inside.html"]) == {"script"}
    assert "line 2 has a control character" in refusal_of(found["between.html"])


@pytest.mark.parametrize("control", ["\x0b", "\x01", "\x1a"])
def test_control_character_early_in_a_rendered_table_does_not_refuse_it(tmp_path, control):
    policy = "name: p\noutputs: {t.csv: {fields: [{name: id}, {name: note}]}}"
    write_files(tmp_path, {"p.yaml": policy, "out/t.csv": f"id,note\nA1,net{control}30\n"})
    assert check(tmp_path / "p.yaml", tmp_path / "out").findings == []
