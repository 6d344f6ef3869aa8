"""A service that pulls from the tests' own sandboxes."""

import json
from dataclasses import dataclass
from functools import cached_property

from support.cli import RECONCILIATION
from support.service import expect
from support.stores import Node

SECRET = "hunter2-of-the-command"


@dataclass
class World:
    """A service with backends that work, and more that are set up to go wrong."""

    service: Node
    boxes: dict
    relays: dict
    backends: dict
    secret: str = SECRET

    @classmethod
    def start(cls, folder, servers, boxes, relays, backends, **options):
        limits = {"snapshotFiles": 1010, "snapshotBytes": "32MiB"}
        backends = json.loads(json.dumps(backends))  # YAML would write shared parts as aliases
        service = Node(folder, servers, config={"backends": backends, "limits": limits}, **options)
        return cls(service.start(), boxes, relays, backends)

    def __post_init__(self):
        self.review = self.profile(policy="general-review")
        self.reconciliation = self.profile()

    def __getattr__(self, name):
        return self.boxes[name]

    def profile(self, **keys):
        return self.service.publish_profile(backends=[*self.backends, "upload"], **keys)

    @cached_property
    def watched(self):
        """A profile for reconciliations whose policy has requireObserved."""
        text = RECONCILIATION.read_text().replace("name: invoice-reconciliation", "name: watched")
        self.service.publish_policy(text + "requireObserved: true\n")
        return self.profile(policy="watched")

    def assert_released_as_bundled(self, task, job):
        """The bundled executor, running the Python example, gives the same snapshot and report."""
        bundled = task.run()
        assert (job["state"], bundled["state"]) == ("released", "released"), job
        assert job["verdict"]["snapshot"] == bundled["verdict"]["snapshot"]
        ours, theirs = (self.service.reviewer.files(each)["report.csv"] for each in (job, bundled))
        assert ours["digest"] == theirs["digest"]

    def task(self):
        """One with no inputs, whose jobs are held if they pass."""
        return self.service.task(self.review, {})

    def assert_rejected(self, task, job, code, text):
        """The requester learns why. The agent gets only the code, and nobody a release."""
        messages = [finding.get("message", "") for finding in job["findings"]]
        assert (job["state"], job["code"]) == ("rejected", code), job
        assert text in " ".join([job["reason"], *messages]), job
        assert text not in task.agent.get(f"/v1/jobs/{job['id']}").text
        assert expect(task.requester.get(f"/v1/jobs/{job['id']}"), 200)["release"] is None
