"""`inputs: any`: columns and types found in the file."""

import csv
import io
import json
from decimal import Decimal

import openpyxl
import pytest
from support.cli import SHARED
from support.service import expect


def column(intake, values, **settings):
    lines = "".join(f"k{i}\t{value}\t1\n" for i, value in enumerate(values))
    preview = intake.read("key\tv\tn\n" + lines, **settings)
    return preview.types["v"], [row[1] for row in preview.rows], preview.notices


@pytest.mark.parametrize(
    "values, found, read",
    [
        (["1", "-20", "3,000,000"], "integer", ["1", "-20", "3000000"]),
        (["1.5", "2.25", "3"], "number2", ["1.50", "2.25", "3.00"]),
        (["1.234", "2.5"], "number3", ["1.234", "2.500"]),
        (["1.234", "2,5"], "number1", ["1234.0", "2.5"]),
        (["£1,200.50", "(£3.00)"], "number2", ["1200.50", "-3.00"]),
        (["0.30000000000000004", "1.25"], "number2", ["0.30", "1.25"]),
        (["0.3333333333333333", "1"], "number", ["0.3333333333333333", "1"]),
        (["1.5e-3", "2"], "number4", ["0.0015", "2.0000"]),
        (["NA", "1.50", "null", "-"], "number2", ["", "1.50", "", ""]),
        (["21/01/2026", "01/02/2026", "N/A"], "date", ["2026-01-21", "2026-02-01", ""]),
        (["2026-01-21 09:30:00"], "datetime", ["2026-01-21T09:30:00"]),
        (["true", "FALSE"], "boolean", ["true", "false"]),
        (["NA", "DE", "NULL"], "string", ["NA", "DE", ""]),
        (["F", "F"], "string", None),
        (["417", "00418"], "string", None),
        (["1.10", "01.20"], "string", None),
        (["4000000000000001", "4000000000000002"], "string", None),
        (["+441865249811"], "string", None),
        (["12E345", "17"], "string", None),
        (["$5.00", "€6.00"], "string", None),
    ],
)
def test_column_gets_the_type_that_holds_its_values_whole(intake, values, found, read):
    assert column(intake, values)[:2] == (found, read or values)


@pytest.mark.parametrize(
    "values, named, settings, found, read",
    [
        (["1,250"], "decimalChar", {"decimalChar": ","}, "number3", ["1.250"]),
        (["01/02/2026"], "dateFormat", {"dateFormat": "%m/%d/%Y"}, "date", ["2026-01-02"]),
        (
            ["5", "tbc", "6"],
            "missingValues",
            {"fields": {"v": {"missingValues": ["tbc"]}}},
            "integer",
            ["5", "", "6"],
        ),
        (
            ["5.00 CR", "6.00 DR"],
            "format",
            {"fields": {"v": {"format": "debit-negative"}}},
            "number2",
            ["5.00", "-6.00"],
        ),
    ],
)
def test_unclear_column_stays_text_and_names_its_setting(
    intake, values, named, settings, found, read
):
    type_, cells, notices = column(intake, values)
    assert (type_, cells) == ("string", values)
    assert "v is left as text" in notices and f"`{named}`" in notices
    assert column(intake, values, **settings)[:2] == (found, read)


def test_reader_can_name_a_type(intake):
    assert column(intake, ["1234"], fields={"v": {"type": "string"}})[0] == "string"
    intake.read("a,b\nx,1\n", fields={"b": {"type": "money"}}).refused(422, "must be one of")
    intake.read("a,b\nx,1\n", fields={"c": {"type": "string"}}).refused(422, "none of that name")


def test_blank_repeated_and_padded_headings_get_names(intake):
    preview = intake.read(', Paid  Date ,Amount,amount,"Net\nvalue",,\n0,2026-01-31,1,2,3,x,\n')
    names = ["column_1", "Paid Date", "Amount", "amount_2", "Net value", "column_6"]
    assert list(preview.types) == names
    assert preview.rows == [["0", "2026-01-31", "1", "2", "3", "x"]]


