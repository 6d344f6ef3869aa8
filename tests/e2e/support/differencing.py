"""Totals for one recipient, report after report, and an oracle for what they give away."""

import itertools
import os
import random

import numpy

from support.audit import profile_for
from support.service import expect

COLUMNS = ["department", "category", "month", "supplier", "amount"]


def export(rows, columns=COLUMNS):
    lines = [columns, *([row[COLUMNS.index(name)] for name in columns] for row in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def aggregate_profile(service, minimum, columns=COLUMNS, scale=2):
    fields = [{"name": name} for name in columns[:-1]]
    fields.append({"name": "amount", "type": "number", "scale": scale})
    only = {"groupBy": columns[:-2], "contributor": "supplier", "minimumGroupSize": minimum}
    policy = {"plans": True, "inputs": {"payments": {"fields": fields, "aggregateOnly": only}}}
    return profile_for(service, {**policy, "release": {"formats": ["csv"]}})


def plan(*groupings, **more):
    totals = {"from": "payments", "sum": {"total": "amount"}, **more}
    tables = {
        "_".join(["by", *by]): {"totals": totals | ({"groupBy": by} if by else {})}
        for by in groupings
    }
    return {"title": "Spending", "tables": tables}


def submit(service, profile, text, asked, recipients, **options):
    task = service.task(profile, {"payments": text}, recipients, **options)
    return task, expect(task.submit(plan=asked), 202)["id"]


def order(*arguments, **options):
    task, job = submit(*arguments, **options)
    return task.wait(job)


def shown_groups(rows, present, by, minimum):
    """A vector over all `rows` for each group of those `present` that may be shown."""
    groups = {}
    for at in present:
        groups.setdefault(tuple(rows[at][COLUMNS.index(name)] for name in by), set()).add(at)
    return [
        [at in members for at in range(len(rows))]
        for members in groups.values()
        if len({rows[at][3] for at in members}) >= minimum
    ]


def gives_away(rows, vectors, minimum):
    """Whether some combination of the totals is made of too few suppliers' rows alone: then the
    rank falls when their columns are taken out."""
    if not vectors:
        return False
    matrix, rank = numpy.array(vectors, dtype=float), numpy.linalg.matrix_rank
    owners, whole = numpy.array([row[3] for row in rows]), rank(matrix)
    few = itertools.combinations(sorted(set(owners)), minimum - 1)
    return any(rank(matrix[:, ~numpy.isin(owners, some)]) < whole for some in few)


def run_sequence(service, profile, seed, minimum):
    """Orders random reports over a growing export, until one is held or gives something away.
    Returns (it gave something away, it was held)."""
    dice = random.Random(seed)
    rows = [
        [dice.choice("ABC"), dice.choice("xyz"), dice.choice("12"), f"s{dice.randrange(14)}", cents]
        for cents in dice.sample(range(100, 90000), dice.randrange(50, 140))
    ]
    present = len(rows) - 20
    reviewer, vectors = service.add_user("reviewer", f"r{os.urandom(6).hex()}"), []
    for _ in range(6):
        if dice.random() < 0.25:
            present = min(len(rows), present + dice.choice([3, 8, 20]))
        by = dice.sample(COLUMNS[:3], dice.choice([0, 1, 1, 2, 2, 3]))
        job = order(service, profile, export(rows[:present]), plan(by), [reviewer])
        assert job["state"] in ("released", "held"), job
        vectors += shown_groups(rows, range(present), by, minimum)
        outcome = gives_away(rows, vectors, minimum), job["state"] == "held"
        if any(outcome):
            break
    return outcome
