"""What a task keeps about its earlier jobs, so that later ones need not read them again."""

from support.agent import SLEEP, agent_view, cancel, contract, quick_profile
from support.service import eventually, expect


def submit(task, code):
    return expect(task.submit(code=code), 202)["id"]


def test_sum_stops_at_a_job_under_way_and_starting_it_from_zero_gives_the_same(new_service):
    service = new_service().start()
    task = service.task(quick_profile(service, attempts=9, budgets={"cpuTime": "100s"}))
    agent_view(task, submit(task, "pass"))
    sleeper = submit(task, SLEEP)
    for _ in range(2):
        agent_view(task, submit(task, "pass"))
    assert service.sql("SELECT closed_jobs FROM tasks") == [(1,)]
    assert 700_000 < contract(task)["cpu_ms_left"] < 800_000
    eventually(lambda: service.sql("SELECT 1 FROM disposals WHERE part = 'logs'")[2:])
    assert service.sql("SELECT planned_jobs FROM tasks") == [(1,)]
    cancel(task, sleeper)
    agent_view(task, sleeper)
    agent_view(task, submit(task, "pass"))
    assert service.sql("SELECT closed_jobs FROM tasks") == [(4,)]
    eventually(lambda: service.sql("SELECT planned_jobs FROM tasks") == [(5,)])
    assert len(service.sql("SELECT 1 FROM disposals WHERE part = 'logs'")) == 5
    left = contract(task)
    assert left["attempts_left"] == 4 and left["cpu_ms_left"] < 900_000

    service.stop()
    service.sql("UPDATE tasks SET closed_jobs = 0, closed_cpu_ms = 0, planned_jobs = 0")
    service.start()
    assert contract(task) == left