@pytest.mark.parametrize(
    "upper, lower, names",
    [
        (
            "Date,Payee,Amount,",
            ",,Debit,Credit",
            ["Date", "Payee", "Amount Debit", "Amount Credit"],
        ),
        ("Paid,,Q1,", "on,to,In,Out", ["on", "to", "In", "Out"]),
        ("Account,Main,,", "Date,Payee,Debit,Credit", ["Date", "Payee", "Debit", "Credit"]),
    ],
)
def test_header_in_two_rows_is_joined_and_a_title_is_not(intake, upper, lower, names):
    preview = intake.read(f"{upper}\n{lower}\n2026-01-31,A,1.50,2.50\n2026-02-01,B,4.00,7.00\n")
    assert list(preview.types) == names
    assert preview.table["sums"] == [None, None, "5.50", "9.50"]


def test_unclear_column_offers_its_readings(intake):
    notices = intake.read("Paid,Amount,n\n01.02.2026,1.250,1\n").body["notices"]
    assert "such as %d.%m.%Y" in notices[0]["message"]
    assert [[choice["set"] for choice in n["choices"]] for n in notices if "choices" in n] == [
        [["ledger:Paid.format=%d.%m.%Y"], ["ledger:Paid.format=%m.%d.%Y"]],
        [["ledger:Amount.decimalChar=."], ["ledger:Amount.decimalChar=,"]],
    ]


def test_title_and_totals_rows_are_no_data(intake):
    preview = intake.read(
        "Spending report\nAccount;12345\n\nDate;Payee;Amount\n"
        "31.01.2026;A;10,50\n01.02.2026;B;2,25\n13.02.2026;C;1,00\nTotal;;13,75\n"
    )
    assert preview.types == {"Date": "date", "Payee": "string", "Amount": "number2"}
    assert (preview.table["count"], preview.table["sums"]) == (3, [None, None, "13.75"])
    assert "Skipped" in preview.notices


def test_last_row_with_no_amount_is_no_total(intake):
    rows = "Date,Payee,Code,Amount\n2026-01-31,A,k,1.50\n2026-02-01,B,m,4.00\n"
    assert intake.read(rows + ",xxx,,\n").table["count"] == 3
    intake.read(rows + ",xxx,,9.00\n").refused(422, "may be a total")


def test_word_among_numbers_that_is_no_total_is_kept(intake):
    preview = intake.read("room,size\n1,20\nattic,35\n2,41\n3,17\n")
    assert [row[0] for row in preview.rows] == ["1", "attic", "2", "3"]
    assert "room is left as text" in preview.notices


def test_years_can_head_columns_of_figures(intake):
    assert list(intake.read("Region,2024,2025\nNorth,1.5,2.5\n").types)[1:] == ["2024", "2025"]


@pytest.mark.parametrize(
    "content",
    [
        "Ada Byron,2026-01-31,Leeds\nAl Turing,2026-02-13,York\n",
        "Ada Byron,2000\nAl Turing,1500\n",
        "Ada Byron,ada@example.org\nAl Turing,al@example.org\n",
        "Ada Byron,Leeds\nAl Turing,Leeds\n",
    ],
)
def test_first_row_that_may_be_data_never_becomes_headings(intake, content):
    stopped = intake.read(content)
    assert stopped.choices == [["ledger:header=false"], ["ledger:header=1"]]
    assert "Byron" not in json.dumps(stopped.body)
    settled = intake.read(content, header=False)
    assert list(settled.types)[:2] == ["column_1", "column_2"]
    assert settled.rows[0][0] == "Ada Byron"


def test_only_a_reader_is_shown_a_header_that_nothing_confirms(intake, service):
    user = service.add_user("requester")
    words = intake.upload("Ada Byron,Leeds\nAl Turing,York\n", users=[user.name])
    assert "set `header` to false" in intake.preview(words).notices
    stopped = intake.preview(words, caller=user)
    assert stopped.status == 422 and "Byron" not in json.dumps(stopped.body)
    plain = intake.preview(intake.upload("name,pay\nAda,5\n", users=[user.name]), caller=user)
    assert plain.types == {"name": "string", "pay": "integer"}
    assert plain.body["tables"] == []


