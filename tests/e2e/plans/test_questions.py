"""The shipped plans, released through the service, agree with pandas."""

import io
from decimal import ROUND_HALF_UP, Decimal

import numpy
import pandas
import pytest
import yaml

from support.approvals import state_after
from support.cli import SHARED
from support.plans import EXAMPLES, PAYROLL, PAYROLL_POLICY, ask, download, open_profile, table
from support.reports import pdf_pages, workbook

LEDGERS = [EXAMPLES / "analysis" / "ledger.csv"]
LEDGERS += sorted((SHARED / "spend").glob("*/ledger.csv")) if SHARED else []

# The plans' headings, and what each is called in the council's other quarters.
HEADINGS = {
    "Service Area": ["Organisational Unit", "organisational_unit"],
    "Paid Date": ["paid_date"],
    "Trans No": ["trans_no"],
    "Amount": ["amount"],
    "Supplier Name": ["supplier_name"],
}


def money(cents):
    return f"{Decimal(int(cents)) / 100:.2f}"


def spelt(cents):
    return f"{Decimal(int(cents)) / 100:,.2f}"


def ratio(part, whole, places="0.001"):
    return (Decimal(int(part)) / int(whole)).quantize(Decimal(places), ROUND_HALF_UP)


def release(service, profile, exports, plan, parameters=None, **order):
    """The files, and the words of the PDF. Only a plan that read no row goes out unapproved."""
    job = ask(service.task(profile, exports, parameters=parameters or {}), plan, **order)
    assert job["state"] in ("held", "released"), job
    assert (job["state"] == "held") == job["verdict"]["plan"]["queries_rows"]
    assert job["state"] == "released" or state_after(service.approver1, job) == "released"
    assert (job["verdict"]["free_bits"] > 0) == ("code" in order) == (job["producer"] is not None)
    stem = "-".join(["report", *(parameters or {}).values()])
    files = {"report" + n.removeprefix(stem): b for n, b in download(service.reviewer, job).items()}
    assert workbook(files["report.xlsx"]).sheetnames and b"{{" not in files["report.html"]
    return files, " ".join(" ".join(pdf_pages(files["report.pdf"])).split())


class Ledger:
    def __init__(self, service, path):
        self.service, self.path = service, path
        raw = pandas.read_csv(path, dtype=str, keep_default_na=False)
        self.headings = {
            ours: next(name for name in (ours, *others) if name in raw)
            for ours, others in HEADINGS.items()
        }
        rows = pandas.DataFrame({ours: raw[it].str.strip() for ours, it in self.headings.items()})
        rows = rows[rows["Amount"] != ""]
        self.rows = rows.assign(
            cents=[int(Decimal(amount) * 100) for amount in rows["Amount"]],
            day=pandas.to_datetime(rows["Paid Date"], format="%d/%m/%Y"),
            month=lambda it: it.day.dt.strftime("%Y-%m"),
        )
        self.named = self.rows[self.rows["Supplier Name"] != ""]

    def ask(self, name, **order):
        plan = (EXAMPLES / "analysis" / f"{name}.yaml").read_text()
        for ours, theirs in self.headings.items():
            plan = plan.replace(f'"{ours}"', f'"{theirs}"')
        exports = {"ledger": self.path.read_bytes()}
        return release(self.service, "analysis@1", exports, plan, **order)


@pytest.fixture(scope="module", params=LEDGERS, ids=lambda path: path.parent.name)
def ledger(service, request):
    return Ledger(service, request.param)


def test_spending_by_month_with_its_change(ledger):
    files, words = ledger.ask("by-month")
    months = ledger.rows.groupby("month").cents.agg(["count", "sum"])
    rows, totals = table(files, "by_month"), list(months["sum"])
    assert [row[:3] for row in rows] == [[m, str(n), money(c)] for m, n, c in months.itertuples()]
    assert rows[0][3:] == ["", ""]
    assert [(row[3], Decimal(row[4])) for row in rows[1:]] == [
        (money(now - then), ratio(now - then, then)) for then, now in zip(totals, totals[1:])
    ]
    assert f"peaked in {months['sum'].idxmax()}, at {spelt(max(totals))}" in words
    assert b"<svg" in files["report.html"]


def test_ten_largest_suppliers(ledger):
    files, words = ledger.ask("largest-suppliers")
    sums = ledger.named.groupby("Supplier Name").cents.agg(["count", "sum"]).nlargest(10, "sum")
    assert [(*row[:3], Decimal(row[3])) for row in table(files)] == [
        (name, str(count), money(cents), ratio(cents, ledger.rows.cents.sum()))
        for name, count, cents in sums.itertuples()
    ]
    assert f"were paid {spelt(sums['sum'].sum())}" in words


