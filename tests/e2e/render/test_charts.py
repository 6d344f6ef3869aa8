"""Charts: their geometry in the SVG, which the PDF shares, and their cells in the workbook."""

import json

import pytest
from openpyxl import chart as native

from support.reports import pdf_pages, text_fields, workbook

FIELDS = text_fields("x", "kind") + [{"name": "y", "type": "number", "scale": 2}]
TYPES = ["bar", "stacked", "line", "scatter"]


def drawn(renderer, options, rows, size="wide"):
    """The block, with the shapes of each kind as numbers."""
    renderer.declare(FIELDS, text="{{chart data x=x y=y " + options + "}}")
    block = json.loads(renderer.load(rows).report("json"))["blocks"][0]
    for kind in "box", "dot", "stroke", "lettering":
        shapes = [shape[kind] for shape in block["as_chart"][size]["shapes"] if kind in shape]
        words = ("text", "anchor", "points")
        block[kind] = [{k: v if k in words else float(v) for k, v in s.items()} for s in shapes]
    return block


def test_bars_grow_in_proportion_from_a_zero_line(renderer):
    below, above = drawn(renderer, "", [("a", "k", -100), ("b", "k", 300), ("c", "k", 0)])["box"]
    assert below["x"] + below["width"] == pytest.approx(above["x"], abs=0.2)
    assert above["width"] == pytest.approx(3 * below["width"], abs=0.3)


@pytest.mark.parametrize("size, width", [("wide", 560), ("narrow", 240)])
def test_no_bar_covers_its_figure(renderer, size, width):
    rows = [("a " * 80, "k", 21002720648 * 10**6), ("b", "k", -21002720648 * 10**5)]
    block = drawn(renderer, "", rows, size)
    figures = [text for text in block["lettering"] if text["text"].endswith(".00")]
    assert [text["text"] for text in figures] == [
        "210,027,206,480,000.00",
        "-21,002,720,648,000.00",
    ]
    for bar, figure in zip(block["box"], figures, strict=True):
        assert bar["x"] + bar["width"] < figure["x"] < width - 4.2 * len(figure["text"])


def test_a_stack_grows_both_ways_and_shows_its_sum(renderer):
    rows = [("a", "p", 200), ("a", "q", -100), ("a", "r", 100)]
    block = drawn(renderer, "type=stacked series=kind", rows)
    p, q, r = block["box"][3:]  # after the legend's
    assert q["x"] + q["width"] == pytest.approx(p["x"], abs=0.2)
    assert p["x"] + p["width"] == pytest.approx(r["x"], abs=0.2)
    assert [text["text"] for text in block["lettering"]] == ["p", "q", "r", "a", "2.00"]


def test_a_line_shows_a_gap_in_time_as_one(renderer):
    rows = [(month, "k", 100) for month in ("2026-04", "2026-01", "2026-02")]
    first, second, third = (dot["x"] for dot in drawn(renderer, "type=line", rows)["dot"])
    assert third - second == pytest.approx(2 * (second - first), abs=0.3)


def test_a_chart_says_what_it_leaves_out_or_adds_up(renderer):
    assert drawn(renderer, "", [("a", "k", 1)])["note"] == ""
    assert "added up" in drawn(renderer, "", [("a", "k", 1), ("a", "l", 1)])["note"]
    block = drawn(renderer, "", [(f"x{n}", "k", 1) for n in range(41)])
    assert len(block["box"]) == 40 and "only the first 40" in block["note"]
    block = drawn(renderer, "series=kind", [("a", f"k{n}", n) for n in range(10)])
    assert [text["text"] for text in block["lettering"]][:8] == [
        *(f"k{n}" for n in range(3, 10)),
        "All others",
    ]


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("values", [[], [None], [0], [2**63 - 1, -(2**63) + 1]], ids=str)
def test_odd_figures_are_drawn_in_every_format(renderer, type, values):
    block = drawn(
        renderer, f"type={type}", [(f"2026-0{n + 1}", "k", v) for n, v in enumerate(values)]
    )
    assert "nan" not in json.dumps(block) and "inf" not in json.dumps(block)
    is_empty = values in ([], [None])
    assert ("nothing to draw" in pdf_pages(renderer.report("pdf"))[0]) == is_empty
    assert len(workbook(renderer.report("xlsx")).active._charts) == bool(values)


def test_the_workbook_has_native_charts_over_its_own_cells(renderer):
    fields = [{"name": "x", "type": "integer"}, *FIELDS[1:]]
    tags = [f"{{{{chart data type={type} x=x y=y series=kind}}}}" for type in TYPES]
    renderer.declare(fields, text=" ".join(tags))
    book = workbook(renderer.load([(1, "=p", 150), (2, "q", -250)]).report("xlsx"))
    charts = book.active._charts
    kinds = [native.BarChart, native.BarChart, native.LineChart, native.ScatterChart]
    assert [type(chart) for chart in charts] == kinds and charts[1].grouping == "stacked"
    sheet, _, cells = charts[2].series[1].val.numRef.f.rpartition("!")
    assert [row[0].value for row in book[sheet.strip("'")][cells.replace("$", "")]] == [None, -2.5]
    assert not [c for each in book for row in each.rows for c in row if c.data_type == "f"]