def test_workbook_with_two_tables_asks_which(intake):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, amount in [("March", 0.1 + 0.2), ("April", 7.25)]:
        sheet = book.create_sheet(title)
        sheet.append(["Payee", "Amount"])
        sheet.append(["A", amount])
    book.save(saved)
    choices = intake.read(saved.getvalue()).choices
    assert choices == [["ledger:sheet=March"], ["ledger:sheet=April"]]
    assert intake.read(saved.getvalue(), sheet="March").rows == [["A", "0.3"]]


def test_files_of_one_input_share_columns_and_keep_their_conventions(intake):
    preview = intake.read("Payee,Amount,Note\nA,10,\n", "note;AMOUNT;Payee\nNA;2,25;B\n")
    assert preview.types == {"Payee": "string", "Amount": "number2", "Note": "string"}
    assert preview.rows == [["A", "10.00", ""], ["B", "2.25", ""]]
    intake.read("a,b\nx,1\n", "a,c\nx,1\n").refused(422, "ledger#2 has a column")
    intake.read("a,b,c\nx,1,2\n", "a,b\nx,1\n").refused(422, "ledger#2 lacks a column")


def test_requester_sees_what_the_agent_is_told_and_no_value_but_their_own(intake, service):
    upload = intake.upload("Ref,Amount\nINV-7731,5.25\n")
    settings = {"fields": {"Ref": {"example": "INV-0001"}}}
    task = intake.task({"ledger": {"input": upload, "settings": settings}}, "analysis@1")
    contract = task.agent.get(f"/v1/tasks/{task.id}/contract")
    shown = expect(service.requester.get(f"/v1/tasks/{task.id}"), 200)["agent_sees"]
    assert shown == expect(contract, 200)["inputs"]
    assert shown[0]["columns"] == [
        {"name": "Ref", "type": "string", "example": "INV-0001"},
        {"name": "Amount", "type": "number", "scale": 2},
    ]
    assert "INV-7731" not in contract.text and "5.25" not in contract.text
    assert "name: Amount" in service.requester.cli("task", "show", task.id).stdout


def test_found_columns_are_queried_stored_and_replayed(intake, service):
    files = [intake.upload("Paid Date,Amount\n21/01/2026,0.10\n22/01/2026,0.20\n")]
    files.append(intake.upload("Amount;Paid Date\n1,5;2026-02-01\n"))
    expect(service.owner.patch(f"/v1/inputs/{files[0]}", json={"readers": ["reviewer"]}), 200)
    expect(service.owner.patch(f"/v1/inputs/{files[1]}", json={"readers": ["reviewer"]}), 200)
    task = intake.task({"ledger": files}, "analysis@1")
    query = """SELECT strftime('%Y-%m', "Paid Date") AS month, sum("Amount") AS total
               FROM ledger GROUP BY 1"""
    job = task.wait(expect(task.submit(plan={"tables": {"t": {"sql": query}}}), 202)["id"])
    report = service.reviewer.get(service.reviewer.files(job)["report.csv"]["url"])
    assert report.text.splitlines()[1:] == ["2026-01,0.30", "2026-02,1.50"]
    published = expect(service.auditor.get("/v1/policies/open-analysis"), 200)
    assert job["verdict"]["policy"]["digest"] == published["digest"]
    replay = f"/v1/audit/jobs/{job['id']}/replay"
    assert expect(service.auditor.post(replay), 200)["confirmed"]
    change = "UPDATE task_inputs SET layout_json = REPLACE(layout_json, '1', '3') WHERE task = $1"
    service.sql(change, task.id)
    assert not expect(service.auditor.post(replay), 200)["confirmed"]


if SHARED:

    @pytest.mark.parametrize("path", sorted(SHARED.glob("spend/*/ledger.csv")))
    def test_public_ledger_is_read_to_the_penny(intake, path):
        preview = intake.read(path.read_bytes())
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = (row for row in csv.reader(file) if any(row))
        types = list(preview.types.values())
        assert (list(preview.types), types[4], types[6]) == (header, "date", "number2")
        assert preview.table["count"] == len(rows)
        assert Decimal(preview.table["sums"][6]) == sum(
            Decimal(r[6].replace(",", "") or 0) for r in rows
        )
