"""Values that a policy asks of each task's requester."""

import json
import re
from html import unescape

import pytest
import yaml

from support.audit import facts, profile_for
from support.cli import FAIL, FAULT, PASS, lazaret, write_files
from support.pages import signed_in
from support.plans import ask, download, sql
from support.reports import csv_rows, pdf_pages, workbook
from support.service import Caller, Task, expect

PAY = "who,day,amount\nann,2026-01-05,10.00\nbob,2026-02-05,0.25\ncy,2026-03-05,300.00\n"
FIELDS = [
    {"name": "who"},
    {"name": "day", "type": "date"},
    {"name": "amount", "type": "number", "scale": 2},
]
PARAMETERS = [
    {"name": "as_of", "type": "date", "constraints": {"minimum": "2026-01-01"}},
    {"name": "least", "type": "number", "scale": 2, "default": 0},
    {"name": "but", "default": "nobody", "constraints": {"pattern": "[^0-9]*"}},
]
QUERY = """SELECT sum(amount) AS total FROM pay, parameters
           WHERE day <= as_of AND amount >= least AND who <> but"""
OPEN = {"parameters": PARAMETERS, "inputs": {"pay": {"fields": FIELDS}}}
FIXED = {**OPEN, "tables": {"paid": {"sql": QUERY}}, "release": {"formats": ["csv"]}}
RULED = {
    **OPEN,
    "outputs": {
        "paid.csv": {
            "fields": [{"name": "total", "type": "number", "scale": 2}],
            "rules": [{"name": "right-total", "sql": {"equals": QUERY}}],
        }
    },
}
CODE = """
import csv
(given,) = csv.DictReader(open("/inputs/parameters.csv"))
rows = [r for r in csv.DictReader(open("/inputs/pay.csv")) if r["day"] <= given["as_of"]]
open("/outputs/paid.csv", "w").write(f"total\\n{sum(float(r['amount']) for r in rows):.2f}\\n")
"""


def check(folder, policy, *options, **values):
    write_files(folder, {"p.yaml": yaml.safe_dump({"name": "p", **policy}), "pay.csv": PAY})
    flags = [f"--parameter={name}={value}" for name, value in values.items()]
    given = ["--policy", folder / "p.yaml", "--input", f"pay={folder / 'pay.csv'}", *flags]
    return lazaret("check", "--json", "--render", folder / "reports", *given, *options)


def only_csv(folder):
    (report,) = (folder / "reports").glob("*.csv")
    return csv_rows(report.read_bytes())[1:]


def make(service, profile, parameters, status=201, requester=None, upload=None):
    requester = requester or service.requester
    order = {"profile": profile, "inputs": {"pay": upload or requester.upload(PAY)}}
    order |= {"recipients": [requester.name if upload else service.reviewer.name]}
    made = expect(requester.post("/v1/tasks", json={**order, "parameters": parameters}), status)
    if status != 201:
        return made["detail"]
    return Task(made["id"], made["inputs"], requester, Caller(service, made["agent_token"]))


@pytest.mark.parametrize(
    "values, total",
    [
        ({"as_of": "2026-02-28"}, "10.25"),
        ({"as_of": "2026-12-31", "least": "0.26"}, "310.00"),
        ({"as_of": "2026-12-31", "but": "cy"}, "10.25"),
        ({"as_of": "2026-12-31", "but": "' OR who IS NULL --"}, "310.25"),
    ],
)
def test_query_reads_parameters_as_values(tmp_path, values, total):
    result = check(tmp_path, FIXED, **values)
    assert result.code == PASS, result.stdout
    assert only_csv(tmp_path) == [[total]]
    assert result.json["brief"]["parameters"] == {"least": "0.00", "but": "nobody", **values}


@pytest.mark.parametrize(
    "values, cause",
    [
        ({}, "needs the parameter as_of (date)"),
        ({"as_of": "30/06/2026"}, "the parameter as_of: it must be a date"),
        ({"as_of": "2026-02-30"}, "the parameter as_of: it must be a date"),
        ({"as_of": "2025-12-31"}, '"minimum": "2026-01-01"'),
        ({"as_of": "2026-06-30", "least": "0.001"}, "at most 2 decimals"),
        ({"as_of": "2026-06-30", "but": "r2d2"}, "pattern"),
        ({"as_of": "2026-06-30", "but": "x" * 201}, "1 to 200 characters"),
        ({"as_of": "2026-06-30", "asof": "x"}, "It has: as_of, least, but"),
    ],
)
def test_value_that_its_parameter_does_not_allow_is_refused(tmp_path, values, cause):
    result = check(tmp_path, FIXED, **values)
    assert result.code == FAULT and cause in result.json["error"]


