"""The rules of the source tree and of the built programs."""

import graphlib
import json
import re
import runpy
import subprocess
from pathlib import Path

import pytest

from support.cli import BUILD, LAZARET, ROOT, SERVER

SOURCES = [
    path for top in ("gateway", "validators", "renderer") for path in (ROOT / top).rglob("*.[ch]")
]
PROGRAMS = [LAZARET, *sorted((BUILD / "libexec" / "lazaret").iterdir())]

# A folder of gateway/ may include itself and those before it. Programs that run apart from the
# server include only the first.
LAYERS = "common inspection state backends flow compliance server cli".split()

# The same holds for the folders within these. "." stands for the files beside the folders; where
# it is left out, they may include all of them and be included by any.
FOLDERS = {
    "common": "base crypto net cgroup template wire confine spawn policy broker mcp".split(),
    "state": "store audit users catalog node jobs".split(),
    "backends": "sandbox . kubernetes".split(),
    "backends/sandbox": ". broker environments qualify".split(),
    "flow": """tasks . lifecycle inputs releases jobs agent orders authoring owners approvals
        notify""".split(),
    "compliance": "receipts retention history".split(),
    "server": "http api web oidc".split(),
    "cli": "client mcp policy_tools maintenance doctor".split(),
}

# Each third-party library, by the start of its headers' names, and the folders that may use it.
HOMES = {
    "archive": ["validators/lib/archive"],
    "cairo": ["renderer", "validators/lib/canvas"],
    "cjose/": ["gateway/server/oidc"],
    "clamav": ["validators/scan"],
    "cmark": ["validators/content", "renderer"],
    "csv.h": ["validators/table"],
    "curl/": ["gateway/common/net", "gateway/cli/client"],
    "ext2fs/": ["validators/collect"],
    "fontconfig/": ["renderer/pdf", "validators/lib/canvas"],
    "glib.h": ["validators/lib/canvas", "renderer"],
    "gumbo": ["validators/content"],
    "jansson": ["gateway/common/base"],
    "jpeglib": ["validators/content"],
    "libpq": ["gateway/state/store"],
    "librsvg/": ["validators/svg"],
    "libxml/": ["validators/lib/xml"],
    "magic.h": ["validators/content"],
    "microhttpd": ["gateway/server/http"],
    "openssl/": ["gateway/common/crypto"],
    "pango/": ["renderer/pdf"],
    "pcre2": ["validators/lib/regex"],
    "png.h": ["validators/content"],
    "poppler": ["validators/pdftext"],
    "qpdf/": ["validators/content"],
    "seccomp": ["gateway/common/confine"],
    # The gateway's database, and the owner's SQL in a worker: one on each side of the wall.
    "sqlite3": ["gateway/state/store", "validators/rules"],
    "utf8proc": [
        "gateway/server/web",
        "gateway/compliance/history",
        "validators/table",
        "validators/sensitive",
    ],
    "xlsxwriter": ["renderer/xlsx"],
    "xxhash": ["validators/lib/keys"],
    "yaml.h": ["gateway/common/policy"],
    "zlib": ["validators/lib/archive", "gateway/state/store"],
}

# The files that may call each other in a circle, because what they read holds more of its own kind.
RECURSIVE = [
    # An archive, an Office file or a PDF holds files of any format.
    (
        "validators/content",
        """format identify sniff formats/archive office/markup office/odf office/odf_markup
        office/ooxml office/package office/relationships pdf/pdf""",
    ),
    # A page or a drawing holds pages and styles, and drawings in data: URLs.
    ("validators/content", "image web/css web/data_image web/element web/html web/url web/xml"),
    # A schema holds schemas.
    ("validators/schema", "applicators assertions keyword"),
]

PARSERS = """archive cairo clamav cmark csv ext2fs gumbo jpeg magic pango pcre2 png poppler qpdf
    rsvg xlsxwriter xml2""".split()


def includes(path, opening):
    return re.findall(rf"^#include {opening}([^\">]+)", path.read_text(), re.MULTILINE)


def readelf(option, program):
    return subprocess.run(["readelf", "-W", option, program], capture_output=True, text=True).stdout


def needed(program):
    return re.findall(r"NEEDED.*\[lib(.+?)\.so", readelf("-d", program))


def test_includes_run_one_way():
    for path in SOURCES:
        top, folder, below = (*path.relative_to(ROOT).parts, None)[:3]
        if top != "gateway":
            allowed = ["common", "validators", "renderer"]
        elif folder == "helpers":
            allowed = ["common", f"helpers/{below}"]
        else:
            allowed = LAYERS[: LAYERS.index(folder) + 1]
        for name in includes(path, '"'):
            assert name.startswith(tuple(f"{each}/" for each in allowed)), (path, name)


