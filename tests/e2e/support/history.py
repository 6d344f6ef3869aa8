"""A store that has been in use for two weeks, for pages that must cope with many rows.

Every test of a run shares it. Add to it freely, with users and uploads of your own where you count
things, and take nothing away."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from support.approvals import state_after
from support.plans import sql
from support.service import Caller, Task, expect

DAYS, REPORTS_A_DAY, FAILURES_A_DAY = 14, 2, 13
DAY_MS = 86_400_000
POLICY = "daily-spending"
REPORT = sql("SELECT team, sum(amount) AS total FROM spending GROUP BY 1 ORDER BY 1")
FAILURE = sql("SELECT team, abs(-9223372036854775807 - 1) AS total FROM spending")
REFUSAL = "Too fine-grained.\r\nGroup the small teams."


def export(day):
    """From one day to the next, a team goes, a team comes, and one total changes."""
    rows = [f"team {chr(65 + n)},{100 * n + 0.5:.2f}" for n in range(day, day + 5)]
    return "\n".join(["team,amount", *rows, f"head office,{24_992.36 + day:.2f}", ""])


def order(requester, profile, upload, recipient, **brief):
    keys = {"profile": profile, "inputs": {"spending": upload}, "recipients": [recipient.name]}
    task = expect(requester.post("/v1/tasks", json=keys | brief), 201)
    return Task(
        task["id"], keys["inputs"], requester, Caller(requester.service, task["agent_token"])
    )


def submit(task, plan):
    return expect(task.submit(plan=plan), 202)["id"]


@dataclass
class Day:
    """One upload, `Spending-NN.csv`, with one task. Jobs are ids."""

    upload: str
    task: Task
    failed: list
    released: list


class History:
    """`days` run from the oldest to today. All is ordered by service.requester and sent to
    service.reviewer. `jobs` and `tasks` hold one example of each status, from today."""

    def __init__(self, service):
        self.service, self.jobs, self.tasks = service, {}, {}
        release = {"approvals": 0, "formats": ["html", "csv"], "linkLifetime": "7d"}
        self.profile = self.publish(POLICY, release)
        self.held_profile = self.publish("held-spending", release | {"approvals": 1})
        self.requester, self.reviewer = service.requester, service.reviewer
        with ThreadPoolExecutor(3) as pool:
            self.days = list(pool.map(self.work_a_day, range(DAYS)))
        for number, day in enumerate(self.days):
            self.move_back(day, (DAYS - 1 - number) * DAY_MS)
        self.add_examples()

    def publish(self, name, release):
        self.service.publish_policy(
            f"{{name: {name}, plans: true, inputs: any, release: {release}}}"
        )
        return self.service.publish_profile(policy=name, attempts=20, clock="10ms")

    def work_a_day(self, number):
        upload = self.requester.upload(export(number), f"Spending-{number + 1:02}.csv")
        task = order(self.requester, self.profile, upload, self.reviewer, title="Spending by team")
        failed = [task.wait(submit(task, FAILURE)) for _ in range(FAILURES_A_DAY)]
        released = [task.wait(submit(task, REPORT)) for _ in range(REPORTS_A_DAY)]
        assert {job["state"] for job in failed} == {"rejected"}, failed
        assert {job["state"] for job in released} == {"released"}, released
        return Day(upload, task, *([job["id"] for job in jobs] for jobs in (failed, released)))

    def move_back(self, day, ms):
        """In what pages read. The signed log keeps the true times, so receipts still verify."""
        jobs = "(SELECT id FROM jobs WHERE task = $2)"
        releases = f"(SELECT id FROM releases WHERE job IN {jobs})"
        uploads = "(SELECT input FROM task_inputs WHERE task = $2)"
        mentions = f"(SELECT log, position FROM audit_mentions WHERE name IN {uploads})"
        for table, columns, where in [
            ("inputs", ["created_at"], f"id IN {uploads}"),
            ("tasks", ["created_at", "expires_at"], "id = $2"),
            ("jobs", ["created_at"], "task = $2"),
            ("job_events", ["at"], f"job IN {jobs}"),
            ("releases", ["created_at"], f"job IN {jobs}"),
            ("links", ["created_at", "expires_at"], f"release_id IN {releases}"),
            ("audit_details", ["at"], f"job IN {jobs} OR (log, position) IN {mentions}"),
        ]:
            changes = ", ".join(f"{column} = {column} - $1" for column in columns)
            self.service.sql(f"UPDATE {table} SET {changes} WHERE {where}", ms, day.task.id)

    def new_task(self, title, profile=None, **brief):
        """With an upload of its own, `TITLE.csv`."""
        upload = self.requester.upload(f"{export(0)}{title},1.00\n", f"{title}.csv")
        profile = profile or self.profile
        return order(self.requester, profile, upload, self.reviewer, title=title, **brief)

    def add_examples(self):
        for status in ("released", "revoked", "recalled", "held", "refused", "cancelled"):
            is_held = status in ("held", "refused", "cancelled")
            task = self.new_task(f"Example {status}", self.held_profile if is_held else None)
            self.tasks[status], self.jobs[status] = task, task.wait(submit(task, REPORT))
        why, jobs = {"reason": "The wrong quarter"}, self.jobs
        revoke = f"/v1/releases/{jobs['revoked']['release']}/revoke"
        expect(self.requester.post(revoke, json=why), 200)
        recall = {"input": self.tasks["recalled"].inputs["spending"], **why}
        expect(self.service.owner.post("/v1/recalls", json=recall), 201)
        state_after(self.service.approver1, jobs["refused"], "reject", reason=REFUSAL)
        assert self.requester.post(f"/v1/jobs/{jobs['cancelled']['id']}/cancel").ok
