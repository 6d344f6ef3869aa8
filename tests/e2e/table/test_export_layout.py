"""An export's encoding, delimiter, header and odd rows."""

import csv
import io
import random

import pytest

PLAIN = "id,amount\nÄ1,1500.00\nA2,-45.10\n"
ROWS = [["Ä1", 150000], ["A2", -4510]]
ID, AMOUNT = {"name": "id", "type": "string"}, {"name": "amount", "type": "number", "scale": 2}
FILLER = "".join(f"F{i},1.00\n" for i in range(20000))


@pytest.mark.parametrize(
    "export, notice",
    [
        (PLAIN.encode("utf-8-sig"), ""),
        (PLAIN.encode("utf-16"), "UTF-16LE"),
        (("\ufeff" + PLAIN).encode("utf-16-be"), "UTF-16BE"),
        (PLAIN.encode("utf-32"), "UTF-32LE"),
        (PLAIN.replace("\n", "\r"), ""),
        (PLAIN.replace("\n", "\r\n") + "\x1a", ""),
        (PLAIN.replace("\n", "\r\r\n"), "blank"),
        (PLAIN.strip(), ""),
        (PLAIN.replace(",", ";"), '";"'),
        (PLAIN.replace(",", "|"), '"|"'),
        (PLAIN.replace(",", "\t"), "a tab"),
        ("sep=~\n" + PLAIN.replace(",", "~"), "sep="),
        ('Ledger; 3" pipes\n\n,,\nid,March\n' + PLAIN, "above the header: 2 rows"),
        (' ID , "Amount (£)"\n\u00a0Ä1 , "1500"\n A2\u200b,-45.1 \n', "padding"),
        (PLAIN.replace("\nA2", "\n\n,\nA2"), "blank: 2 rows, first on line 3"),
        (PLAIN.replace("\nA2", "\nid,amount\nA2"), "repeat of the header: line 3"),
        (PLAIN.replace("0\n", "0,,\n"), "empty cells"),
        ("id,amount,memo\nÄ1,1500\nA2,-45.10,x\n", "fewer cells"),
        ("memo,amount,id\nx,1500,Ä1\nxxx,,\n,-45.10,A2\n", "no value in any"),
        (PLAIN + "\nExported on 1 March\n", "note below the table: line 5"),
        (PLAIN + "Total,1454.90\n", "totals row"),
        (PLAIN + ',"$1,454.90"\n\n', "totals row"),
        (PLAIN + "Total for March 2026,1454.90\nEnd of report\n", "totals row"),
        ("n,id,amount\n1,Ä1,1500\n2,A2,-45.10\nGrand Total:,2,1454.90\n", "totals row"),
    ],
)
def test_export_reads_like_a_clean_one_and_says_what_it_inferred(table, export, notice):
    answer = table.stage(export)
    assert answer.rows == ROWS
    assert answer.csv == PLAIN
    assert notice in answer.notices


def test_clean_export_needs_no_notice(table):
    answer = table.stage(PLAIN)
    assert (answer.by_line, answer.notices) == ({2: ROWS[0], 3: ROWS[1]}, "")
    assert answer.reply["data"] == {"rows": 2}


@pytest.mark.parametrize(
    "export, words, line",
    [
        ("", "empty", None),
        (b"\xd0\xcf\x11\xe0rest", ".xls", None),
        ("a,b\n1,2\n", "aliases", None),
        ("title\nid,sum\nA,2\n", "line 2 has no column for amount", None),
        ("id,amount,amount\nA,1,2\n", "could both be amount", None),
        (PLAIN + "A\0,1\n", "NUL", 4),
        (PLAIN.encode() + b"\xc4,1\n", "`encoding`", 4),
        (PLAIN.encode("cp1252"), "`encoding`", 2),
        (PLAIN.encode("utf-16-le"), "`encoding`", 1),
        ("id,Amount (£)\nA,1\n".encode("cp1252"), "`encoding`", 1),
        ("Счёт;Сумма\nA;1\n".encode("cp1251"), "`encoding`", 1),
        (b"id,amount\n\x81,1\n", "`encoding`", 2),
        (PLAIN.encode("utf-16") + b"x", "`encoding`", 4),
        (PLAIN + '"A3,1\nA4,2\n', "never closed", 4),
        (PLAIN + '"A3,1\n"A4",2\n', "never closed", 4),
        (PLAIN + "A3,1,500.00\n", "more cells", 4),
        ("id,amount,memo\nA1,2.00,\nA2,1,500.00,\n", "split at a comma", 3),
        (PLAIN + "A3", "cut off", 4),
        (PLAIN + "A3,\n", "requires", 4),
        (PLAIN + ",3.00\n", "key is blank", 4),
        (PLAIN + "Total,1454.91\n", "not the sum", 4),
        (PLAIN + "\nPage two\nA3,1\n", "more data follows", 5),
    ],
)
def test_unclear_export_is_refused_with_its_line(table, export, words, line):
    table.stage(export).refused(words, line)


