"""A plan's way through the service: contract, rehearsal, admission, approval and proof."""

import hashlib
import json

import pytest
import yaml

from support.agent import agent_view, contract
from support.approvals import show, state_after
from support.audit import facts, profile_for
from support.cli import FAULT, PASS
from support.pages import link_of, signed_in
from support.plans import (
    BY_MONTH,
    EXAMPLES,
    LEDGER,
    ask,
    download,
    open_profile,
    sql,
    table,
    try_rehearsal,
)
from support.service import RECONCILE, eventually, expect

COUNT = sql("SELECT count(*) AS payments FROM ledger")
TITLE = yaml.safe_load(BY_MONTH)["title"]
NOTE = {"tables": {"note": {"fields": [{"name": "words"}]}}}
WRITE_NOTE = "open('/outputs/note.csv', 'w').write('words\\nhello\\n')"


@pytest.fixture(scope="module")
def profile(service):
    return open_profile(service, attempts=10)


@pytest.fixture
def task(service, profile):
    return service.task(profile, {"ledger": LEDGER})


def test_example_in_the_contract_is_right_first_time(task):
    terms = contract(task)
    assert terms["plans"] and terms["inputs"][0]["table"] == "ledger"
    types = {column["name"]: column["type"] for column in terms["inputs"][0]["columns"]}
    assert (types["Paid Date"], types["Amount"]) == ("date", "number")
    assert "Alder" not in json.dumps(terms)
    (example,) = (each for each in terms["guide"] if each.startswith("An example"))
    plan = json.loads(example[example.index("{") :])
    rehearsal = expect(try_rehearsal(task, plan), 200)
    assert rehearsal["verdict"] == "pass" and list(rehearsal["tables"]) == ["by_month", "peak"]
    assert rehearsal["tables"]["peak"].splitlines()[0] == "month,total"
    assert len(rehearsal["tables"]["peak"].splitlines()) == 2
    assert ask(task, plan)["state"] == "held"


def test_every_function_that_the_guide_names_works(task):
    calls = """round_half_even(x, 2); median(x); percentile(x, 90); stddev(x); variance(x);
        corr(x, x); regr_slope(x, x); regr_intercept(x, x); 'a' REGEXP 'a';
        regexp_extract('a1', '[0-9]'); julianday(date('2026-01-01', '+1 day'))""".split(
        ";"
    )
    guide = " ".join(contract(task)["guide"])
    assert all(call.split("(")[0].strip() in guide for call in calls if "(" in call)
    columns = ", ".join(f"{call} AS c{number}" for number, call in enumerate(calls))
    plan = sql(f'SELECT {columns} FROM (SELECT "Amount" AS x FROM ledger)')
    assert expect(try_rehearsal(task, plan), 200)["verdict"] == "pass"


WRONG = {
    "column": (sql("SELECT amont FROM ledger"), "tables.answer.sql", "amont"),
    "quoted column": (sql('SELECT "Amont" AS a FROM ledger'), "tables.answer.sql", "Amont"),
    "syntax": ("tables:\n  a:\n    sql: SELEC 1\n", "plan:3:5", "syntax"),
    "yaml": ("title: a\ntitle: b\n", "plan:2:1", "repeated"),
    "key": ({"tables": {"a": {"sqll": "SELECT 1"}}}, "tables.a.sqll", 'Did you mean "sql"'),
    "no table": ({"title": "Nothing"}, "plan", '"tables" is missing'),
    "table in text": (COUNT | {"text": "{{table answr}}"}, "text", 'Did you mean "answer"'),
    "column in text": (COUNT | {"text": "{{answer.payment}}"}, "plan", 'Did you mean "payments"'),
    "later table": (
        {"tables": {"b": {"sql": "SELECT * FROM a"}, "a": {"sql": "SELECT 1 AS one"}}},
        "tables.b.sql",
        "a",
    ),
    "name of an input": ({"tables": {"ledger": {"sql": "SELECT 1"}}}, "tables.ledger", "input"),
    "list": ([COUNT], '"plan"', "object"),
    "no code": (NOTE, '"code"', "fields"),
}


def test_wrong_plan_is_refused_at_its_place_and_costs_nothing(task):
    before = contract(task)
    for name, (plan, place, cause) in WRONG.items():
        for reply in task.submit(plan=plan), try_rehearsal(task, plan):
            assert reply.status_code == 400, (name, reply.text)
            assert place in reply.json()["detail"] and cause in reply.json()["detail"], reply.text
    assert 'needs "plan"' in expect(task.submit(code="pass"), 400)["detail"]
    assert "nothing to write" in expect(task.submit(plan=COUNT, code="pass"), 400)["detail"]
    assert contract(task) == before


def test_plan_may_have_256_kib(task):
    text = yaml.safe_dump(COUNT)
    assert "256KiB" in expect(task.submit(plan=text.ljust(256 * 1024 + 1, "\n")), 400)["detail"]
    assert ask(task, text.ljust(256 * 1024, "\n"))["state"] == "held"


