name: tables
classification: internal
inputs:
  ledger:
    fields:
      - {name: invoice_id, type: string, constraints: {required: true}}
      - {name: amount, type: number, scale: 2}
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
