"""Orders, previewed: the shortest way to see how the service reads a file."""

import json
import os
from dataclasses import dataclass

import pytest
from support.service import Caller, Task, expect


@dataclass
class Preview:
    status: int
    body: dict

    @property
    def table(self):
        assert self.status == 200, self.body
        return self.body["tables"][0]

    @property
    def rows(self):
        return self.table["first_rows"]

    @property
    def types(self):
        """{name: type}, as the agent is told them, with a number's scale."""
        assert self.status == 200, self.body
        columns = self.body["agent_sees"][0]["columns"]
        return {c["name"]: c["type"] + str(c.get("scale", "")) for c in columns}

    @property
    def notices(self):
        return "\n".join(notice["message"] for notice in self.body["notices"])

    @property
    def choices(self):
        (finding,) = self.body["findings"]
        return [choice["set"] for choice in finding["choices"]]

    def refused(self, status, words):
        assert self.status == status, self.body
        assert words in json.dumps(self.body, ensure_ascii=False)


class Intake:
    def __init__(self, service):
        self.service = service

    def profile(self, ledger, **keys):
        """A profile whose policy has this one input, and takes any question."""
        name = f"intake-{os.urandom(4).hex()}"
        policy = {"name": name, "inputs": {"ledger": ledger}, **(keys or {"plans": True})}
        self.service.publish_policy(json.dumps(policy))
        return self.service.publish_profile(policy=name)

    def upload(self, content, **terms):
        upload = self.service.requester.upload(content)
        if terms:
            expect(self.service.owner.patch(f"/v1/inputs/{upload}", json=terms), 200)
        return upload

    def preview(self, files, profile="analysis@1", caller=None):
        order = {"profile": profile, "inputs": {"ledger": files}}
        reply = (caller or self.service.requester).post("/v1/previews", json=order)
        return Preview(reply.status_code, reply.json())

    def read(self, *contents, profile="analysis@1", **settings):
        files = [{"input": self.upload(content), "settings": settings} for content in contents]
        return self.preview(files, profile)

    def task(self, inputs, profile="reconciliation@1", caller=None):
        caller = caller or self.service.requester
        order = {"profile": profile, "inputs": inputs, "recipients": [self.service.reviewer.name]}
        return self.task_of(expect(caller.post("/v1/tasks", json=order), 201), caller)

    def task_of(self, made, caller=None):
        caller = caller or self.service.requester
        return Task(made["id"], made["inputs"], caller, Caller(self.service, made["agent_token"]))

    def staged(self, task):
        reply = task.requester.get(f"/v1/tasks/{task.id}/inputs/ledger.csv")
        assert reply.status_code == 200, reply.text
        return reply.content.decode()


@pytest.fixture(scope="package")
def intake(service):
    return Intake(service)