def test_fixed_policy_takes_no_plan(service):
    assert "takes no plan" in service.task().submit(plan=COUNT, code=RECONCILE).json()["detail"]


def test_tables_keep_the_order_in_which_they_were_sent(service, task):
    tables = {"z": {"sql": "SELECT 2 AS two"}, "a": {"sql": "SELECT two * 3 AS six FROM z"}}
    job = ask(task, {"tables": tables})
    assert table(download(service.reviewer, job), "a") == [["6"]]


def test_error_on_real_rows_is_only_a_fixed_code_and_a_rehearsal_gives_it_in_full(task):
    plan = sql("SELECT json_extract('{}', \"Supplier Name\") AS a FROM ledger")
    job = ask(task, plan)
    assert job["state"] == "rejected" and "JSON path" in json.dumps(job["findings"])
    seen = agent_view(task, job["id"])
    assert (seen["code"], seen["findings"]) == ("checks_failed", [{"rule": "computed-tables"}])
    assert "JSON path" not in json.dumps(seen)
    rehearsal = expect(try_rehearsal(task, plan), 200)
    assert rehearsal["code"] == "checks_failed" and "JSON path" in json.dumps(rehearsal["findings"])


def test_code_does_not_run_once_a_table_that_it_reads_has_failed(task):
    plan = sql("SELECT json_extract('{}', \"Supplier Name\") AS a FROM ledger")
    plan["tables"] |= NOTE["tables"]
    job = ask(task, plan, code=WRITE_NOTE)
    assert (job["code"], job["producer"]) == ("table_failed", None) and "JSON path" in job["reason"]
    assert "JSON path" not in json.dumps(agent_view(task, job["id"]))


@pytest.mark.parametrize("code", ["raise KeyError('paid')", "pass"])
def test_rehearsal_shows_failing_code_the_tables_that_it_read(task, code):
    plan = {"tables": COUNT["tables"] | NOTE["tables"]}
    rehearsal = expect(try_rehearsal(task, plan, code=code), 200)
    assert rehearsal["verdict"] == "fail" and rehearsal["tables"]["answer"].startswith("payments\n")


def test_notes_that_code_writes_are_free_and_go_out_only_inside_the_report(service, task):
    plan = sql("SELECT 1 AS one", text="{{notes notes.md}}")
    assert "notes" in expect(task.submit(plan=plan), 400)["detail"]
    job = ask(task, plan, code="open('/outputs/notes.md', 'w').write('Fuel *rose* in March.')")
    assert job["state"] == "held" and job["verdict"]["free_bits"] > 8 * 20
    assert "in March" in signed_in(service.approver1).get(f"/approvals/{job['id']}").text
    state_after(service.approver1, job)
    files = download(service.reviewer, job)
    assert "notes.md" not in files and b"in March" in files["report.html"]


def test_code_can_be_given_24_computed_tables(task):
    def plan(count):
        tables = {f"t{number}": {"sql": "SELECT 1 AS one"} for number in range(count)}
        return {"tables": tables | NOTE["tables"]}

    code = f"import os\nassert len(os.listdir('/inputs')) == 25\n{WRITE_NOTE}"
    assert "at most 24" in expect(task.submit(plan=plan(25), code=code), 400)["detail"]
    assert ask(task, plan(24), code=code)["state"] == "held"


def test_query_of_rows_needs_an_approval_unless_for_readers_or_by_the_owners_choice(
    service, profile, task
):
    assert ask(task, COUNT)["verdict"]["approvals_needed"] == 1
    assert ask(task, sql("SELECT 1 AS one"))["state"] == "released"
    lenient = open_profile(service, {"inputs": "any", "release": {"approvals": 0}})
    assert ask(service.task(lenient, {"ledger": LEDGER}), COUNT)["state"] == "released"
    own = service.outsider
    for recipients, state in ([own], "released"), ([own, service.reviewer], "held"):
        job = ask(service.task(profile, {"ledger": LEDGER}, recipients, own), COUNT)
        assert job["state"] == state


def test_plan_is_shown_to_requester_and_approver_and_names_the_report(service, task):
    job = ask(task, BY_MONTH)
    query = yaml.safe_load(BY_MONTH)["tables"]["peak"]["sql"]
    assert show(service.approver1, job)["source"]["plan"]["tables"]["peak"]["sql"] == query
    for shown in (
        signed_in(service.approver1).get(f"/approvals/{job['id']}").text,
        signed_in(service.requester).get(f"/jobs/{job['id']}").text,
        service.approver1.cli("approval", "show", job["id"]).stdout,
        service.requester.cli("job", "show", job["id"]).stdout,
        service.requester.cli("job", "code", job["id"]).stdout,
    ):
        assert query in shown and "Spending peaked in {{peak.month}}" in shown and TITLE in shown
    assert "The job wrote none" in signed_in(service.approver1).get(f"/approvals/{job['id']}").text
    assert state_after(service.approver1, job) == "released"
    reviewer = signed_in(service.reviewer)
    page = reviewer.get(f"/reports/{link_of(service.reviewer, job)}").text
    peak = table(download(service.reviewer, job), "peak")[0][0]
    assert TITLE in page and peak in page and TITLE in reviewer.get("/reports").text


