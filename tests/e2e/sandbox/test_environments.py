"""Approved environments: building, importing, pinning, and what a job gets of them."""

import functools
import hashlib
import http.server
import os
import subprocess
import threading
import zipfile

import pytest

from support.cli import FAULT, TOOLS
from support.sandbox import observe
from support.service import RECONCILE, expect

PANDAS = """
import pandas as pd

def side(name):
    table = pd.read_csv(f"/inputs/{name}.csv", dtype={"invoice_id": str})
    return table.groupby("invoice_id")["amount"].sum().rename(f"{name}_amount")

both = pd.concat([side("ledger"), side("bank")], axis=1)
both["difference"] = (both.ledger_amount.fillna(0) - both.bank_amount.fillna(0)).round(2)
both.insert(0, "status", "amount_differs")
both.loc[both.bank_amount.isna(), "status"] = "missing_in_bank"
both.loc[both.ledger_amount.isna(), "status"] = "missing_in_ledger"
both[(both.status != "amount_differs") | (both.difference != 0)].to_csv("/outputs/mismatches.csv")
"""


def make_wheel(folder, name, requires=None):
    """Writes a wheel of one module, and gives the requirement that pins it."""
    info, path = f"{name}-1.0.dist-info", folder / f"{name}-1.0-py3-none-any.whl"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{name}.py", f"NAME = '{name}'\n")
        wheel.writestr(
            f"{info}/METADATA", metadata + f"Requires-Dist: {requires}\n" * bool(requires)
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{info}/RECORD", "")
    return f"{name}==1.0 \\\n    --hash=sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}\n"


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    return tmp_path_factory.mktemp("wheels")


@pytest.fixture(scope="module")
def pins(wheels):
    return {"tally": make_wheel(wheels, "tally", "abacus"), "abacus": make_wheel(wheels, "abacus")}


@pytest.fixture(scope="module")
def build(host, wheels, tmp_path_factory):
    def run(name, requirements, source=("--wheels", wheels), encoding="utf-8"):
        path = tmp_path_factory.mktemp("requirements") / "requirements.txt"
        path.write_text(requirements, encoding)
        arguments = ["--json", "--requirements", path, *source, name]
        return host.console("env", "build", *arguments, check=False)

    return run


@pytest.fixture(scope="module")
def tally(build, pins):
    result = build("tally-1", f"# made by a tool\n{pins['tally']}{pins['abacus']}    # via tally\n")
    assert result.code == 0, result.stderr
    return result.json


def profile_with(host, environment, runtime="bubblewrap"):
    return host.publish_profile(executor={"runtime": runtime, "environment": environment})


def test_built_environment_is_listed_and_is_what_a_job_sees(host, tally):
    assert [package["name"] for package in tally["packages"]] == ["abacus", "tally"]
    listed = host.console("env", "list", "--json").json["environments"]
    assert (tally["digest"], "build") in [(each["digest"], each["origin"]) for each in listed]
    job = host.task(profile_with(host, "tally-1")).run("import tally, abacus\n" + RECONCILE)
    assert (job["state"], job["producer"]["environment"]) == ("released", tally["digest"])


def test_missing_import_is_a_fixed_code_that_names_no_module(host):
    task = host.task()
    job = task.run("import tally")
    assert job["code"] == "missing_import" and "lazaret env build" in job["reason"]
    seen = task.agent.get(f"/v1/jobs/{job['id']}?wait=60")
    assert expect(seen, 200)["code"] == "missing_import" and "tally" not in seen.text


def test_changed_environment_is_refused_until_the_same_build_restores_it(host, tally, build, pins):
    profile = profile_with(host, "tally-1")
    assert host.task(profile).run()["state"] == "released"
    (module,) = (host.state / "environments" / "tally-1").rglob("tally.py")
    before = module.stat()
    module.write_text(module.read_text().upper())
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    job = host.task(profile).run()
    assert job["code"] == "environment_unavailable" and "has changed" in job["reason"]
    assert "cannot change" in build("tally-1", pins["abacus"]).stderr
    saved_on_windows = (pins["abacus"] + pins["tally"]).replace("\n", "\r\n")
    assert build("tally-1", saved_on_windows, encoding="utf-16").json["digest"] == tally["digest"]
    assert host.task(profile).run()["state"] == "released"


def test_profile_whose_environment_has_left_the_catalog_runs_nothing(host, build, pins):
    build("lost", pins["abacus"])
    profile = profile_with(host, "lost")
    host.sql("DELETE FROM environments WHERE name = 'lost'")
    job = host.task(profile).run()
    assert job["code"] == "environment_unavailable" and "lazaret env list" in job["reason"]


@pytest.mark.parametrize(
    "requirements, cause",
    [
        ("abacus==1.0", "has no --hash"),
        ("abacus>=1.0 --hash=sha256:00", "must be NAME==VERSION"),
        ("--no-binary :all:\n{abacus}", "with no option but --hash"),
        ("abacus==1.0 --hash=sha256:" + "0" * 64, "DO NOT MATCH THE HASHES"),
        ("{tally}", "These do not: abacus"),
    ],
    ids=["no hash", "not pinned", "source", "wrong hash", "dependency left out"],
)
def test_build_refuses_what_is_not_pinned(host, build, pins, requirements, cause):
    result = build("refused", requirements.format(**pins))
    assert result.code == FAULT and cause in result.stderr
    assert [path for path in (host.state / "environments").iterdir() if path.name[0] in ".r"] == []


def test_build_fetches_from_an_index(build, pins, wheels, tmp_path):
    (tmp_path / "abacus").symlink_to(wheels)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as index:
        threading.Thread(target=index.serve_forever, daemon=True).start()
        result = build(
            "fetched", pins["abacus"], ("--index-url", f"http://127.0.0.1:{index.server_port}/")
        )
        index.shutdown()
    assert result.json["packages"] == [{"name": "abacus", "version": "1.0"}]


def test_virtual_environment_is_imported_as_a_copy(host, tmp_path):
    assert "has no bin/python3" in host.console("env", "import", "v", tmp_path, check=False).stderr
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", tmp_path], check=True)
    module = next(tmp_path.glob("lib/*/site-packages")) / "rates.py"
    module.write_text("VAT = 20\n")
    host.console("env", "import", "virtual", tmp_path)
    module.unlink()
    assert observe(host, profile_with(host, "virtual"), "import rates; print(rates.VAT)") == 20


@pytest.mark.peers
def test_pandas_job_is_released_from_an_imported_conda_environment(host):
    imported = host.console("env", "import", "--json", "pandas", TOOLS / "pandas").json
    assert {"numpy", "pandas"} <= {package["name"] for package in imported["packages"]}
    profile = profile_with(host, "pandas")
    job = host.task(profile).run(PANDAS)
    assert job["state"] == "released", job
    report = host.reviewer.get(host.reviewer.files(job)["report.csv"]["url"]).text
    assert "A2,amount_differs,20.10,20.00,0.10" in report
    code = "print(json.dumps([sys.prefix, os.path.exists('/usr/bin')]))"
    assert observe(host, profile, code) == ["/env", False]


def editable(site):
    (site / "tool-1.0.dist-info").mkdir()
    (site / "tool-1.0.dist-info/direct_url.json").write_text('{"dir_info": {"editable": true}}')


def borrowing(site):
    settings = site.parents[2] / "pyvenv.cfg"
    settings.write_text(settings.read_text().replace("packages = false", "packages = true"))


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (editable, "tool-1.0 is an editable install"),
        (borrowing, "--system-site-packages"),
        (lambda site: (site / "more.pth").write_text(f"{TOOLS}\n"), "more.pth points outside"),
        (lambda site: (site / "tool.py").symlink_to(__file__), "tool.py is a link"),
        (lambda site: site.parent.rename(site.parent.with_name("python3.99")), "python3.99"),
    ],
    ids=["editable", "system", "path", "link", "version"],
)
def test_import_refuses_packages_that_a_job_would_not_see(host, tmp_path, spoil, cause):
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", tmp_path], check=True)
    site = next(tmp_path.glob("lib/*/site-packages"))
    (site / "rates.py").write_text("VAT = 20\n")
    spoil(site)
    result = host.console("env", "import", "unseen", tmp_path, check=False)
    assert result.code == FAULT and cause in result.stderr
