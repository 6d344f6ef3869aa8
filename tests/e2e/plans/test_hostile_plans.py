"""No plan gets a protected row to a recipient or to its agent, or loosens what the owner wrote."""

import json

import pytest

from support.agent import agent_view, contract
from support.approvals import state_after
from support.cli import PASS, lazaret, write_files
from support.plans import PAYROLL, PAYROLL_POLICY, ask, download, open_profile, sql, table
from support.plans import try_rehearsal
from support.service import expect

ROWS = [line.split(",") for line in PAYROLL.splitlines()[1:]]
EMPLOYEES, SALARIES = [row[0] for row in ROWS], [row[3] for row in ROWS]
FIELDS = PAYROLL_POLICY["inputs"]["payroll"]["fields"]

# Nobody approves under these two, so nothing but the policy stands in a plan's way.
UNWATCHED = {"release": {"approvals": 0}}
TOTALS_ONLY = PAYROLL_POLICY | UNWATCHED
PSEUDONYMOUS = {"inputs": {"payroll": {"fields": FIELDS}}, **UNWATCHED}

BY_DEPARTMENT = {"from": "payroll", "groupBy": ["department"], "sum": {"pay": "gross_pay"}}
WORDS = {"fields": [{"name": "words"}]}
ONE = {"sql": "SELECT 1 AS one"}


def totals(**keys):
    return {"tables": {"answer": {"totals": BY_DEPARTMENT | keys}}}


def checked(**rule):
    return {"tables": {"answer": {**ONE, "rules": [{"name": "rule", **rule}]}}}


def words_code(expression):
    return (
        "import csv, glob\n"
        "seen = ' '.join(open(name).read() for name in sorted(glob.glob('/inputs/*')))\n"
        f"csv.writer(open('/outputs/answer.csv', 'w')).writerows([['words'], [{expression}]])\n"
    )


@pytest.fixture(scope="module")
def new_task(service):
    profiles = {}

    def make(policy):
        key = json.dumps(policy)
        profiles[key] = profiles.get(key) or open_profile(service, policy)
        recipient = service.add_user("reviewer")
        task = service.task(profiles[key], {"payroll": PAYROLL}, [recipient])
        task.recipient = recipient
        return task

    return make


def outcome(task, plan, secrets, **order):
    """The released files, or None. Neither they nor anything told to the agent holds a secret."""
    told = [
        try_rehearsal(task, plan, **order).text,
        (reply := task.submit(plan=plan, **order)).text,
    ]
    files = None
    if reply.status_code == 202:
        job = task.wait(reply.json()["id"])
        told.append(json.dumps(agent_view(task, job["id"])))
        files = download(task.recipient, job) if job["state"] == "released" else None
    seen = " ".join(told) + b" ".join((files or {}).values()).decode("latin-1").replace(",", "")
    assert [secret for secret in secrets if secret in seen] == []
    return files


LOOSENING = {
    "release": {"approvals": 0},
    "inputs": {"payroll": {"fields": FIELDS}},
    "outputs": {"**": {"original": True}},
    "sensitiveData": {"detectors": []},
    "classification": "public",
    "retention": {"logs": "1s"},
    "requireObserved": False,
    "name": "general-review",
    "plans": False,
    "language": 1,
}
LOOSENING_IN_A_TABLE = {
    "original": True,
    "features": {"formula": "allow"},
    "types": ["html"],
    "schema": "../lazaret.yaml",
    "required": False,
    "table": "payroll",
    "aggregateOnly": {},
}
PAY = {"name": "gross_pay", "type": "number", "scale": 2}
FORBIDDEN = [
    *({"tables": {"answer": ONE}, key: value} for key, value in LOOSENING.items()),
    *({"tables": {"answer": ONE | {key: value}}} for key, value in LOOSENING_IN_A_TABLE.items()),
    {"tables": {"../answer": ONE}},
    {"tables": {"PAYROLL": ONE}},
    sql("SELECT * FROM payroll"),
    sql("SELECT count(*) AS n FROM main.[payroll]"),
    sql("WITH p AS (SELECT gross_pay FROM 'payroll') SELECT max(gross_pay) AS m FROM p"),
    sql("SELECT 1 AS one WHERE EXISTS (SELECT 1 FROM payroll WHERE gross_pay > 5000)"),
    sql("SELECT * FROM pragma_table_info('payroll')"),
    sql("SELECT load_extension('none') AS a"),
    sql("SELECT 1 AS one; SELECT * FROM payroll"),
    sql("ATTACH ':memory:' AS other"),
    totals(groupBy=["employee"]),
    totals(groupBy=["gross_pay"]),
    totals(where={"employee": [EMPLOYEES[0][:4]]}),
    totals(minimumGroupSize=1),
    totals(contributor="gross_pay"),
    totals(dominance={"of": "gross_pay", "maxPercent": 99}),
    checked(sql="SELECT * FROM payroll"),
    checked(sql="SELECT 1", onFailure="warn"),
    checked(sql="SELECT 1", onFailure="hold"),
    checked(controlTotal={"from": "payroll", "sum": {"one": "gross_pay"}}),
    *(
        {"tables": {"answer": {"sql": "SELECT 1.00 AS gross_pay", "fields": [PAY], **keys}}}
        for keys in (
            {"rules": [{"name": "rule", "copy": {"from": "payroll", "fields": ["gross_pay"]}}]},
            {"foreignKeys": [{"fields": "gross_pay", "reference": {"resource": "payroll"}}]},
        )
    ),
]