@pytest.mark.parametrize("layer", FOLDERS)
def test_folders_of_one_layer_include_one_way(layer):
    order, top = FOLDERS[layer], ROOT / "gateway" / layer

    def folder(path):
        first, *more = path.relative_to(top).parts
        return first if more else "."

    for path in top.rglob("*.[ch]"):
        for used in (ROOT / "gateway" / name for name in includes(path, '"')):
            if used.is_relative_to(top) and ("." in order or "." not in map(folder, (path, used))):
                assert order.index(folder(used)) <= order.index(folder(path)), (path, used)


def test_no_file_includes_itself_by_way_of_others():
    def name(path):
        return str(path.relative_to(ROOT)).removeprefix("gateway/")

    graph = {name(path): includes(path, '"') for path in SOURCES}
    assert {each for used in graph.values() for each in used} <= set(graph)
    graphlib.TopologicalSorter(graph).prepare()


def calls_between_files():
    """{source: the sources whose symbols its object needs}, from the build."""
    homes, needs, sources = {}, {}, set(SOURCES)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        if Path(entry["file"]) in sources:
            source = str(Path(entry["file"]).relative_to(ROOT))
            built = Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
            for line in subprocess.check_output(["nm", "-gP", built], text=True).splitlines():
                symbol, kind = line.split()[:2]
                if kind == "U":
                    needs.setdefault(source, set()).add(symbol)
                else:
                    homes.setdefault(symbol, set()).add(source)
    # A name that several programs define, such as main, says nothing.
    home = {symbol: files.pop() for symbol, files in homes.items() if len(files) == 1}
    return {file: {home[each] for each in used if each in home} for file, used in needs.items()}


def test_files_call_each_other_in_no_circle():
    calls = calls_between_files()
    assert "gateway/flow/lifecycle/state.c" in calls["gateway/flow/jobs/settle.c"]
    group = {f"{top}/{name}.c": names for top, names in RECURSIVE for name in names.split()}
    assert set(group) <= set(calls)
    graph = graphlib.TopologicalSorter()
    for caller, callees in calls.items():
        node = group.get(caller, caller)
        graph.add(node, *{group.get(each, each) for each in callees} - {node})
    graph.prepare()


def test_coverage_script_names_code_that_exists():
    for file, names in runpy.run_path(str(ROOT / "scripts" / "coverage"))["DECIDING"].items():
        defined = re.findall(r"^\w[^(\n]*?(\w+)\(", (ROOT / "gateway" / file).read_text(), re.M)
        assert set((names or "").split()) <= set(defined), file


def test_statements_stay_with_the_owners_of_their_tables():
    for path in SOURCES:
        text, place = path.read_text(), str(path.relative_to(ROOT))
        if place.startswith("gateway/server/"):
            assert not re.search(r"\bdb_(run|one|all|query|script)\(", text), path
        if not place.startswith("gateway/state/jobs/"):
            assert not re.search(r"(UPDATE|INTO|DELETE FROM) jobs\b", text), path


def test_each_library_has_its_home():
    gcc = subprocess.check_output(["gcc", "-dumpversion"], text=True).strip()
    listing = subprocess.run(
        f"dpkg-query --listfiles libc6-dev linux-libc-dev libgcc-{gcc}-dev".split(),
        capture_output=True,
        text=True,
    ).stdout
    for path in SOURCES:
        for header in includes(path, "<"):
            homes = [HOMES[start] for start in HOMES if header.startswith(start)]
            if homes:
                assert any(path.is_relative_to(ROOT / home) for home in homes[0]), (path, header)
            else:
                assert f"/{header}\n" in listing, f"{path}: {header} has no home"


@pytest.mark.parametrize("program", [LAZARET, SERVER], ids=lambda path: path.name)
def test_gateway_links_no_parser(program):
    assert "sqlite3" in needed(program)
    assert [name for name in needed(program) if name.startswith(tuple(PARSERS))] == []


def test_server_has_no_command_and_only_the_signer_signs():
    assert " command_serve" in readelf("--syms", LAZARET)
    assert " command_serve" not in readelf("--syms", SERVER)
    signing = [each.name for each in PROGRAMS if " key_sign\n" in readelf("--syms", each)]
    assert signing == ["lazaret-signer"]


def test_copyright_file_gives_the_licence_of_exactly_what_is_linked():
    text = (ROOT / "packaging" / "copyright").read_text()
    listed = set(re.findall(r"^lib(\S+) {2,}\S", text, re.MULTILINE))
    assert listed == {name for program in PROGRAMS for name in needed(program)}


@pytest.mark.parametrize(
    "library, worker", [("clamav", "scan"), ("poppler-glib", "pdftext"), ("ext2fs", "collect")]
)
def test_gpl_library_is_linked_into_one_worker_alone(library, worker):
    assert [each.name for each in PROGRAMS if library in needed(each)] == [f"lazaret-{worker}"]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.name)
def test_program_is_hardened(program):
    assert re.search(r"FLAGS_1.*NOW.*PIE", readelf("-d", program))
    assert "GNU_RELRO" in readelf("-l", program)
    assert re.search(r"GNU_STACK.* RW  ", readelf("-l", program))
    symbols = readelf("--dyn-syms", program)
    assert "__stack_chk_fail" in symbols and "printf_chk" in symbols
