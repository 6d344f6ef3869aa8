"""Tasks on someone else's uploads."""

from support.service import Caller, Task, expect


def grant(service, inputs, **terms):
    for input in inputs.values():
        expect(service.owner.patch(f"/v1/inputs/{input}", json=terms), 200)


def lent(service, user, exports):
    """Someone else's uploads, which `user` may use."""
    inputs = {name: service.requester.upload(content) for name, content in exports.items()}
    grant(service, inputs, users=[user.name])
    return inputs


def try_order(user, inputs, profile="reconciliation@1", recipient=None):
    order = {"profile": profile, "inputs": inputs, "recipients": [(recipient or user).name]}
    return user.post("/v1/tasks", json=order)


def ordered(user, inputs, profile, recipient=None):
    reply = expect(try_order(user, inputs, profile, recipient), 201)
    return Task(reply["id"], inputs, user, Caller(user.service, reply["agent_token"]))