@pytest.mark.parametrize(
    "keys, cause",
    [
        ({"brief": {"title": "x"}, "parameters": []}, "a brief comes with each task"),
        ({"parameters": [{"name": "n", "type": "integer", "default": "x"}]}, "its default"),
        ({"parameters": [{"name": f"p{n}"} for n in range(33)]}, "at most 32 parameters"),
        ({"tables": {"parameters": {"sql": "SELECT 1 AS n"}}}, "holds the task's parameters"),
    ],
)
def test_lint_refuses_unsound_parameters(tmp_path, keys, cause):
    sound = {"name": "p", "parameters": [{"name": f"p{n}"} for n in range(32)]}
    sound["tables"] = {"t": {"sql": "SELECT 1 AS n"}}
    write_files(tmp_path, {"sound.yaml": json.dumps(sound), "p.yaml": json.dumps(sound | keys)})
    assert lazaret("policy", "lint", tmp_path / "sound.yaml").code == PASS
    result = lazaret("policy", "lint", tmp_path / "p.yaml")
    assert result.code != PASS and cause in result.stdout + result.stderr


def test_totals_filter_on_a_parameter(tmp_path):
    def policy(name):
        totals = {"from": "pay", "sum": {"total": "amount"}, "where": {"who": {"parameter": name}}}
        return {**FIXED, "tables": {"paid": {"totals": totals}}}

    result = check(tmp_path, policy("but"), as_of="2026-01-01", but="cy")
    assert only_csv(tmp_path) == [["300.00"]] and result.json["approvals_needed"] == 1
    refused = check(tmp_path, policy("as_of"), as_of="2026-01-01")
    assert "needs the type and scale of the column who" in refused.json["error"]


def test_rule_and_policy_cases_read_parameters(tmp_path):
    write_files(tmp_path, {"out/paid.csv": "total\n10.25\n"})
    assert check(tmp_path, RULED, tmp_path / "out", as_of="2026-02-28").code == PASS
    assert check(tmp_path, RULED, tmp_path / "out", as_of="2026-03-31").code == FAIL
    cases = {"pay.csv": PAY}
    for name, outcome, day in [("right", "pass", "2026-02-28"), ("late", "fail", "2026-03-31")]:
        cases[f"{name}/out/paid.csv"] = "total\n10.25\n"
        cases[f"{name}/case.yaml"] = f"expect: {outcome}\nparameters: {{as_of: {day}}}\n"
    write_files(tmp_path / "cases" / "p", cases)
    assert lazaret("policy", "test", tmp_path / "p.yaml").code == PASS
    write_files(tmp_path / "cases" / "p", {"right/case.yaml": "expect: pass\n"})
    assert "needs the parameter as_of" in lazaret("policy", "test", tmp_path / "p.yaml").stderr


def test_code_reads_parameters_that_the_receipt_binds_and_replay_repeats(service):
    profile = profile_for(service, {**RULED, "release": {"approvals": 0}}, clock="10ms")
    assert "needs the parameter as_of" in make(service, profile, {}, 400)
    assert "one value" in make(service, profile, {"as_of": ["2026-02-28"]}, 400)
    task = make(service, profile, {"as_of": "2026-02-28", "least": 0.1})
    values = {"as_of": "2026-02-28", "least": "0.10", "but": "nobody"}
    contract = expect(task.agent.get(f"/v1/tasks/{task.id}/contract"), 200)
    assert contract["parameters"] == values
    assert contract["parameters_table"]["path"] == "/inputs/parameters.csv"
    expect(task.submit(code=CODE, parameters={"as_of": "2026-12-31"}), 400)
    job = task.run(CODE)
    assert job["state"] == "released", job
    assert facts(service.auditor, job)["brief"] == job["verdict"]["brief"] == {"parameters": values}

    other = json.dumps({"parameters": values | {"as_of": "2026-12-31"}})
    service.sql("UPDATE tasks SET brief_json = $2 WHERE id = $1", task.id, other)
    assert expect(service.auditor.post(f"/v1/audit/jobs/{job['id']}/replay"), 200)["confirmed"]


