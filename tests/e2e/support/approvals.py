"""Held jobs, and votes on them."""

from support.audit import profile_for
from support.cli import as_bytes
from support.service import expect


def writing(files):
    """Code that writes {name: text or bytes} as its outputs."""
    raw = {name: as_bytes(content) for name, content in files.items()}
    return (
        "import pathlib\n"
        f"for name, content in {raw!r}.items():\n"
        "    path = pathlib.Path('/outputs', name)\n"
        "    path.parent.mkdir(parents=True, exist_ok=True)\n"
        "    path.write_bytes(content)\n"
    )


def release_profile(service, **release):
    """A profile that lets any passive file out under these release rules."""
    outputs = {"**": {"required": True, "original": True}}
    return profile_for(service, {"outputs": outputs, "release": {"approvals": 0, **release}})


def run_job(service, profile, files=None, **options):
    return service.task(profile, {}, **options).run(writing(files or {"note.txt": "Q3 is 42\n"}))


def held_job(service, files=None, profile="review@1", **options):
    job = run_job(service, profile, files, **options)
    assert job["state"] == "held", job
    return job


def show(approver, job):
    return expect(approver.get(f"/v1/approvals/{job['id']}"), 200)


def verdict_digest(service, job):
    return service.sql("SELECT verdict_digest FROM jobs WHERE id = $1", job["id"])[0][0]


def vote(approver, job, decision="approve", **changes):
    ballot = {"decision": decision, "reason": f"{approver.name} has looked"}
    ballot |= {"verdict": verdict_digest(approver.service, job), **changes}
    return approver.post(f"/v1/approvals/{job['id']}/votes", json=ballot)


def state_after(approver, job, decision="approve", **changes):
    return expect(vote(approver, job, decision, **changes), 201)["state"]
