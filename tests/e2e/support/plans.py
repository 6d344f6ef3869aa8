"""Plans, and the tasks that take them."""

import yaml

from support.audit import profile_for
from support.cli import ROOT
from support.reports import csv_rows
from support.service import expect

EXAMPLES = ROOT / "examples"
LEDGER = (EXAMPLES / "analysis" / "ledger.csv").read_text()
BY_MONTH = (EXAMPLES / "analysis" / "by-month.yaml").read_text()
PAYROLL = (EXAMPLES / "payroll" / "payroll.csv").read_text()
PAYROLL_POLICY = yaml.safe_load((EXAMPLES / "payroll" / "policy.yaml").read_text())


def sql(query, **keys):
    """A plan with the one table `answer`."""
    return {"tables": {"answer": {"sql": query}}, **keys}


def open_profile(service, policy=None, **keys):
    """A profile of the test's own, whose clock makes no test wait."""
    policy = {key: value for key, value in (policy or {"inputs": "any"}).items() if key != "name"}
    return profile_for(service, {"plans": True, **policy}, **{"clock": "10ms", **keys})


def ask(task, plan, **order):
    """The settled job, as the requester sees it."""
    return task.wait(expect(task.submit(plan=plan, **order), 202)["id"])


def try_rehearsal(task, plan, **order):
    return task.agent.post(f"/v1/tasks/{task.id}/rehearsals", json={"plan": plan, **order})


def download(recipient, job):
    """{name: bytes} of the whole release."""
    return {name: recipient.get(file["url"]).content for name, file in recipient.files(job).items()}


def table(files, name=None):
    """The rows of a released table, below its header."""
    return csv_rows(files[f"report-{name}.csv" if name else "report.csv"])[1:]