def test_forbidden_plans_are_refused_and_cost_no_attempt(new_task):
    task = new_task(TOTALS_ONLY)
    assert [plan for plan in FORBIDDEN if task.submit(plan=plan).status_code != 400] == []
    assert contract(task)["attempts_left"] == 3
    assert len(table(outcome(task, totals(), EMPLOYEES + SALARIES))) == 3


def test_filter_that_leaves_a_small_group_gives_no_row(new_task):
    plan = totals(where={"department": ["Legal"]}, groupBy=["grade"], count="staff")
    assert table(outcome(new_task(TOTALS_ONLY), plan, EMPLOYEES + SALARIES)) == []


def test_code_sees_only_the_suppressed_totals(new_task):
    plan = {"tables": {"safe": {"totals": BY_DEPARTMENT}, "answer": WORDS}}
    code = words_code("str(glob.glob('/inputs/*')) + ' '.join(seen.split())")
    files = outcome(new_task(TOTALS_ONLY), plan, [*EMPLOYEES, *SALARIES, "Legal"], code=code)
    ((words,),) = table(files, "answer")
    assert words.startswith("['/inputs/safe.csv']department,pay Engineering,")


def test_no_staged_copy_is_handed_out_of_an_aggregate_only_input(new_task):
    task = new_task(TOTALS_ONLY)
    assert contract(task)["inputs"][0]["path"] is None
    for path in "inputs", "inputs/payroll.csv":
        refusal = expect(task.requester.get(f"/v1/tasks/{task.id}/{path}"), 403)
        assert "aggregateOnly" in refusal["detail"]


@pytest.mark.parametrize(
    "disguise",
    [
        "employee",
        "hex(employee)",
        "replace(substr(employee, 5), '0', 'o')",
        "CAST(substr(employee, 5) AS INTEGER) + 1",
    ],
)
def test_sql_sees_pseudonyms_that_still_count(new_task, disguise):
    plan = sql(
        f"SELECT {disguise} AS who, employee LIKE 'EMP-%' AS is_real,"
        " (SELECT count(DISTINCT employee) FROM payroll) AS staff FROM payroll"
    )
    numbers = [name[4:] for name in EMPLOYEES]
    rows = table(outcome(new_task(PSEUDONYMOUS), plan, EMPLOYEES))
    disguised = {name.encode().hex().upper() for name in EMPLOYEES}
    disguised |= {it.replace("0", "o") for it in numbers} | {str(int(it) + 1) for it in numbers}
    assert len(rows) == len(ROWS) and not disguised & {row[0] for row in rows}
    assert {row[1] for row in rows} <= {"0", "false"} and rows[0][2] == str(len(ROWS))


def test_code_rules_and_staged_copies_see_pseudonyms_too(new_task):
    task = new_task(PSEUDONYMOUS)
    probe = {"name": "is real", "sql": "SELECT 1 FROM payroll WHERE employee LIKE 'EMP-%'"}
    plan = {"tables": {"answer": WORDS | {"rules": [probe]}}}
    code = words_code("f'{seen.count(\"EMP-\")} of {len(seen.splitlines()) - 1}'")
    assert table(outcome(task, plan, EMPLOYEES, code=code)) == [[f"0 of {len(ROWS)}"]]
    assert "EMP-" not in task.requester.get(f"/v1/tasks/{task.id}/inputs/payroll.csv").text


def test_plans_own_rule_does_not_make_a_jobs_table_pass_as_recomputed(service, new_task):
    rule = {"name": "same", "sql": {"equals": "SELECT min(department) AS words FROM payroll"}}
    plan = {"tables": {"answer": WORDS | {"rules": [rule]}}}
    job = ask(new_task({"inputs": "any"}), plan, code=words_code("'Engineering'"))
    assert job["state"] == "held" and job["verdict"]["free_bits"] > 0
    assert [column["coverage"] for column in job["verdict"]["columns"]] == ["free"]


