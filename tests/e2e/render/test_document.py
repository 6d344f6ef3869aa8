"""The text, and the tables that it places: what each format shows, and what it never does."""

import json
import re

import pytest

from support.reports import Page, csv_rows, pdf_pages, text_fields, workbook

MONEY = {"name": "amount", "type": "number", "scale": 2}
SPENDING = text_fields("area", "month") + [MONEY]
ROWS = [
    ("Roads", "2026-02", 300000),
    ("Parks", "2026-02", 50000),
    ("Roads", "2026-01", 100000),
    ("Law", "2026-01", 50000),
]


def shown(renderer, text, rows=ROWS, fields=SPENDING, report=None):
    renderer.declare(fields, report, text=text)
    return Page(renderer.load(rows).report("html")).tables


def words_in(renderer, format):
    report = renderer.report(format)
    if format == "html":
        body = report.decode().partition("<body>")[2]
        return re.sub(r"<[^>]*>", "", body).replace("&lt;", "<").replace("&gt;", ">")
    if format == "pdf":
        return " ".join(" ".join(pdf_pages(report, "-raw")).split())
    return " ".join(str(cell) for row in workbook(report).active.values for cell in row if cell)


@pytest.mark.parametrize("format", ["html", "pdf", "xlsx"])
def test_the_document_keeps_the_order_of_its_text(planned, format):
    plan = {
        "title": "Where the money went",
        "tables": {
            "by_area": {"sql": "SELECT area, sum(amount) AS total FROM ledger GROUP BY 1"},
            "peak": {"sql": "SELECT * FROM by_area ORDER BY total DESC LIMIT 1", "title": "Top"},
        },
        "text": "# Findings\nMost went to {{peak.area}}: **{{peak.total}}**.\n"
        "{{chart by_area x=area y=total title=Drawn}}\nBetween.\n{{table by_area title=Listed}}",
    }
    text = words_in(planned(plan), format)
    order = ["Where the money went", "agent", "Findings", "Most went to Roads: 4,000.00.", "Drawn"]
    order += ["Between.", "Listed", "Top", "How far this was checked", "Queries", "GROUP BY 1"]
    assert sorted(order, key=text.index) == order


@pytest.mark.parametrize("format", ["html", "pdf", "xlsx"])
def test_markup_in_the_text_or_a_figure_stays_text(renderer, format):
    text = "<script>x</script>\n\n[site](http://a.invalid) ![alt](http://a.invalid/p) {{data.area}}"
    shown(renderer, text, [("**a** <b> {{data.month}}", "m", 1)])
    words = words_in(renderer, format)
    assert "<script>x</script>" in words and "site alt **a** <b> {{data.month}}" in words
    assert b"a.invalid" not in renderer.report(format) and "a.invalid" not in words
    assert not Page(renderer.report("html")).tags & {"script", "a", "img", "b"}


def marked(report):
    return re.findall(r'<mark class="(\w+)"[^>]*>([^<]*)', report.decode().partition('prose">')[2])


def test_only_a_filled_in_figure_wears_a_mark(planned):
    forged = '<mark class="computed">9</mark> &#xE000;7&#xE001; \ue0000\ue001 `9` **9**'
    plan = {
        "tables": {
            "all": {"sql": "SELECT 'code' AS kind, sum(amount) AS total FROM ledger"},
            "fit": {"fields": [{"name": "term"}, {"name": "estimate", "type": "integer"}]},
        },
        "text": "{{all.total}} {{all.kind}} {{fit.estimate[b]}} {{fit.estimate[z]}} " + forged,
        "report": {"tables": {"all": {"display": {"kind": {"labels": {"code": "9,999.00"}}}}}},
    }
    reports = planned(plan, {"fit.csv": "term,estimate\nb,2\na,1\n"})
    assert marked(reports.report("html")) == [
        ("computed", "5,000.00"),
        ("computed", "code"),
        ("jobs", "2"),
        ("jobs", "(no value)"),
    ]
    words = words_in(reports, "html")
    assert "“9,999.00” stands for code" in words and "Written by the job, not recomputed" in words


def test_the_statement_says_who_chose_the_rows(renderer):
    def labels():
        return [entry["label"] for entry in json.loads(renderer.report("json"))["statement"]]

    renderer.load([])
    assert "Rows are complete" in labels() and "Rows chosen by the job" not in labels()
    shown(renderer, None)
    assert "Rows chosen by the job" in labels() and "Rows are complete" not in labels()


def test_a_query_keeps_its_order_in_every_format(planned):
    query = "SELECT area, sum(amount) AS total FROM ledger GROUP BY 1 ORDER BY 2 DESC, 1 DESC"
    reports = planned({"tables": {"top": {"sql": query}}})
    order = ["Roads", "Parks", "Law"]
    assert [row[0] for row in Page(reports.report("html")).tables[0]] == order
    assert csv_rows(reports.report("csv"))[:2] == [["area", "total"], ["Roads", "4000.00"]]
    assert [row[0] for row in workbook(reports.report("xlsx"))["top"].values][1:] == order


