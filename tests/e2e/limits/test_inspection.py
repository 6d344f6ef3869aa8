"""The limits of an inspection, at their values and one past. The defaults are used where a file of
that size is quick to make."""

import json
import shutil

import pytest

from support.cli import BUILD, FAIL, FAULT, GENERAL_REVIEW, PASS, UNFINISHED, check, write_files
from support.sandboxes import tar_of, zip_of
from support.service import copy_programs

MIB = 1 << 20
TABLE = {"outputs": {"a.csv": {"fields": [{"name": "id"}]}}}
STAGED = {"inputs": {"export": {"fields": [{"name": "id"}]}}, **TABLE}
ONE_ROW = {"a.csv": "id\nA\n"}


def assert_edge(under, over, words, code=FAIL):
    assert under.code == PASS, under.stdout[:2000] + under.stderr
    assert over.code == code and words in over.stdout + over.stderr, over.stdout[:2000]


def tarred(files):
    return tar_of(files, "w:gz")


def lines(size):
    return (b"a line\n" * size)[:size]


def test_input_bytes(judge):
    def run(size):
        return judge(ONE_ROW, STAGED, {"export": b"id\n" + lines(size - 3)}, inputBytes="1MiB")

    assert_edge(run(MIB), run(MIB + 1), "inputBytes", FAULT)


def test_snapshot_bytes(judge):
    def run(size):
        return judge({"a.txt": lines(size - 7), "b.txt": lines(7)}, snapshotBytes="1MiB")

    assert_edge(run(MIB), run(MIB + 1), "snapshotBytes")


def test_snapshot_files(judge):
    def run(count):
        return judge({f"{i}.txt": "" for i in range(count)})

    assert_edge(run(1000), run(1001), "snapshotFiles")


def test_snapshot_depth(judge):
    assert_edge(*(judge({"d/" * n + "a.txt": "a"}) for n in (16, 17)), "snapshotDepth")


def test_archive_depth(judge):
    def nested(depth):
        return {"a.zip": zip_of(nested(depth - 1))} if depth else {"a.txt": "a"}

    assert_edge(judge(nested(3)), judge(nested(4)), "archiveDepth")


@pytest.mark.parametrize("name, make", [("a.zip", zip_of), ("a.tgz", tarred)])
def test_archive_bytes(judge, name, make):
    def run(size):
        files = {name: make({"a.txt": lines(size - 7)}), "b.zip": zip_of({"b.txt": lines(7)})}
        return judge(files, archiveBytes="1MiB")

    assert_edge(run(MIB), run(MIB + 1), "archiveBytes")


@pytest.mark.parametrize("name, make", [("a.zip", zip_of), ("a.tgz", tarred)])
def test_archive_members(judge, name, make):
    def run(count):
        return judge({name: make({f"{i}.txt": b"" for i in range(count)})}, archiveMembers=500)

    assert_edge(run(500), run(501), "archiveMembers")


READERS = {
    "table": lambda judge, text: judge({"a.csv": text}, TABLE),
    "export": lambda judge, text: judge(ONE_ROW, STAGED, {"export": text}),
    "any file": lambda judge, text: judge({"a.csv": text}),
}


@pytest.mark.parametrize("reader", READERS)
def test_cell_bytes(judge, reader):
    results = (READERS[reader](judge, f'id\n"{"a" * size}"\n') for size in (MIB, MIB + 1))
    assert_edge(*results, "cellBytes", FAULT if reader == "export" else FAIL)


@pytest.mark.parametrize("reader", ["export", "any file"])
def test_table_columns(judge, reader):
    def run(count):
        header = ["id", *(f"c{i}" for i in range(1, count))]
        return READERS[reader](judge, f"{','.join(header)}\n{','.join('a' * count)}\n")

    assert_edge(run(4096), run(4097), "tableColumns", FAULT if reader == "export" else FAIL)


@pytest.mark.parametrize(
    "name, opening, closing, output",
    [
        ("a.json", "[", "]", {"original": True}),
        ("a.json", "[", "]", {"jsonSchema": {"items": {"$ref": "#"}}}),
        ("a.xml", "<a>", "</a>", {"original": True}),
    ],
)
def test_nesting(judge, name, opening, closing, output):
    def run(depth):
        return judge({name: opening * depth + closing * depth}, {"outputs": {name: output}})

    assert_edge(run(128), run(129), "nesting")


def query(judge, sql, **limits):
    output = {**TABLE["outputs"]["a.csv"], "rules": [{"name": "slow", "sql": sql}]}
    return judge(ONE_ROW, {"outputs": {"a.csv": output}}, **limits)


def count_to(last):
    counter = f"SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {last}"
    return f"WITH RECURSIVE n(i) AS ({counter}) SELECT i FROM n WHERE i < 0"


def test_sql_time(judge):
    results = (query(judge, count_to(last), sqlTime="1s") for last in (1000, 10**15))
    assert_edge(*results, "sqlTime")


def test_sql_steps(judge):
    results = (query(judge, count_to(last), sqlSteps="100000") for last in (1000, 100000))
    assert_edge(*results, "sqlSteps")


def test_computed_rows(judge):
    def run(last):
        table = {"sql": count_to(last).removesuffix("WHERE i < 0")}
        return judge({}, {"tables": {"numbers": table}}, computedRows="100")

    assert_edge(run(100), run(101), "computedRows")


def test_worker_time(judge):
    under = query(judge, count_to(1000), workerTime="10s")
    assert_edge(under, query(judge, count_to(10**15), workerTime="1s"), "workerTime")