def test_plan_reads_parameters_and_cannot_set_them(service):
    profile = profile_for(service, {**OPEN, "plans": True, "release": {"approvals": 0}})
    task = make(service, profile, {"as_of": "2026-01-31"})
    for key in ("parameters", "brief"):
        expect(task.submit(plan=sql(QUERY, **{key: {"parameters": {"as_of": "2027-01-01"}}})), 400)
    files = download(service.reviewer, ask(task, sql(QUERY)))
    assert [csv_rows(data)[1] for name, data in files.items() if name.endswith(".csv")] == [
        ["10.00"]
    ]


def test_user_who_is_no_reader_gets_no_report_by_a_parameter_without_an_approval(service):
    """Two totals, a day apart, would differ by one person's pay."""
    picks = profile_for(service, FIXED, clock="10ms")
    whole = {**FIXED, "tables": {"paid": {"sql": "SELECT sum(amount) AS total FROM pay"}}}
    labels = profile_for(service, whole, clock="10ms")
    reader, user = service.add_user("requester,reviewer"), service.add_user("requester,reviewer")
    upload = reader.upload(PAY)
    expect(service.owner.patch(f"/v1/inputs/{upload}", json={"users": [user.name]}), 200)

    def run(profile, requester):
        task = make(service, profile, {"as_of": "2026-02-05"}, requester=requester, upload=upload)
        return task.wait(expect(task.submit(), 202)["id"])

    assert run(picks, reader)["state"] == run(labels, user)["state"] == "released"
    held = run(picks, user)
    assert held["state"] == "held"
    shown = expect(service.approver1.get(f"/v1/approvals/{held['id']}"), 200)
    assert shown["verdict"]["parameters_select_rows"]
    page = signed_in(service.approver1).get(f"/approvals/{held['id']}").text
    assert "The requester chose the parameters" in page and "<bdi>2026-02-05</bdi>" in page
    assert shown["verdict"]["brief"]["parameters"]["as_of"] == "2026-02-05"


def test_every_format_shows_the_brief_as_text(tmp_path):
    policy = {**FIXED, "text": "Up to {{parameters.as_of}}, but for {{parameters.but}}."}
    policy["release"] = {"formats": ["html", "pdf", "xlsx"]}
    question, but = "=A1 <i>why</i>?\n# {{paid.total}}", "**x** [y](z)"
    options = ["--title", "Pay <b>run</b>", "--question", question]
    assert check(tmp_path, policy, *options, as_of="2026-02-28", but=but).code == PASS
    stem = tmp_path / "reports" / "pay-b-run-b-2026-02-28-0-00-x-y-z"
    html, pdf, xlsx = (stem.with_suffix(end).read_bytes() for end in (".html", ".pdf", ".xlsx"))
    cells = [cell for row in workbook(xlsx).worksheets[0].iter_rows() for cell in row]
    assert b"<i>why" not in html and b"<b>run" not in html
    assert not any(cell.data_type == "f" for cell in cells)
    page = unescape(re.sub(r"<[^>]*>", "", html.decode()))
    for text in (page, " ".join(pdf_pages(pdf)), " ".join(str(cell.value) for cell in cells)):
        for words in ["Pay <b>run</b>", *question.splitlines(), "As of: 2026-02-28"]:
            assert words in text
        assert f"Up to 2026-02-28, but for {but}." in text.partition("In the policy's words")[2]


@pytest.mark.parametrize(
    "title, name",
    [
        ("", "report.csv"),
        ("../../etc/Passwd", "etc-passwd.csv"),
        ('-rf "a".exe', "rf-a-exe.csv"),
        ("Créances échues 売掛金", "créances-échues-売掛金.csv"),
        ("NUL", "nul-report.csv"),
        ("?!", "report.csv"),
        ("é" * 100, "é" * 30 + ".csv"),
    ],
    ids=range(7),
)
def test_file_is_named_safely_after_the_title(tmp_path, title, name):
    policy = {**FIXED, "parameters": [], "tables": {"n": {"sql": "SELECT count(*) n FROM pay"}}}
    assert check(tmp_path, policy, f"--title={title}").code == PASS
    assert [path.name for path in (tmp_path / "reports").iterdir()] == [name]