def test_pivot_of_service_area_by_month(ledger):
    files, words = ledger.ask("area-by-month")
    sums = ledger.rows.groupby(["Service Area", "month"]).cents.sum()
    assert table(files, "spending") == [[*key, money(cents)] for key, cents in sums.items()]
    for line in sums.unstack().dropna().to_numpy():
        assert " ".join(map(spelt, [*line, line.sum()])) in words


def test_suspected_duplicate_payments(ledger):
    files, words = ledger.ask("duplicates")
    paid = ledger.named[ledger.named.cents > 0].sort_values(["day", "Trans No"])
    alike = paid.groupby(["Supplier Name", "cents"])
    paid = paid.assign(first=alike["Trans No"].shift(), gap=alike.day.diff().dt.days)
    repeats = paid[paid.gap <= 14]
    assert len(repeats) >= 4
    assert sorted(table(files)) == sorted(
        [it["Supplier Name"], money(it.cents), it["first"], it["Trans No"], f"{it.day:%F}"]
        + [str(int(it.gap))]
        for _, it in repeats.iterrows()
    )
    assert f"they come to {spelt(repeats.cents.sum())}" in words


def test_trend_fitted_by_code(ledger):
    files, words = ledger.ask("trend", code=(EXAMPLES / "analysis" / "trend.py").read_text())
    weeks = ledger.rows.groupby(ledger.rows.day.dt.to_period("W").dt.start_time).cents.sum()
    numbers = (weeks.index - weeks.index[0]).days // 7
    slope, intercept = numpy.polyfit(numbers, weeks / 100, 1)
    ((found_slope, found_intercept, _),) = table(files, "fit")
    assert (float(found_slope), float(found_intercept)) == pytest.approx(
        (slope, intercept), abs=0.006
    )
    assert table(files, "trend") == [
        [f"{week:%F}", money(cents), f"{Decimal(found_intercept) + Decimal(found_slope) * n:.2f}"]
        for (week, cents), n in zip(weeks.items(), map(int, numbers))
    ]
    assert f"changes by {Decimal(found_slope):,.2f} a week" in words.replace("\N{MINUS SIGN}", "-")
    assert "not recomputed" in words.lower()


def test_aged_receivables(service):
    folder = EXAMPLES / "receivables"
    exports, plan = {"invoices": (folder / "invoices.csv").read_text()}, folder / "plan.yaml"
    profile = open_profile(service, yaml.safe_load((folder / "policy.yaml").read_text()))
    files, words = release(service, profile, exports, plan.read_text(), {"as_of": "2026-06-30"})
    rows = pandas.read_csv(folder / "invoices.csv", parse_dates=["Due Date"])
    ages = ["Not yet due", "1-30 days", "31-60 days", "61-90 days", "Over 90 days"]
    late = (pandas.Timestamp("2026-06-30") - rows["Due Date"]).dt.days
    rows["age"] = pandas.cut(late, [-numpy.inf, 0, 30, 60, 90, numpy.inf], labels=ages)
    rows["owed"] = ((rows.Amount - rows.Paid) * 100).round()
    owed = rows[rows.owed != 0].groupby("age", observed=False).owed.agg(["count", "sum"])
    assert table(files, "by_age") == [[age, str(n), money(c)] for age, n, c in owed.itertuples()]
    assert (
        f"As of 2026-06-30, customers owe {spelt(owed['sum'].sum())}" in words
        and " ".join(ages) in words
    )


def test_payroll_gives_totals_of_large_departments_with_no_approval(service):
    plan = (EXAMPLES / "payroll" / "plan.yaml").read_text()
    profile = open_profile(service, PAYROLL_POLICY)
    files, words = release(service, profile, {"payroll": PAYROLL}, plan)
    rows = pandas.read_csv(io.StringIO(PAYROLL))
    pay = (rows.gross_pay * 100).round().groupby(rows.department).agg(["count", "sum"])
    shown = pay[pay["count"] >= 5]
    assert list(pay.index.difference(shown.index)) == ["Legal"] and "Legal" not in words
    assert table(files, "by_department") == [
        [d, str(n), money(c)] for d, n, c in shown.itertuples()
    ]
    assert sorted(table(files, "average")) == [
        [name, str(ratio(cents, 100 * count, "0.01"))] for name, count, cents in shown.itertuples()
    ]