def test_worker_memory(judge):
    """SQL gets half of it, and this query holds its value twice."""

    def run(size):
        sql = f"SELECT 1 WHERE length(zeroblob({size}) || 'x') < 0"
        return query(judge, sql, workerMemory="128MiB")

    assert_edge(run(28 * MIB), run(33 * MIB), "workerMemory")


@pytest.mark.parametrize("action", ["silence", "exhaust", "abort"])
def test_worker_that_ends_for_want_of_memory_is_said_to_be_past_the_limit(tmp_path, action):
    program, scanner = copy_programs(tmp_path), tmp_path / "libexec/lazaret/lazaret-scan"
    shutil.copy(BUILD / "tests/probe-worker", scanner)
    scanner.with_suffix(".json").write_text(json.dumps({"action": action, "exit": 71}))
    result = check(GENERAL_REVIEW, write_files(tmp_path / "out", ONE_ROW), program=program)
    assert result.code == UNFINISHED and ("workerMemory" in result.stdout) == (action != "abort")


def test_worker_file_bytes(judge):
    """The largest file is the pack of members: a header, the member's path and its bytes."""

    def run(size):
        member = "1".ljust(size - 16 - len("a.zip/a.json"))
        return judge({"a.zip": zip_of({"a.json": member})}, workerFileBytes="1MiB")

    assert_edge(run(MIB), run(MIB + 1), "workerFileBytes", UNFINISHED)


def test_length_of_a_name(judge):
    """In bytes, and from an archive, since no folder can hold the longer one."""
    results = (judge({"é" * 125 + "a" * n + ".txt": "a"}, as_tar=True) for n in (1, 2))
    assert_edge(*results, "255")


def test_length_of_a_path(judge):
    def run(size):
        folders = ("d" * 249 + "/") * 4
        return judge({folders + "a.txt".rjust(size - len(folders), "a"): "a"})

    assert_edge(run(1024), run(1025), "1024")


def test_size_of_a_policy(judge):
    def run(size):
        return judge(ONE_ROW, json.dumps({"name": "limits", **TABLE}).ljust(size, "\n"))

    assert_edge(run(MIB), run(MIB + 1), str(MIB), FAULT)


def test_size_of_a_policy_with_the_schemas_that_it_names(judge):
    def run(size):
        names = [f"{n}.json" for n in range(4)]
        policy = {"outputs": {name: {"jsonSchema": "schema.json"} for name in names}}
        schema = json.dumps({"description": "a" * (size // 4)})
        return judge(dict.fromkeys(names, "1"), policy, beside={"schema.json": schema})

    assert_edge(run(2 * MIB - 1024), run(2 * MIB), "2MiB", FAULT)


def test_nesting_of_a_policy(judge):
    def run(depth):
        example = json.loads("[" * (depth - 5) + "]" * (depth - 5))
        output = {"fields": [{"name": "id", "example": example}]}
        return judge(ONE_ROW, json.dumps({"name": "limits", "outputs": {"a.csv": output}}))

    assert_edge(run(128), run(129), "128", FAULT)


def test_nesting_of_a_policy_counts_the_schema_that_it_names(judge):
    def run(depth):
        schema = '{"examples": %s}' % ("[" * (depth - 4) + "]" * (depth - 4))
        policy = {"outputs": {"a.json": {"jsonSchema": "schema.json"}}}
        return judge({"a.json": "1"}, policy, beside={"schema.json": schema})

    assert_edge(run(128), run(129), "128", FAULT)


def test_inputs_of_a_policy(judge):
    def run(count):
        names = [f"export{i}" for i in range(count)]
        policy = {"inputs": {name: {"fields": [{"name": "id"}]} for name in names}, **TABLE}
        return judge(ONE_ROW, policy, dict.fromkeys(names, "id\nA\n"))

    assert_edge(run(16), run(17), "16", FAULT)


def test_rules_of_a_policy(judge):
    def run(count):
        rules = [{"name": f"rule {i}", "sql": "SELECT 1 WHERE 0"} for i in range(count)]
        return judge(ONE_ROW, {"outputs": {"a.csv": {"fields": [{"name": "id"}], "rules": rules}}})

    assert_edge(run(200), run(201), "200", FAULT)


def test_lines_above_an_exports_header(judge):
    results = (judge(ONE_ROW, STAGED, {"export": "title\n" * n + "id\nA\n"}) for n in (999, 1000))
    assert_edge(*results, "heading", FAULT)


ANY_JSON = {"outputs": {"a.json": {"jsonSchema": {"description": "anything"}}}}


def test_length_of_a_number_in_json(judge):
    assert_edge(*(judge({"a.json": "0." + "7" * (n - 2)}, ANY_JSON) for n in (400, 401)), "400")


def test_length_of_a_path_in_json(judge):
    results = (judge({"a.json": json.dumps({"k" * (n - 1): 1})}, ANY_JSON) for n in (1024, 1025))
    assert_edge(*results, "1024")


def test_length_of_a_comment_in_xml(judge):
    results = (
        judge({"a.xml": f"<a><!--{'c ' * (n // 2)}--></a>"}) for n in (9_700_000, 10_300_000)
    )
    assert_edge(*results, "XML")


@pytest.mark.parametrize("count", [200, 201])
def test_findings_past_the_list_are_still_counted(judge, count):
    findings = judge({f"{i}.json": "{" for i in range(count)}).findings
    assert (len(findings), sum(finding["count"] for finding in findings)) == (200, count)
