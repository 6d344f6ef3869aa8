"""Inspecting files, and the corpus's makers for building them."""

import importlib
import sys

from support.cli import FAIL, GENERAL_REVIEW, PASS, ROOT, check, lazaret, write_files

CORPUS = ROOT / "corpus"
sys.path.append(str(CORPUS))
archives, images, odf, ooxml, pdf = (
    importlib.import_module(f"makers.{name}")
    for name in ("archives", "images", "odf", "ooxml", "pdf")
)


def inspect(path, *args, **options):
    """The JSON of `lazaret inspect`, once its exit code is seen to agree with it."""
    result = lazaret("inspect", "--json", *args, path, **options)
    assert result.code in (PASS, FAIL), result.stderr
    found = result.json
    is_passive = not (found["features"] or found["malware"] or "refused" in found)
    assert result.code == (PASS if is_passive else FAIL), found
    return found


def inspect_bytes(folder, name, content, *args, **options):
    return inspect(write_files(folder, {name: content}) / name, *args, **options)


def review(folder, files, policy=GENERAL_REVIEW):
    """One `lazaret check` of many files: {name: its findings}, with members under their archive."""
    result = check(policy, write_files(folder / "out", files))
    assert result.code in (PASS, FAIL), result.stdout + result.stderr
    found = {name: [] for name in files}
    for finding in result.findings:
        found[finding["file"].split("/")[0]].append(finding)
    return found


def features_of(findings):
    return {f["message"].split(":")[0] for f in findings if f["rule"] == "content"}


def refusal_of(findings):
    return "\n".join(f["message"] for f in findings if f["rule"] == "type")


def assert_features(folder, extension, cases):
    """`cases` is [(content, "feature feature")]. None may be refused."""
    files = {f"{number}.{extension}": case[0] for number, case in enumerate(cases)}
    found = review(folder, files).values()
    wrong = [
        (content[:200], expected, [f["message"] for f in findings])
        for (content, expected), findings in zip(cases, found)
        if features_of(findings) != set(expected.split()) or refusal_of(findings)
    ]
    assert not wrong


def assert_refusals(folder, cases):
    """`cases` is {name: (content, words of the refusal, or None where it must pass)}."""
    found = review(folder, {name: case[0] for name, case in cases.items()})
    wrong = {
        name: [f["message"] for f in found[name]]
        for name, (_, words) in cases.items()
        if (words not in refusal_of(found[name]) if words else found[name])
    }
    assert not wrong