def test_total_of_numbers_with_no_scale_is_recognised(table):
    answer = table.stage("id,v\na,0.1\nb,0.2\nTotal,0.3\n", [ID, {"name": "v", "type": "number"}])
    assert answer.rows == [["a", "0.1"], ["b", "0.2"]]


def test_late_bad_byte_stops_and_offers_encodings(table):
    export = f"id,amount\n{FILLER}€,2.00\n".encode("cp1252")
    answer = table.stage(export)
    answer.refused("`encoding`", 20002)
    choice = answer.findings[0]["choices"][0]
    assert table.stage(export, **{choice["key"]: choice["value"]}).rows[-1] == ["€", 200]


@pytest.mark.parametrize("encoding", [{}, {"encoding": "EUC-KR"}])
def test_bad_bytes_harm_only_a_column_that_is_read(table, encoding):
    export = b"id,amount,m\xff\n" + b"A,1,\xff\xe9\n" * 9000
    assert table.stage(export, **encoding).rows == [["A", 100]] * 9000
    table.stage(export, allColumns=True, **encoding).refused("`encoding`", 1)


@pytest.mark.parametrize(
    "encoding, key",
    [("EUC-KR", "서울"), ("ISO-2022-JP", "東京"), ("cp1255", "אב"), ("IBM037", "Ä"), ("UTF-16BE", "Ж")],
)
def test_encoding_is_any_that_iconv_knows(table, encoding, key):
    export = ("amount,id" + f"\n1,{key}" * 9000).encode(encoding)
    assert table.stage(export, encoding=encoding).rows == [[key, 100]] * 9000


def test_fault_far_into_the_file_has_its_line(table):
    table.stage(f'id,amount\n"a\r\nb",1\n{FILLER}X,oops\n').refused('"oops"', 20004)


def test_policy_settles_encoding_and_delimiter(table):
    export = "id:amount\nЖ:1\n".encode("cp1251")
    assert table.stage(export, encoding="windows-1251", delimiter=":").rows == [["Ж", 100]]
    table.stage(export, encoding="utf-8", delimiter=":").refused("encoding", 2)


def test_name_outranks_alias_and_two_aliases_are_refused(table):
    fields = [{**ID, "aliases": ["ref", "Größe"]}, AMOUNT]
    assert table.stage("GRÖßE,amount\nx,1\n", fields).rows == [["x", 100]]
    answer = table.stage("ref,ID,amount\nx,y,1\n", fields)
    assert answer.rows == [["y", 100]]
    assert "column 2" in answer.notices
    table.stage("ref,größe,amount\nx,y,1\n", fields).refused("could both be id")


def test_job_gets_undeclared_columns_only_if_the_policy_says_so(table):
    export = 'secret;AMOUNT;;id\n"a, ""b""";1,5;c;K\n'
    assert table.stage(export).csv == "id,amount\nK,1.50\n"
    assert table.stage(export, allColumns=True).clean == [
        ["id", "amount", "secret", "column_3"],
        ["K", "1.50", 'a, "b"', "c"],
    ]


def test_limits_hold_just_past_and_not_at_them(table):
    limits = {"cellBytes": 8, "tableColumns": 3}
    assert table.stage("id,amount,x\n12345678,1,\n", limits=limits).rows == [["12345678", 100]]
    table.stage("id,amount\n123456789,1\n", limits=limits).refused("cellBytes", 2)
    table.stage('id,amount\n"' + FILLER, limits=limits).refused("cellBytes", 2)
    table.stage("id,amount,x,y\n", limits=limits).refused("tableColumns", 1)


def test_input_is_held_to_its_constraints(table):
    export = "id,amount\nA,1\nB,2\nA,3\n"
    assert len(table.stage(export).rows) == 3
    table.stage(export, primaryKey=["id"]).refused("repeated from line 2", 4)
    table.stage(export, [ID, {**AMOUNT, "constraints": {"maximum": 2}}]).refused("at most 2", 4)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_python_writes_is_staged_unchanged(table, seed):
    rng = random.Random(seed)
    keys = ["k" + "".join(rng.choices('aé東😀,;| \t"\r\n', k=6)) + "z" for _ in range(4000)]
    rows = [[key, rng.randint(-(10**9), 10**9)] for key in keys]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=",;\t|"[seed % 4])
    writer.writerows([["id", "amount"]] + [[key, f"{cents / 100:.2f}"] for key, cents in rows])
    answer = table.stage(text.getvalue().encode(["utf-8", "utf-16", "utf-8-sig"][seed % 3]))
    assert answer.rows == rows
    assert [row[0] for row in answer.clean[1:]] == keys
