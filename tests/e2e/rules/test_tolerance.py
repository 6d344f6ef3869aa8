"""`sql.equals` with a tolerance: an honest rounding passes, and the exact value is rendered."""

import pytest
from support import cli

MONEY = {"type": "number", "scale": 2}
FIELDS = [{"name": "team"}, {"name": "mean", **MONEY}]
PAYMENTS = ({"fields": [{"name": "team"}, {"name": "amount", **MONEY}]},)
PAYMENTS += ("team,amount\nArts,10.00\nArts,10.01\nParks,3.00\nRoads,\n",)
MEANS = "SELECT team, avg(amount) AS mean FROM payments GROUP BY 1"
EXACT = "team,mean\nArts,10.01\nParks,3.00\nRoads,\n"


@pytest.fixture
def ask(compute):
    def run(written, query=MEANS, tolerance=0.005, more=(), **keys):
        rules = [*more, {"name": "means", "sql": {"equals": query, "tolerance": tolerance}}]
        table = {"fields": FIELDS, "rules": rules, **keys}
        return compute({"means": table}, {"payments": PAYMENTS}, files={"means.csv": written})

    return run


@pytest.mark.parametrize("query", [MEANS, MEANS.replace("t) AS mean", "t_minor) AS mean_minor")])
@pytest.mark.parametrize("tolerance", [0.005, {"mean": 0.005}])
def test_either_rounding_gives_the_same_report(ask, query, tolerance):
    for written in EXACT, EXACT.replace("10.01", "10.00"):
        result = ask(written, query, tolerance)

        assert result.tables == {"report": EXACT} and result.json["free_bits"] == 0


@pytest.mark.parametrize(
    "written, words",
    [
        (EXACT.replace("3.00", "3.01"), 'within its tolerance, at row 3: team "Parks", mean 3.01'),
        (EXACT.replace("Roads,", "Roads,0.00"), 'left out: team "Roads", mean (empty)'),
        (EXACT.replace("Arts,10.01\n", ""), 'left out: team "Arts", mean 10.01'),
        (EXACT + "Arts,10.00\n", "1 row that the rule's query does not give"),
    ],
)
def test_anything_further_off_is_rejected(ask, written, words):
    result = ask(written)

    assert result.code == cli.FAIL and words in result.messages


def test_rows_with_one_key_are_paired_by_size(ask):
    query = "SELECT 'all' AS team, amount AS mean FROM payments WHERE amount"
    result = ask("team,mean\nall,10.03\nall,2.98\nall,9.98\n", query, 0.02)

    assert sorted(result.tables["report"].split()[1:]) == ["all,10.00", "all,10.01", "all,3.00"]


def test_other_rules_check_what_will_be_rendered(ask):
    ceiling = {"name": "ceiling", "sql": "SELECT 1 FROM means WHERE mean > 10"}
    result = ask(EXACT.replace("10.01", "10.00"), more=[ceiling])

    assert [finding["rule"] for finding in result.findings] == ["ceiling"]


@pytest.mark.parametrize(
    "keys", [{"tolerance": -1}, {"tolerance": {"team": 1}}, {"primaryKey": "mean"}]
)
def test_a_tolerance_that_fits_no_amount_is_the_policys_fault(ask, keys):
    result = ask(EXACT, **keys)

    assert result.code == cli.FAULT and "a tolerance is" in result.json["error"]
