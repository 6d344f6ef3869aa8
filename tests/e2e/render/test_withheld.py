"""A summary never passes for more than it is: withheld groups, and differences that cancel."""

import json

import pytest

from support.cli import PASS, POLICIES, check, write_files
from support.pages import link_of, signed_in
from support.reports import Page, pdf_pages, workbook

GROUPED = POLICIES / "grouped-spending.yaml"
SAFE = "department,category,supplier,amount\n" + "".join(
    f"Parks,Seeds,Supplier {name},10.00\n" for name in ("Alder", "Birch", "Cedar", "Elder", "Hazel")
)
SMALL_GROUP = "Legal,Advice,Supplier Rowan,7654.32\n"
SPENDING = "department,category,payments,total\nParks,Seeds,5,50.00\n"


def words_of(folder):
    cells = [cell for row in workbook((folder / "report.xlsx").read_bytes()).active for cell in row]
    texts = [
        (folder / "report.html").read_text(),
        pdf_pages((folder / "report.pdf").read_bytes(), "-raw")[0],
        " ".join(str(cell.value) for cell in cells),
    ]
    return [" ".join(text.split()) for text in texts]


@pytest.mark.parametrize("hidden", [SMALL_GROUP, ""], ids=["withheld", "whole"])
def test_every_summary_says_whether_groups_were_withheld(tmp_path, hidden):
    write_files(tmp_path, {"payments": SAFE + hidden, "out/spending.csv": SPENDING})
    inputs = {"payments": tmp_path / "payments"}
    result = check(GROUPED, tmp_path / "out", inputs, "--render", tmp_path / "reports")
    assert result.code == PASS, result.stdout
    assert result.json["withheld"] == {"spending.csv": bool(hidden)}
    for text in words_of(tmp_path / "reports"):
        assert ("groups were withheld" in text) == bool(hidden)
        assert ("Total of the groups shown" in text) == bool(hidden)
        assert not [word for word in ("Legal", "654.32", "704.32") if word in text]


def test_the_page_says_so_and_claims_nothing_of_an_older_release(service):
    service.publish_policy(GROUPED.read_text().replace("grouped-spending", "withheld-page"))
    task = service.task(
        service.publish_profile(policy="withheld-page"), {"payments": SAFE + SMALL_GROUP}
    )
    job = task.run(f"open('/outputs/spending.csv', 'w').write({SPENDING!r})")
    visitor, path = signed_in(service.reviewer), f"/reports/{link_of(service.reviewer, job)}"
    text = visitor.get(path).text
    assert "groups were withheld" in text and "Total of the groups shown" in text
    older = {key: value for key, value in job["verdict"].items() if key != "withheld"}
    service.sql("UPDATE jobs SET verdict_json = $2 WHERE id = $1", job["id"], json.dumps(older))
    text = visitor.get(path).text
    assert "may have been withheld" in text and "Total of the groups shown" in text


def test_differences_that_cancel_show_in_the_gross(renderer):
    rows = [(f"A{n}", "amount_differs", 0, -cents, cents) for n, cents in enumerate([700, -700])]
    report = renderer.load(rows).report("html")
    assert b"Difference (net)" in report and b"Difference (gross)" in report
    assert Page(report).tables[0][-1][-2:] == ["0.00", "14.00"]
