"""Paging, sorting and filtering for the web interface."""

from support.reports import MISMATCHES, text_fields

LONG = "12345678901234567"


def ids(page):
    return [row[0] for row in page["rows"]]


def test_pages_follow_the_key(renderer):
    renderer.load(MISMATCHES)
    assert renderer.page(limit=1) == {
        "rows": [["00417", "Amount differs", "100.00", "112.50", "-12.50"]],
        "total": 4,
    }
    assert ids(renderer.page(table="mismatches.csv", offset=2, limit=5)) == ["INV-10", "INV-2"]
    assert renderer.page(offset=2**62) == {"rows": [], "total": 4}


def test_numbers_sort_by_value_and_equal_ones_by_key(renderer):
    renderer.load(MISMATCHES)
    assert ids(renderer.page(sort="difference")) == ["00417", "INV-2", "INV-10", LONG]
    assert ids(renderer.page(sort="status", descending=True)) == ["INV-2", LONG, "00417", "INV-10"]
    renderer.declare([{"name": "ratio", "type": "number"}])
    renderer.load([("10",), ("9.5",), (None,), ("-2",)])
    assert ids(renderer.page(sort="ratio")) == ["", "-2.0", "9.5", "10.0"]


def test_the_filter_finds_shown_text_in_any_column_and_case(renderer):
    renderer.load(MISMATCHES + [("Überweisung", "amount_differs", 2, 1, 1)])
    page = renderer.page(filter=" inv- ", limit=1)
    assert (ids(page), page["total"]) == (["INV-10"], 2)
    assert ids(renderer.page(filter="-12.5")) == ["00417"]
    for shown_or_plain in "missing in bank", "missing_in_bank", "1,234,567.8", "1234567.89":
        assert ids(renderer.page(filter=shown_or_plain)) == [LONG]
    assert ids(renderer.page(filter="üBER")) == ["Überweisung"]
    assert renderer.page(filter=".*")["total"] == 0


def test_wrong_arguments_are_refused(renderer):
    renderer.load(MISMATCHES)
    assert "no such table" in renderer.page(table="other.csv")["error"]
    assert "no such column" in renderer.page(sort="other")["error"]
    assert "1 to 1000 rows" in renderer.page(limit=1001)["error"]
    assert "1 to 1000 rows" in renderer.page(offset=-1)["error"]
    assert renderer.page(limit=1000, sort="", table="")["total"] == 4


def test_huge_cells_are_cut_to_fit_a_reply(renderer):
    renderer.declare(text_fields("note"))
    rows = renderer.load([('"' * 10**6,)] * 20 + [("short",)]).page()["rows"]
    assert "cut short" in rows[0][0] and rows[-1] == ["short"]


def test_size_is_taken_without_the_sign(renderer):
    renderer.load(MISMATCHES + [("least", "amount_differs", 0, 0, -(2**63))])
    page = renderer.page(sort="difference", descending=True, by_size=True)
    assert ids(page) == ["least", LONG, "00417", "INV-10", "INV-2"]
    renderer.declare([{"name": "ratio", "type": "number"}])
    renderer.load([("1",), ("-9.5",), (None,), ("2",)])
    page = renderer.page(sort="ratio", descending=True, by_size=True)
    assert ids(page) == ["-9.5", "2.0", "1.0", ""]


def test_conditions_on_columns_combine(renderer):
    renderer.load(MISMATCHES)

    def meeting(*pairs):
        return ids(renderer.page(conditions=[{"column": c, "text": t} for c, t in pairs]))

    assert meeting(("status", "MISSING in")) == [LONG, "INV-2"]
    assert meeting(("status", "missing in"), ("difference", "<0")) == ["INV-2"]
    assert meeting(("status", "= amount differs"), ("invoice_id", "!=00417")) == ["INV-10"]
    assert meeting(("difference", ">= -12.5"), ("difference", "<= 0.2")) == [
        "00417",
        "INV-10",
        "INV-2",
    ]
    assert meeting(("ledger_amount", ">£1,234,567.88")) == meeting(("bank_amount", "=")) == [LONG]
    assert meeting(("bank_amount", "<1")) == ["INV-10", "INV-2"]
    assert meeting(("bank_amount", "!=")) == ["00417", "INV-10", "INV-2"]
    assert meeting(("difference", ">1,5")) == meeting(("invoice_id", "=INV")) == []
    assert "no such column" in renderer.page(conditions=[{"column": "x", "text": "1"}])["error"]


def test_each_line_of_a_summary_has_just_its_rows(renderer):
    renderer.declare(text_fields("team"), report={"summaryBy": "team"})
    renderer.load([(None,), ("A",), ("a",), ("a",)] + [(f"b{n:02}",) for n in range(30)])
    pages = [renderer.page(line=line) for line in (1, 2, 3, 31, 32)]
    assert [(page.get("line"), page["total"]) for page in pages] == [
        ("(empty)", 1),
        ("A", 1),
        ("a", 2),
        ("All others", 3),
        (None, 34),
    ]
