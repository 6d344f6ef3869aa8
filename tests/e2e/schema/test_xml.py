import json

import pytest

from support.cli import FAIL, FAULT, PASS, check, write_files

XSD = """\
<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:element name="summary">
    <xs:complexType><xs:sequence>
      <xs:element name="total" type="xs:decimal" maxOccurs="unbounded"/>
      <xs:element name="code" minOccurs="0" maxOccurs="2"><xs:simpleType>
        <xs:restriction base="xs:string"><xs:pattern value="[a-z]+"/></xs:restriction>
      </xs:simpleType></xs:element>
    </xs:sequence><xs:attribute name="id" type="xs:ID"/></xs:complexType>
    <xs:unique name="codes"><xs:selector xpath="code"/><xs:field xpath="."/></xs:unique>
  </xs:element>
</xs:schema>
"""
GOOD = '<summary id="q1">\n<total>1.10</total>\n<total>2</total>\n</summary>\n'


def run(folder, text, xsd=XSD, rules=()):
    policy = {"name": "p", "outputs": {"a.xml": {"xsd": "a.xsd", "rules": list(rules)}}}
    write_files(folder, {"p.yaml": json.dumps(policy), "a.xsd": xsd, "out/a.xml": text})
    return check(folder / "p.yaml", folder / "out")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1", "windows-1252"])
def test_valid_document_passes(tmp_path, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + GOOD.replace("q1", "é1")
    result = run(tmp_path, text.encode(encoding))
    assert result.code == PASS, result.stdout


@pytest.mark.parametrize(
    "right, wrong, line, cause",
    [
        (">2<", ">it's ' hunter<", 3, "xs:decimal"),
        ("</summary>", "<code>x' hunter</code></summary>", 4, "pattern"),
        ("</summary>", "<code>hunter</code><code>hunter</code></summary>", 4, "Duplicate"),
        ("</summary>", "<other>hunter</other></summary>", 4, "not expected"),
        ('"q1"', '"1 hunter"', 1, "xs:ID"),
    ],
)
def test_fault_has_its_line_and_quotes_no_value(tmp_path, right, wrong, line, cause):
    result = run(tmp_path, GOOD.replace(right, wrong))
    assert (result.code, result.findings[0]["row"]) == (FAIL, line)
    assert cause in result.messages and "hunter" not in result.stdout


@pytest.mark.parametrize(
    "text, cause",
    [
        ('<!DOCTYPE summary [<!ENTITY e "1">]><summary><total>&e;</total></summary>', "DOCTYPE"),
        (GOOD[:-5], "XML"),
    ],
)
def test_doctype_or_malformed_document_is_rejected(tmp_path, text, cause):
    result = run(tmp_path, text)
    assert result.code == FAIL
    assert any(f["rule"] == "schema" and cause in f["message"] for f in result.findings)


@pytest.mark.parametrize(
    "right, wrong, cause",
    [
        ("\n", '\n<xs:import namespace="urn:x" schemaLocation="x.xsd"/>', "names another file"),
        ("xs:decimal", "xs:decimel", "decimel"),
        ("<xs:schema", "<!DOCTYPE a><xs:schema", "DOCTYPE"),
    ],
)
def test_schema_that_cannot_stand_alone_is_the_policys_fault(tmp_path, right, wrong, cause):
    result = run(tmp_path, GOOD, XSD.replace(right, wrong, 1))
    assert result.code == FAULT and cause in result.stderr


def test_rules_see_values_attributes_and_comments(tmp_path):
    rows = "VALUES ('/summary/@id', 'q1'), ('/summary/total', '1.10'), ('/summary/total[2]', '2')"
    rules = [{"name": "all", "sql": {"equals": f"WITH t(path, value) AS ({rows}) SELECT * FROM t"}}]
    assert run(tmp_path, GOOD, rules=rules).code == PASS
    assert run(tmp_path, GOOD + "<!-- a message -->", rules=rules).code == FAIL