def test_a_jobs_own_order_shows_nowhere(planned):
    plan = {
        "tables": {"own": {"fields": [{"name": "a"}]}, "copy": {"sql": "SELECT a FROM own"}},
        "text": "{{own.a}} {{copy.a}} {{chart own x=a}}",
    }
    one, other = (planned(plan, {"own.csv": rows}).files for rows in ("a\nx\ny\n", "a\ny\nx\n"))
    assert len(one) == 5 and one == other


def test_sort_keys_and_ordered_categories(renderer):
    (rows,) = shown(renderer, "{{table data sort=-amount,-area}}")
    assert [row[0] for row in rows] == ["Roads", "Roads", "Parks", "Law"]
    area = {"name": "area", "type": "string", "categoriesOrdered": True}
    area["categories"] = ["Parks", {"value": "Roads", "label": "Highways"}, "Law"]
    (rows,) = shown(renderer, "{{table data}}", fields=[area, *SPENDING[1:]])
    assert [row[0] for row in rows] == ["Parks", "Highways", "Highways", "Law"]
    assert "Roads" in csv_rows(renderer.report("csv"))[-1]


def test_subtotals_shares_and_a_limit_add_up(renderer):
    (rows,) = shown(
        renderer, "{{table data totals=amount subtotalBy=area share=amount sort=month}}"
    )
    assert rows[-4:] == [
        ["Roads", "2026-01", "1,000.00", "20.0%"],
        ["Roads", "2026-02", "3,000.00", "60.0%"],
        ["Roads: total", "", "4,000.00", "80.0%"],
        ["Total", "", "5,000.00", "100.0%"],
    ]
    top, every = shown(renderer, "{{table data totals=amount sort=-amount limit=1}}")
    assert [row[::2] for row in top[1:]] == [["All others", "2,000.00"], ["Total", "5,000.00"]]
    assert len(every) == len(ROWS)


def test_a_pivot_has_exact_totals_both_ways(renderer):
    pivot, every = shown(renderer, "{{pivot data rows=area columns=month value=amount}}")
    assert pivot == [
        ["Law", "500.00", "", "500.00"],
        ["Parks", "", "500.00", "500.00"],
        ["Roads", "1,000.00", "3,000.00", "4,000.00"],
        ["Total", "1,500.00", "3,500.00", "5,000.00"],
    ]
    assert len(every) == len(ROWS)
    cells = [row[:4] for row in workbook(renderer.report("xlsx")).active.values]
    assert ("area", "2026-01", "2026-02", "Total") in cells and ("Total", 1500, 3500, 5000) in cells


def test_a_pivot_with_too_many_columns_still_adds_up(renderer):
    rows = [("a", f"m{n:03}", n) for n in range(100)]
    (line, total), _ = shown(renderer, "{{pivot data rows=area columns=month value=amount}}", rows)
    assert len(line) == 63 and line[-2:] == total[-2:] == ["7.80", "49.50"]


def test_one_number_format_and_plain_ids(renderer):
    fields = [{"name": name, "type": "integer"} for name in ("order_no", "items")]
    fields += [MONEY, {"name": "rate", "type": "number"}]
    display = {"amount": {"currency": "£", "decimals": 0}, "rate": {"format": "percent"}}
    rows = [(123456, 123456, -123450, "0.12345"), (7, 7, -1, "1e-3")]
    assert shown(renderer, "{{table data}}", rows, fields, {"display": display}) == [
        [["7", "7", "£0", "0.1%"], ["123456", "123,456", "-£1,235", "12.3%"]]
    ]
    assert csv_rows(renderer.report("csv"))[1] == ["123456", "123456", "-1234.50", "0.12345"]
    cells = workbook(renderer.report("xlsx"))["data"][3]
    assert [cell.value for cell in cells] == [123456, 123456, -1234.5, 0.12345]
    assert [cell.number_format for cell in cells] == ["0", "#,##0", '"£"#,##0', "#,##0.0%"]


def test_a_total_of_both_signs_gives_its_gross_too(renderer):
    shown(renderer, None, [("a", "m", 700), ("b", "m", -700)], report={"totals": ["amount"]})
    assert "net 0.00, gross 14.00" in words_in(renderer, "html")


def test_what_is_no_number_is_never_summed_as_nothing(planned):
    query = "SELECT area, CASE area WHEN 'Law' THEN 'n/a' ELSE amount END AS x FROM ledger"
    reports = planned(
        {"tables": {"t": {"sql": query}}, "text": "{{sum t.x}} {{chart t x=area y=x}}"}
    )
    assert marked(reports.report("html")) == [("computed", "(no sum)")]
    assert "are left out" in words_in(reports, "html")


@pytest.mark.parametrize("format", ["pdf", "xlsx"])
def test_a_very_long_paragraph_loses_no_word(renderer, format):
    words = [f"w{n}" for n in range(8000)]
    shown(renderer, " ".join(f"*{w}*" if n % 9 == 0 else w for n, w in enumerate(words)))
    assert re.findall(r"w\d+", words_in(renderer, format)) == words
