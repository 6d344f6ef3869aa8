name: tables
classification: internal
inputs:
  ledger:
    fields:
      - {name: invoice_id, type: string, constraints: {required: true}}
      - {name: amount, type: number, scale: 2}
  placed:
    skipRows: ["skip*", {line: 3}]
    keepRows: [keep]
    fields: [{name: invoice_id, column: 1}, {name: amount, type: number, scale: 2, column: 2}]
  headless: {like: placed, header: false}
  sheets: {like: ledger, sheet: "*"}
  payments:
    allColumns: true
    primaryKey: [id]
    fields:
      - {name: id, type: integer, constraints: {minimum: 1}}
      - {name: paid, type: date}
      - {name: at, type: datetime}
      - {name: rate, type: number, constraints: {maximum: 100}}
      - {name: open, type: boolean}
      - {name: code, type: string, constraints: {pattern: "[A-Z]+[0-9]*", maxLength: 9}}
outputs:
  out.csv:
    fields:
      - {name: invoice_id, type: string}
      - {name: amount, type: number, scale: 2}