def test_renewed_link_gives_the_same_report(service):
    release = {"linkLifetime": "1s", "renewable": True, "approvals": 0}
    task = service.task(open_profile(service, {"inputs": "any", "release": release}), {"t": LEDGER})
    job = ask(task, sql("SELECT count(*) AS payments FROM t"))
    url = service.reviewer.files(job)["report.csv"]["url"]
    eventually(lambda: service.reviewer.get(url).status_code == 410)
    expect(service.reviewer.post(f"/v1/releases/{job['release']}/renew"), 200)
    assert table(download(service.reviewer, job)) == [[str(LEDGER.count("\n") - 1)]]


@pytest.mark.parametrize("name", ["by-month", "trend"])
def test_digest_is_in_verdict_and_receipt_and_a_replay_repeats_the_plan(service, task, name):
    folder = EXAMPLES / "analysis"
    code = {"code": (folder / "trend.py").read_text()} if name == "trend" else {}
    job = ask(task, (folder / f"{name}.yaml").read_text(), **code)
    state_after(service.approver1, job)
    stored = json.dumps(job["plan"], sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = f"sha256:{hashlib.sha256(stored.encode()).hexdigest()}"
    receipt = facts(service.auditor, job)
    assert job["verdict"]["plan"]["digest"] == receipt["plan"]["digest"] == digest
    assert job["verdict"]["policy"]["digest"] == receipt["policy"]["digest"]
    replay = f"/v1/audit/jobs/{job['id']}/replay"
    result = expect(service.auditor.post(replay), 200)
    assert result["confirmed"] and result["replayed"]["plan"] == digest, result
    service.sql(
        "UPDATE jobs SET source_json = replace(source_json, 'Spending by', 'Saving by')"
        " WHERE id = $1",
        job["id"],
    )
    assert {"plan", "files"} <= set(expect(service.auditor.post(replay), 200)["differences"])


def test_plan_goes_when_the_jobs_details_are_erased(service, task):
    job = ask(task, sql("SELECT 1 AS one", title="Project Nightjar"))
    service.console("retention", "erase", "--tenant", "main", "--reason", "asked", job["id"])
    assert "Nightjar" not in service.requester.get(f"/v1/jobs/{job['id']}").text
    assert signed_in(service.requester).get(f"/jobs/{job['id']}").status_code == 200


def test_idempotency_key_covers_the_plan(task):
    def submit(plan):
        path, key = f"/v1/tasks/{task.id}/jobs", {"Idempotency-Key": "once"}
        return task.agent.post(path, json={"plan": plan}, headers=key)

    assert expect(submit(COUNT), 202)["id"] == expect(submit(COUNT), 202)["id"]
    expect(submit(COUNT | {"title": "Another"}), 422)


def test_profile_that_runs_no_code_still_computes_tables(service):
    profile = open_profile(service, executor=None, backends=["upload"])
    task = service.task(profile, {"ledger": LEDGER})
    assert expect(try_rehearsal(task, COUNT), 200)["verdict"] == "pass"
    assert ask(task, COUNT)["state"] == "held"
    expect(task.submit(plan=NOTE, code=WRITE_NOTE), 403)


def test_owners_computed_tables_need_no_job_and_no_approval(service):
    fields = [{"name": "Amount", "type": "number", "scale": 2}]
    policy = {"inputs": {"ledger": {"fields": fields}}, "requireObserved": True, **COUNT}
    task = service.task(profile_for(service, policy), {"ledger": LEDGER})
    assert [each["name"] for each in contract(task)["computed"]] == ["answer"]
    job = task.wait(expect(task.submit(), 202)["id"])
    assert table(download(service.reviewer, job)) == [[str(LEDGER.count("\n") - 1)]]


def test_commands_rehearse_and_submit_a_plan(task, tmp_path):
    folder = EXAMPLES / "analysis"
    trend = ["--plan", folder / "trend.yaml", task.id, folder / "trend.py"]
    rehearsal = task.agent.cli("task", "rehearse", *trend)
    assert rehearsal.code == PASS and "trend | week,spent,trend" in rehearsal.stdout, rehearsal
    saved = tmp_path / "plan.yaml"
    saved.write_text(BY_MONTH.replace("\n", "\r\n"), encoding="utf-8-sig")
    submitted = task.agent.cli("job", "submit", "--wait", "--json", "--plan", saved, task.id)
    assert (submitted.code, submitted.json["state"]) == (PASS, "held")
    saved.write_text(BY_MONTH + "release: {approvals: 0}\n")
    refused = task.agent.cli("job", "submit", "--plan", saved, task.id)
    assert refused.code == FAULT and f"plan:{BY_MONTH.count(chr(10)) + 1}:1" in refused.stderr
