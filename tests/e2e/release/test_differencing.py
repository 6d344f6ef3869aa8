"""Totals that are safe one by one, and give a small group away together."""

import collections

import pytest
from support.approvals import show, state_after
from support.cli import PASS, POLICIES, lazaret, write_files
from support.differencing import aggregate_profile, export, order, plan, run_sequence, submit
from support.service import expect

# Parks has five suppliers of trees, five of paths, and one of advice.
MONDAY = [
    ["Parks", category, "1", f"{category} {n}", f"{100 * len(category) + n}.50"]
    for category, count in (("trees", 5), ("footpaths", 5), ("advice", 1))
    for n in range(count)
]
ONE_MORE = [["Parks", "trees", "2", "newcomer", "777.00"]]
FIVE_MORE = [["Parks", "trees", "2", f"newcomer {n}", f"7{n}.00"] for n in range(5)]
WIDE, NARROW = plan(["department"]), plan(["department", "category"])


@pytest.fixture(scope="module")
def profile(service):
    return aggregate_profile(service, 5)


@pytest.fixture
def ask(service, profile):
    """Orders a report for a recipient who is new to this test."""
    reviewer = service.add_user("reviewer")

    def run(asked, rows=MONDAY, to=(reviewer,), **options):
        return order(service, profile, export(rows), asked, to, **options)

    run.reviewer = reviewer
    return run


def states(*jobs):
    return [job["state"] for job in jobs]


@pytest.mark.parametrize("first, second", [(WIDE, NARROW), (NARROW, WIDE)])
def test_group_less_the_groups_inside_it_is_held_in_either_order(service, ask, first, second):
    earlier, later = ask(first), ask(second)
    assert states(earlier, later) == ["released", "held"]
    (finding,) = later["findings"]
    assert (finding["rule"], finding["action"]) == ("group-differencing", "hold")
    assert "1 contributor, where a group needs 5" in finding["message"]
    assert earlier["id"] in finding["message"] and 'department "Parks"' in finding["message"]
    (beside,) = show(service.approver1, later)["compared_with"]
    assert beside["job"] == earlier["id"] and "compared" in service.audit_types(earlier)
    total = ["Parks", "7,625.50"] if first is WIDE else ["Parks", "trees", "2,512.50"]
    assert total in beside["tables"][0]["rows"]

    assert state_after(service.approver1, later) == "released"
    replay = expect(service.auditor.post(f"/v1/audit/jobs/{later['id']}/replay"), 200)
    assert replay["confirmed"], replay


def test_approver_who_ordered_the_earlier_report_is_not_shown_it(service, ask):
    both = service.add_user("requester,approver")
    ask(WIDE, requester=both)
    (beside,) = show(both, ask(NARROW))["compared_with"]
    assert beside["tables"] == [] and "not yours to judge" in beside["problem"]


def test_tables_that_leave_nothing_small_are_released(ask):
    assert states(ask(WIDE, MONDAY[:10]), ask(NARROW, MONDAY[:10])) == ["released"] * 2


def test_next_days_export_is_held_unless_enough_has_changed(ask):
    assert states(ask(WIDE), ask(WIDE, MONDAY + FIVE_MORE)) == ["released"] * 2
    assert ask(WIDE, ONE_MORE + MONDAY[::-1])["state"] == "held"


def test_corrected_amount_is_a_difference_too(ask):
    corrected = [MONDAY[0][:4] + ["1.00"], *MONDAY[1:]]
    assert states(ask(WIDE), ask(WIDE, corrected)) == ["released", "held"]


def test_same_report_again_holds_nothing_once_it_was_sent(service, ask):
    assert states(ask(WIDE), ask(WIDE)) == ["released"] * 2
    first, again = ask(NARROW), ask(NARROW)
    assert states(first, again) == ["held"] * 2
    assert state_after(service.approver1, first) == "released"
    assert states(ask(NARROW), ask(WIDE)) == ["released"] * 2


def test_refused_report_is_forgotten_and_a_revoked_one_is_not(service, ask):
    sent = ask(WIDE)
    assert state_after(service.approver1, ask(NARROW), "reject") == "rejected"
    assert ask(WIDE, MONDAY + FIVE_MORE[:4] + ONE_MORE)["state"] == "released"
    revoke = service.owner.post(f"/v1/releases/{sent['release']}/revoke", json={"reason": "no"})
    assert revoke.ok and ask(WIDE, MONDAY[1:])["state"] == "held"


def test_memory_is_each_recipients_own_and_a_reader_is_never_held(service, ask):
    other, analyst = service.add_user("reviewer"), service.add_user("requester,reviewer")
    assert states(ask(WIDE), ask(NARROW, to=[other])) == ["released"] * 2
    assert ask(NARROW, to=[other, ask.reviewer])["state"] == "held"
    own = {"to": [analyst], "requester": analyst}
    assert states(ask(WIDE, **own), ask(NARROW, **own)) == ["released"] * 2


def test_another_policy_over_other_columns_is_compared_too(service, ask):
    columns = ["department", "supplier", "amount"]
    other = aggregate_profile(service, 5, columns, scale=3)
    first = order(service, other, export(MONDAY, columns), WIDE, [ask.reviewer])
    assert states(first, ask(NARROW)) == ["released", "held"]


def test_reports_that_are_inspected_side_by_side_do_not_miss_each_other(service, profile):
    for _ in range(3):
        to = [service.add_user("reviewer")]
        tasks = [service.task(profile, {"payments": export(MONDAY)}, to) for _ in range(2)]
        jobs = [expect(t.submit(plan=p), 202)["id"] for t, p in zip(tasks, (WIDE, NARROW))]
        assert sorted(states(*map(tasks[0].wait, jobs))) == ["held", "released"]


def test_two_tables_of_one_report_are_held_with_no_server(tmp_path):
    shipped = (POLICIES / "grouped-spending.yaml").read_text()
    total = "tables:\n  all: {totals: {from: payments, sum: {total: amount}}}\n"
    shown = "department,category,payments,total\nParks,trees,5,2512.50\nParks,footpaths,5,4512.50\n"
    for rows, needed in (MONDAY, 1), (MONDAY[:10], 0):
        policy = shipped.split("report:")[0] + total
        write_files(tmp_path, {"p.yaml": policy, "in.csv": export(rows), "o/spending.csv": shown})
        files = f"--input=payments={tmp_path / 'in.csv'}", tmp_path / "o"
        result = lazaret("check", "--json", "--policy", tmp_path / "p.yaml", *files)
        assert (result.code, result.json["approvals_needed"]) == (PASS, needed), result


def test_history_past_its_limit_holds_and_names_it(new_service):
    service = new_service(config={"limits": {"sentGroupsBytes": 500}}).start()
    profile = aggregate_profile(service, 5)

    def ask(batch):
        rows = [[*row[:3], f"{row[3]} {batch}", row[4]] for row in MONDAY]
        task, job = submit(service, profile, export(rows), WIDE, None)
        return task.wait(job)

    jobs = [ask(batch) for batch in range(3)]
    assert states(*jobs) == ["released", "released", "held"]
    assert "sentGroupsBytes" in jobs[2]["findings"][0]["message"]


def test_every_hold_is_a_disclosure_by_linear_algebra_and_most_are_caught(service):
    profile = aggregate_profile(service, 3)
    tally = collections.Counter(run_sequence(service, profile, seed, 3) for seed in range(12))
    assert tally[False, True] == 0
    assert tally[True, True] > 2 * tally[True, False]
