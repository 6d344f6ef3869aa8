"""`lazaret check --plan`: the service's answer, with no server."""

import pytest

from support.cli import FAIL, FAULT, PASS, POLICIES, lazaret, write_files
from support.plans import BY_MONTH, EXAMPLES, LEDGER, ask

OPEN = POLICIES / "open-analysis.yaml"
PAYROLL = EXAMPLES / "payroll"
INPUT = f"--input=ledger={EXAMPLES / 'analysis' / 'ledger.csv'}"


@pytest.fixture
def check(tmp_path):
    def run(plan, *args, policy=OPEN):
        write_files(tmp_path, {"plan.yaml": plan})
        options = ["--json", "--policy", policy, "--plan", "plan.yaml", INPUT]
        return lazaret("check", *options, *args, cwd=tmp_path)

    return run


def test_check_gives_the_digests_and_reports_that_the_service_does(service, check, tmp_path):
    result = check(BY_MONTH, "--render", "reports")
    served = ask(service.task("analysis@1", {"ledger": LEDGER}), BY_MONTH)["verdict"]
    assert (result.code, result.json["approvals_needed"], result.json["free_bits"]) == (PASS, 1, 0)
    for key in "plan", "policy", "deliverables":
        assert result.json[key] == served[key]
    assert (tmp_path / "reports" / "report-peak.csv").read_text().count("\n") == 2


@pytest.mark.parametrize(
    "plan, error",
    [
        ("tables:\n  a: {sql: SELECT 1 AS one}\nrelease: {approvals: 0}\n", "plan.yaml:3:1: "),
        ("tables:\n  a:\n    sql: SELECT amont FROM ledger\n", "plan.yaml:3:5: "),
        ("tables:\n  a:\n    sql: DELETE FROM ledger\n", "plan.yaml:3:5: "),
        ("tables:\n  a: {sql: SELECT 1 AS one}\ntext: '{{a.two}}'\n", "plan.yaml"),
        ("tables:\n  a: {fields: [{name: b}]}\n", "SOURCE is missing"),
        ("", "plan.yaml:1:1: the file is empty"),
    ],
)
def test_forbidden_or_wrong_plan_exits_2(check, plan, error):
    result = check(plan)
    assert result.code == FAULT and result.json["error"].startswith(error), result


@pytest.mark.parametrize(
    "plan, fix",
    [
        (f"```yaml\n{BY_MONTH}```\n", "Remove the lines of backticks"),
        (BY_MONTH.replace("\n  by_month", "\n\tby_month", 1), "Indent with spaces"),
        (BY_MONTH.replace("title: ", "title:\N{NO-BREAK SPACE}", 1), "no-break space"),
        (BY_MONTH.replace("title: ", "title: Spending: ", 1), "put it in quotes"),
    ],
    ids=["fence", "tab", "no-break space", "colon"],
)
def test_plan_as_it_is_pasted_gets_the_fix(check, plan, fix):
    assert fix in check(plan).json["error"]


def test_plan_and_policy_must_go_together(check, tmp_path):
    fixed = "name: fixed\ninputs: {ledger: {fields: [{name: Amount}]}}\noutputs: {a.txt: null}\n"
    write_files(tmp_path, {"fixed.yaml": fixed})
    assert "add --plan" in lazaret("check", "--policy", OPEN, INPUT).stderr
    result = check(BY_MONTH, policy=tmp_path / "fixed.yaml")
    assert result.code == FAULT and "takes no plan" in result.json["error"]


def test_source_holds_the_jobs_tables_and_cannot_stand_in_for_a_computed_one(check, tmp_path):
    plan = (EXAMPLES / "analysis" / "trend.yaml").read_text()
    write_files(tmp_path / "out", {"fit.csv": "slope,intercept,explained\n1.00,2.00,3.0\n"})
    result = check(plan, "out")
    assert result.code == PASS and result.json["free_bits"] > 0
    write_files(tmp_path / "out", {"by_week.csv": "week,number,spent\n2026-01-05,0,1.00\n"})
    assert check(plan, "out").code == FAIL


def test_query_that_grows_as_it_is_compiled_is_refused(check):
    steps = "".join(f", c{i + 1} AS (SELECT a || a || a AS a FROM c{i})" for i in range(40))
    query = f"WITH c0 AS (SELECT 1 AS a){steps} SELECT a FROM c40"
    result = check(f"tables:\n  a:\n    sql: {query}\n")
    assert result.code == FAULT and "memory" in result.json["error"]


def test_lint_says_what_a_plan_could_show():
    assert "waits for an approval" in lazaret("policy", "lint", OPEN).stdout
    assert "reads no row" in lazaret("policy", "lint", PAYROLL / "policy.yaml").stdout


def test_owner_keeps_cases_of_plans_that_must_pass_and_must_not(tmp_path):
    files = {
        "payroll.csv": (PAYROLL / "payroll.csv").read_text(),
        "totals/plan.yaml": (PAYROLL / "plan.yaml").read_text(),
        "rows/plan.yaml": "tables: {all_rows: {sql: SELECT * FROM payroll}}",
        "rows/case.yaml": "{expect: bad-plan, message: aggregateOnly}",
    }
    test = ["policy", "test", "--cases", write_files(tmp_path, files), PAYROLL / "policy.yaml"]
    assert lazaret(*test).code == PASS
    write_files(tmp_path, {"totals/plan.yaml": files["rows/plan.yaml"]})
    assert "expected pass, but got bad-plan" in lazaret(*test).stdout
