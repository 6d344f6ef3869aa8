description: A spreadsheet would run this cell.
expect: fail
rule: content
