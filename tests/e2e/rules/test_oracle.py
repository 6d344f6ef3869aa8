"""Random reconciliations, judged by Lazaret and by the few lines of Python in `Case.answer`."""

import csv
import io
import itertools
import random
from decimal import Decimal

import pytest

RUNS, CASES_IN_A_RUN, INPUTS_IN_A_RUN = 24, 125, 8
# Chosen so that different tuples read the same once they are joined.
KEY_PARTS = ["a", "b", "a,b", "ab", "7", "07", "7.0", "A", "é", 'x"y']
AMOUNTS = [Decimal(text) for text in "0.00 0.01 -0.01 0.10 0.20 0.30 -45.10".split()]
AMOUNTS.append(Decimal("90071992547409.93"))  # no float holds it
FIELDS = {
    "site": {"type": "string"},
    "ref": {"type": "string"},
    "amount": {"type": "number", "scale": 2, "decimalChar": "."},
    "units": {"type": "integer"},
    "currency": {"type": "string"},
}


def as_csv(names, rows):
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([row[name] for name in names] for row in rows)
    return text.getvalue()


def random_row(rng):
    return {
        "site": rng.choice(KEY_PARTS[:4]),
        "ref": rng.choice(KEY_PARTS),
        "amount": rng.choice(AMOUNTS + [None]),
        "units": rng.choice([0, 1, 1, -3, None]),
        "currency": rng.choice(["GBP"] * 20 + ["EUR", None]),
    }


def random_inputs(rng):
    """Noisy copies of one table, so that many keys agree. Half of them repeat no ref."""
    common = [random_row(rng) for _ in range(rng.randint(4, 16))]
    inputs = {}
    for i in range(INPUTS_IN_A_RUN):
        rows = [row if rng.random() < 0.8 else random_row(rng) for row in common]
        rows = rng.sample(rows, rng.randint(len(rows) - 4, len(rows)))
        inputs[f"in{i}"] = list({row["ref"]: row for row in rows}.values()) if i % 2 else rows
    are_distinct = len({as_csv(FIELDS, rows) for rows in inputs.values()}) == len(inputs)
    return inputs if are_distinct else random_inputs(rng)


class Case:
    def __init__(self, rng, inputs):
        self.inputs = inputs
        self.sides = rng.sample(sorted(inputs), 2)
        self.key = rng.choice([["ref"], ["site", "ref"], ["ref", "site"]])
        self.compare = rng.sample(["amount", "units", "currency"], rng.randint(1, 3))
        self.tolerance = rng.choice([Decimal(0), Decimal("0.01"), Decimal("0.10")])
        self.repeats = rng.choice(["sum"] * 7 + ["refuse"])
        self.rows = rng.choice(["mismatches"] * 3 + ["all"])
        self.columns = {name: FIELDS[name] for name in self.key} | {"status": {}}
        for name in self.compare:
            self.columns |= {f"{side}_{name}": FIELDS[name] for side in self.sides}
            if name != "currency":
                self.columns[self.difference(name)] = FIELDS[name]

    def difference(self, name):
        return f"{name}_difference" if len(self.compare) > 1 else "difference"

    def declaration(self, name):
        compare = [
            {"field": field, "tolerance": str(self.tolerance)} if field == "amount" else field
            for field in self.compare
        ]
        rule = dict(zip(["left", "right"], self.sides), key=self.key, compare=compare)
        rule |= {"repeatedKeys": self.repeats, "rows": self.rows}
        fields = [{"name": column, **words} for column, words in self.columns.items()]
        return {"fields": fields, "rules": [{"name": name, "reconcile": rule}]}

    def merged(self, side):
        groups = {}
        for row in self.inputs[side]:
            groups.setdefault(tuple(row[name] for name in self.key), []).append(row)
        merged = {key: {} for key in groups}
        for (key, rows), name in itertools.product(groups.items(), self.compare):
            values = [row[name] for row in rows if row[name] is not None]
            if len(rows) > 1 and self.repeats == "refuse":
                raise LookupError
            if name == "currency" and len(set(values)) > 1:
                raise LookupError
            if values:
                merged[key][name] = values[0] if name == "currency" else sum(values)
        return merged

    def agree(self, name, left, right):
        if name == "amount" and None not in (left, right):
            return abs(left - right) <= self.tolerance
        return left == right

    def status(self, left, right):
        if left is None or right is None:
            return "missing_in_" + self.sides[right is None]
        if all(self.agree(name, left.get(name), right.get(name)) for name in self.compare):
            return "matches"
        return f"{self.compare[0]}_differs" if len(self.compare) == 1 else "differs"

    def answer(self):
        """A row for every key. Raises LookupError where the inputs allow no answer."""
        lefts, rights = map(self.merged, self.sides)
        for key in sorted(lefts.keys() | rights.keys()):
            row = dict(zip(self.key, key), status=self.status(lefts.get(key), rights.get(key)))
            for name in self.compare:
                values = [side.get(key, {}).get(name) for side in (lefts, rights)]
                row |= {f"{side}_{name}": value for side, value in zip(self.sides, values)}
                if name != "currency":
                    row[self.difference(name)] = (values[0] or 0) - (values[1] or 0)
            yield row

    def damaged(self, rng, rows, every_row):
        """The damage may happen to change nothing, which the caller finds out."""
        rows = [dict(row) for row in rows]
        kind = rng.choice(["drop", "add", "swap", "alter"]) if rows else "add"
        column = rng.choice(list(self.columns))
        if kind == "drop":
            rows.pop()
        elif kind == "add":
            rows += rng.sample(every_row, min(1, len(every_row)))
        elif kind == "swap":
            rows[0][column], rows[-1][column] = rows[-1][column], rows[0][column]
        else:
            step = {"number": Decimal("0.01"), "integer": 1}.get(self.columns[column].get("type"))
            nudged = (rows[0][column] or 0) + step if step else rng.choice(KEY_PARTS)
            rows[0][column] = rng.choice([nudged, nudged, None, 0 if step else "matches"])
        return rows

    def attempt(self, rng):
        """An output, and whether it is right."""
        try:
            every_row = list(self.answer())
        except LookupError:
            return [], False
        right = [row for row in every_row if self.rows == "all" or row["status"] != "matches"]
        rows = rng.sample(right, len(right))
        if rng.random() < 0.5:
            rows = self.damaged(rng, rows, every_row)
        return rows, len(rows) == len(right) and all(row in rows for row in right)


@pytest.mark.parametrize("seed", range(RUNS))
def test_reconcile_agrees_with_the_oracle(judge, seed):
    rng = random.Random(seed)
    inputs = random_inputs(rng)
    fields = [{"name": name, **words} for name, words in FIELDS.items()]
    policy = {"name": "random", "outputs": {}, "sensitiveData": {"detectors": []}}
    policy["inputs"] = {name: {"fields": fields, "keepRows": True} for name in inputs}
    outputs, wrong = {}, set()
    for i in range(CASES_IN_A_RUN):
        case, name = Case(rng, inputs), f"case{i}.csv"
        rows, is_right = case.attempt(rng)
        policy["outputs"][name] = case.declaration(name)
        outputs[name] = as_csv(list(case.columns), rows)
        if not is_right:
            wrong.add(name)

    result = judge(policy, {name: as_csv(FIELDS, rows) for name, rows in inputs.items()}, outputs)

    assert {finding["rule"] for finding in result.findings} == wrong
    assert 10 < len(wrong) < CASES_IN_A_RUN - 10
