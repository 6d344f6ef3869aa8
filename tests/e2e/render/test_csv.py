"""report.csv is for programs and for Excel."""

from support.reports import MISMATCHES, csv_rows, text_fields


def test_it_has_a_bom_the_field_names_and_the_rows_in_key_order(renderer):
    assert renderer.load(MISMATCHES).report("csv").decode() == (
        "\ufeffinvoice_id,status,ledger_amount,bank_amount,difference\r\n"
        "00417,amount_differs,100.00,112.50,-12.50\r\n"
        "12345678901234567,missing_in_bank,1234567.89,,1234567.89\r\n"
        "INV-10,amount_differs,0.30,0.10,0.20\r\n"
        "INV-2,missing_in_ledger,,0.05,-0.05\r\n"
    )


def test_only_what_would_be_a_formula_is_escaped(renderer):
    formulas = [
        "=1",
        "+1",
        "-1+1",
        "-",
        "@a",
        "\t=1",
        "\r=1",
        "\n=1",
        " =1",
        "＝1",
        "＋1",
        "－1",
        "＠a",
    ]
    plain = ["-12.50", "-7", "-1.5e-7", "a=1", "'quoted", 'say "a,b"', "two\r\nlines", " x ", "é"]
    renderer.declare(text_fields("id", "note"))
    renderer.load([(f"{i:02}", text) for i, text in enumerate(formulas + plain)])
    notes = [row[1] for row in csv_rows(renderer.report("csv"))[1:]]
    assert notes == ["'" + text for text in formulas] + plain


def test_a_row_of_one_empty_cell_is_not_an_empty_line(renderer):
    renderer.declare(text_fields("only"))
    assert csv_rows(renderer.load([(None,), ("a",)]).report("csv")) == [["only"], [""], ["a"]]


def test_a_numeric_key_is_in_byte_order_here_and_by_value_for_people(renderer):
    renderer.declare([{"name": "month", "type": "integer"}], key=["month"])
    renderer.load([(2,), (10,), (1,)])
    assert csv_rows(renderer.report("csv"))[1:] == [["1"], ["10"], ["2"]]
    assert renderer.page()["rows"] == [["1"], ["2"], ["10"]]


def test_several_tables_get_a_file_each_whatever_their_names(renderer):
    renderer.declare(text_fields("id"), patterns=["totals.csv", "part*.csv"])
    renderer.load({"parta.csv": [("1",)], "partA.csv": [("2",)], "totals.csv": [("3",)]})
    files = {name: csv_rows(data)[1][0] for name, data in renderer.files("csv").items()}
    assert files == {"report-totals.csv": "3", "report-partA.csv": "2", "report-parta-2.csv": "1"}
    assert list(renderer.load({"totals.csv": []}).files("csv")) == ["report-totals.csv"]
