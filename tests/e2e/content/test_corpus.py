"""The samples of corpus/, and the public files where a run is given them."""

import csv
import subprocess
import sys

import pytest
from support.cli import FAULT, SHARED, lazaret
from support.content import CORPUS, inspect

SAMPLES = CORPUS / "samples"


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


MANIFEST = {row["path"]: row for row in rows_of(CORPUS / "manifest.tsv")}


@pytest.mark.parametrize("path", MANIFEST)
def test_sample_is_what_the_manifest_says(path):
    row, found = MANIFEST[path], inspect(SAMPLES / path)
    assert found["type"] == row["type"]
    assert (",".join(found["features"]) or "-") == row["features"]
    assert row["refused"] in found.get("refused", "-")
    assert ("refused" in found) == (row["refused"] != "-")


def test_every_sample_is_listed_and_every_active_one_has_a_passive_twin():
    assert {str(path.relative_to(SAMPLES)) for path in SAMPLES.glob("*/*")} == set(MANIFEST)
    for row in MANIFEST.values():
        twin = MANIFEST.get(row["twin"], row)
        assert (twin["type"], twin["features"], twin["refused"]) == (row["type"], "-", "-")


def test_binary_samples_are_what_the_script_writes(tmp_path):
    subprocess.run([sys.executable, "-B", CORPUS / "make.py", tmp_path], check=True)
    made = {path.relative_to(tmp_path): path.read_bytes() for path in tmp_path.glob("*/*")}
    assert made and made == {name: (SAMPLES / name).read_bytes() for name in made}


@pytest.mark.parametrize(
    "path, place",
    [
        ("xlsx/formula.xlsx", "Totals!B1: =1+1"),
        ("odf/formula.ods", "Totals!C1"),
        ("csv/formula.csv", "line 2, column 2: =1+1"),
        ("zip/formula.zip", "data/totals.csv: line 2"),
        ("pdf/script.pdf", "object 1"),
        ("html/hyperlink.html", "line 3: https://example.org/"),
        ("markdown/external-reference.md", "line 3"),
        ("docx/dde.docx", "paragraph 1: DDEAUTO quotes prices"),
    ],
)
def test_a_person_is_told_where_the_feature_is(path, place):
    assert place in lazaret("inspect", SAMPLES / path).stdout


def test_a_missing_file_or_a_folder_is_a_fault_in_the_call(tmp_path):
    for path in (tmp_path / "missing.csv", tmp_path):
        result = lazaret("inspect", path)
        assert result.code == FAULT
        assert str(path) in result.stderr


if SHARED:
    LABELS = {row["path"]: row for row in rows_of(SHARED / "formats" / "labels.tsv")}

    @pytest.mark.parametrize("path", LABELS)
    def test_public_file_has_exactly_its_labelled_features(path):
        found = inspect(SHARED / "formats" / path)
        assert "refused" not in found
        assert found["type"] == LABELS[path]["format"]
        assert (",".join(found["features"]) or "passive") == LABELS[path]["features"]
