"""An agent's calls on its task."""

from support.service import eventually, expect

SLEEP = "import time; time.sleep(100)"


def quick_profile(service, **keys):
    """One whose clock does not make a test wait."""
    return service.publish_profile(**{"clock": "10ms", **keys})


def contract(task):
    return expect(task.agent.get(f"/v1/tasks/{task.id}/contract"), 200)


def try_rehearsal(task, code):
    return task.agent.post(f"/v1/tasks/{task.id}/rehearsals", json={"code": code})


def rehearse(task, code):
    return expect(try_rehearsal(task, code), 200)


def agent_view(task, job_id):
    return expect(task.agent.get(f"/v1/jobs/{job_id}?wait=120"), 200)


def start(task, code=SLEEP):
    """The id of a job that is running."""
    job = expect(task.submit(code=code), 202)["id"]
    eventually(lambda: task.requester.get(f"/v1/jobs/{job}").json()["state"] != "admitted")
    return job


def begin_wait(caller, job_id, seconds=120):
    """A connection on which a `?wait=` has been sent."""
    client = caller.service.connect()
    head = f"GET /v1/jobs/{job_id}?wait={seconds} HTTP/1.1\r\nHost: a\r\n"
    client.sendall(f"{head}Authorization: Bearer {caller.token}\r\n\r\n".encode())
    return client


def cancel(task, job_id):
    expect(task.agent.post(f"/v1/jobs/{job_id}/cancel"), 202)
    return task.wait(job_id)
