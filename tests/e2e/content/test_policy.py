"""What a policy makes of types and features, and the text that the sensitive-data rules get."""

import pytest
from support.cli import FAIL, FAULT, GENERAL_REVIEW, PASS, check, write_files
from support.content import CORPUS, archives, images, odf, ooxml, pdf, review


def run(folder, rules, files):
    policy = folder / "policy.yaml"
    policy.write_text(
        f'name: p\nclassification: internal\noutputs:\n  "**": {{original: true, {rules}}}\n'
        "release: {approvals: 0}\n"
    )
    return check(policy, write_files(folder / "out", files))


@pytest.mark.parametrize(
    "rules, code, approvals",
    [
        ("", FAIL, 0),
        ("features: {hyperlink: allow}", FAIL, 0),
        ("features: {formula: reject}", FAIL, 0),
        ("features: {formula: hold}", PASS, 1),
        ("features: {formula: allow}", PASS, 0),
    ],
)
def test_a_policy_allows_holds_or_rejects_a_feature(tmp_path, rules, code, approvals):
    result = run(tmp_path, rules, {"a.csv": "=1+1\n"})
    assert result.code == code
    assert code == FAIL or result.json["approvals_needed"] == approvals


@pytest.mark.parametrize("types, code", [("zip, csv", PASS), ("zip", FAIL), ("csv", FAIL)])
def test_types_bind_an_archive_and_its_members(tmp_path, types, code):
    result = run(tmp_path, f"types: [{types}]", {"a.zip": archives.zip_of({"a.csv": "1\n"})})
    assert result.code == code
    assert ("the policy admits only" in result.messages) == (code == FAIL)


@pytest.mark.parametrize(
    "rules, meant", [("types: [xlsxx]", "xlsx"), ("features: {formulas: allow}", "formula")]
)
def test_a_misspelt_word_is_a_fault_in_the_policy(tmp_path, rules, meant):
    result = run(tmp_path, rules, {"a.csv": "1\n"})
    assert result.code == FAULT
    assert f'Did you mean "{meant}"' in result.stderr


def test_no_policy_can_allow_an_encrypted_archive(tmp_path):
    locked = (CORPUS / "samples/zip/encrypted.zip").read_bytes()
    result = run(tmp_path, "features: {encrypted: allow}", {"a.zip": locked})
    assert ("content", "reject") in [(f["rule"], f["action"]) for f in result.findings]


def files_with(number):
    head, tail = number[:7], number[7:]
    bold = "<w:rPr><w:b/></w:rPr>"
    properties = {"core.xml": f"<coreProperties><title>{number}</title></coreProperties>"}
    return {
        "cell.csv": f"a,b\n1,{number}\n".encode("utf-16"),
        "escaped.json": '["' + "".join(f"\\u{ord(c):04x}" for c in number) + '"]',
        "attribute.xml": f"<a b='{number}'/>",
        "split.html": f"<p>{head}<b title=x>{tail}</b></p>",
        "comment.html": f"<p>a<!-- {number} -->",
        "label.svg": f"<svg><text>{head}<tspan>{tail}</tspan></text></svg>",
        "split.docx": ooxml.document(
            f"<w:r><w:t>{head}</w:t></w:r><w:r>{bold}<w:t>{tail}</w:t></w:r>"
        ),
        "cell.xlsx": ooxml.workbook(f"<row><c><v>1</v></c><c><v>{number}</v></c></row>"),
        "title.xlsx": ooxml.workbook(links=[("core-properties", "/core.xml")], parts=properties),
        "slide.pptx": ooxml.presentation(f"<a:t>{number}</a:t>"),
        "span.odt": odf.odf("odt", f"<text:p>{head}<text:span>{tail}</text:span></text:p>"),
        "comment.odt": odf.odf("odt", f"<text:p>a<!--{number}-->b</text:p>"),
        "page.pdf": pdf.pdf(text=number),
        "title.pdf": pdf.pdf(more=[f"<< /Title ({number}) >>".encode()], trailer="/Info 5 0 R"),
        "attached.pdf": pdf.with_attachment("a.txt", number.encode()),
        "comment.png": images.png(images.chunk(b"tEXt", b"Comment\0" + number.encode())),
        "comment.jpg": images.jpeg(number.encode()),
        "member.zip": archives.zip_of({"a.pdf": pdf.pdf(text=number)}),
        "name.tar": archives.tar_of({f"card {number}.txt": ""}),
    }


@pytest.mark.parametrize(
    "number, is_card", [("4111111111111111", True), ("4111111111111112", False)]
)
def test_a_card_number_is_found_in_the_text_and_metadata_of_every_format(tmp_path, number, is_card):
    found = review(tmp_path, files_with(number))
    caught = {name for name in found if any(f["rule"] == "sensitive-data" for f in found[name])}
    assert caught == (set(found) if is_card else set())


def test_the_verdict_says_what_could_not_be_read(tmp_path):
    files = {"a.png": images.png(), "scan.pdf": pdf.pdf(text=""), "a.txt": "text"}
    result = check(GENERAL_REVIEW, write_files(tmp_path, files))
    assert result.code == PASS
    unchecked = {n["file"] for n in result.json["notices"] if "not checked" in n["message"]}
    assert unchecked == {"a.png", "scan.pdf"}
