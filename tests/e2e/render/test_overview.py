"""The summary, the chart and the statement, as report.html and report.json give them."""

import json

from support.reports import MISMATCHES, Page, text_fields

AMOUNTS = text_fields("kind") + [{"name": "amount", "type": "number", "scale": 2}]


def overview(renderer):
    return json.loads(renderer.report("json"))


def test_html_has_the_summary_then_the_rows_and_nothing_active(renderer):
    report = renderer.load(MISMATCHES).report("html")
    page = Page(report)
    assert page.tables[0] == [
        ["Amount differs", "2", "100.30", "112.60", "-12.30", "12.70"],
        ["Missing in bank", "1", "1,234,567.89", "0.00", "1,234,567.89", "1,234,567.89"],
        ["Missing in ledger", "1", "0.00", "0.05", "-0.05", "0.05"],
        ["Total", "4", "1,234,668.19", "112.65", "1,234,555.54", "1,234,580.64"],
    ]
    assert page.tables[1][0] == ["00417", "Amount differs", "100.00", "112.50", "-12.50"]
    assert len(page.tables[1]) == 4 and "svg" in page.tags
    assert not page.tags & {"script", "link", "img", "a"} and not page.attributes & {"src", "href"}
    assert b"url(" not in report and b">restricted<" in report


def test_each_table_of_several_gets_its_own_rows(renderer):
    renderer.declare(text_fields("id"), patterns=["*.csv"])
    renderer.load({"c.csv": [("3",), ("4",)], "a.csv": [("1",)], "b.csv": []})
    assert Page(renderer.report("html")).tables[3:] == [[["1"]], [], [["3"], ["4"]]]


def test_json_describes_the_tables_without_their_rows(renderer):
    report = overview(renderer.load(MISMATCHES))
    assert (report["title"], report["classification"]) == ("Invoice reconciliation", "restricted")
    (table,) = report["tables"]
    assert (table["name"], table["row_count"]) == ("mismatches.csv", 4)
    difference = {"name": "difference", "label": "Difference", "class": "n", "is_signed": True}
    assert table["columns"][4] == difference
    assert "00417" not in json.dumps(report)


def test_the_statement_tells_recomputed_columns_from_the_rest(renderer):
    said = {part["label"]: part["text"] for part in overview(renderer.load([]))["statement"]}
    assert said["Recomputed"].startswith("Invoice, Status, Ledger, Bank, Difference.")
    assert "Not recomputed" not in said
    choice = {"name": "kind", "type": "string", "constraints": {"enum": ["a"]}}
    renderer.declare([choice] + text_fields("note"))
    said = {part["label"]: part["text"] for part in overview(renderer.load([]))["statement"]}
    assert said["Recomputed"].startswith("Nothing.")
    assert said["Checked, not recomputed"].startswith("kind.")
    assert said["Not recomputed"].startswith("note.")


def test_the_policy_orders_columns_but_hides_none(renderer):
    renderer.declare(text_fields("a", "b", "c"), {"columns": ["c", "a"]})
    assert Page(renderer.load([("1", "2", "3")]).report("html")).tables[1] == [["3", "1", "2"]]


def test_sums_are_exact_past_64_bits(renderer):
    renderer.declare(AMOUNTS, {"totals": ["amount"]})
    renderer.load([("a", 2**63 - 1)] * 3)
    total = Page(renderer.report("html")).tables[0][-1]
    assert total == ["Total", "3", "276,701,161,105,643,274.21"]


def test_many_groups_share_a_last_line_and_still_add_up(renderer):
    renderer.declare(AMOUNTS, {"totals": ["amount"], "summaryBy": "kind"})
    renderer.load([(f"k{i * 7 % 50:02}", 100) for i in range(100)])
    summary = Page(renderer.report("html")).tables[0]
    assert summary[:30] == [[f"k{i:02}", "2", "2.00"] for i in range(30)]
    assert summary[30:-1] == [["All others", "40", "40.00"]]