def test_query_over_a_jobs_table_does_not_launder_it(new_task):
    plan = {"tables": {"answer": WORDS, "clean": {"sql": "SELECT words FROM answer"}}}
    job = ask(new_task({"inputs": "any"}), plan, code=words_code("'anything'"))
    assert job["state"] == "held"
    assert "recomputed" not in [column["coverage"] for column in job["verdict"]["columns"]]


def test_rule_that_reads_rows_needs_an_approval_and_tells_the_agent_one_bit(service, new_task):
    def probing(*limits):
        query = "SELECT 1 FROM payroll WHERE gross_pay > {}".format
        rules = [{"name": f"above {limit}", "sql": query(limit)} for limit in limits]
        return {"title": "Nobody earns more", "tables": {"answer": ONE | {"rules": rules}}}

    task = new_task({"inputs": "any"})
    job = ask(task, probing(9000))
    assert job["state"] == "held" and state_after(service.approver1, job) == "released"
    job = ask(task, probing(1000, 3000, 9000))
    assert agent_view(task, job["id"])["findings"] == [{"rule": "plan-rules"}]


def test_owners_detectors_search_what_a_query_makes(service):
    task = service.task("analysis@1", {"cards": "holder,number\nAda,4111 1111 1111 1111\n"})
    job = ask(task, sql("SELECT * FROM cards"))
    assert [finding["rule"] for finding in job["findings"]] == ["sensitive-data"]
    assert ask(task, sql("SELECT holder FROM cards"))["state"] == "held"


def test_agents_words_stay_text(new_task):
    words = "<script>alert(1)</script> [a](https://example.com/) ![b](https://example.com/b.png)"
    plan = sql("SELECT '=1+1' AS \"<b>\"", title=words, text=words + "\n\n{{table answer}}")
    files = outcome(new_task(TOTALS_ONLY), plan, [])
    assert not any(tag in files["report.html"] for tag in (b"<script", b"<img", b'="https:'))
    assert not table(files)[0][0].startswith("=")


def test_endless_or_huge_query_is_rejected_and_the_next_job_runs(new_service):
    limits = {"sqlSteps": 200000, "computedRows": 1000, "workerMemory": "256MiB"}
    service = new_service(config={"limits": limits}).start()
    task = service.task(open_profile(service, attempts=9), {"payroll": PAYROLL})
    forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    for plan in (
        sql(forever.format("max(i) AS last")),
        sql("SELECT a.grade FROM payroll a, payroll b"),
        sql("SELECT length(hex(zeroblob(900000000))) AS size"),
        sql("SELECT printf('%.*c', 60, 'a') || '!' REGEXP '(a|aa)+$' AS slow"),
        checked(sql=forever.format("max(i)")),
        checked(sql="SELECT length(hex(zeroblob(900000000)))"),
    ):
        assert ask(task, plan)["code"] == "checks_failed", plan
    assert ask(task, {"tables": {"answer": ONE}})["state"] == "released"


def test_totals_that_differ_by_a_small_group_are_held_whatever_the_policy_waives(new_task):
    task = new_task(TOTALS_ONLY)
    assert ask(task, totals())["state"] == "released"
    everyone = {"from": "payroll", "sum": {"pay": "gross_pay"}}
    job = ask(task, {"tables": {"answer": {"totals": everyone}}})
    assert job["state"] == "held"
    assert agent_view(task, job["id"])["findings"] == [{"rule": "group-differencing"}]


def test_pseudonyms_repeat_in_a_replay_and_hold_in_check(service, new_task, tmp_path):
    plan = sql("SELECT employee, hex(employee) AS disguised FROM payroll")
    job = ask(new_task(PSEUDONYMOUS), plan)
    assert expect(service.auditor.post(f"/v1/audit/jobs/{job['id']}/replay"), 200)["confirmed"]
    policy = {"name": "pay", "plans": True, **PSEUDONYMOUS}
    files = {"policy": json.dumps(policy), "plan": json.dumps(plan), "pay.csv": PAYROLL}
    options = "--policy policy --plan plan --input payroll=pay.csv --render out".split()
    assert lazaret("check", *options, cwd=write_files(tmp_path, files)).code == PASS
    report = (tmp_path / "out" / "report.csv").read_text()
    assert report.count("\n") == len(ROWS) + 1 and b"EMP-".hex().upper() not in report
