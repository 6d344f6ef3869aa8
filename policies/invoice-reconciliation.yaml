name: invoice-reconciliation
description: The invoices on which the ledger and the bank disagree, recomputed from both exports.
classification: confidential

inputs:
  ledger:
    key: [invoice_id]
    fields:
      - name: invoice_id
        type: string
        aliases: [invoice no, invoice number, trans no]
        constraints: {required: true}
      - {name: amount, type: number, scale: 2, constraints: {required: true}}
  bank: {like: ledger}

outputs:
  mismatches.csv:
    primaryKey: [invoice_id]
    maxRows: 1000000
    fields:
      - {name: invoice_id, title: Invoice, type: string}
      - name: status
        title: Status
        type: string
        constraints:
          required: true
          enum: [amount_differs, missing_in_bank, missing_in_ledger]
      - {name: ledger_amount, title: Ledger, type: number, scale: 2}
      - {name: bank_amount, title: Bank, type: number, scale: 2}
      - {name: difference, title: Difference, type: number, scale: 2, constraints: {required: true}}
    rules:
      - name: every mismatch, and nothing else
        reconcile:
          left: ledger
          right: bank
          key: [invoice_id]
          compare: amount
          repeatedKeys: sum # an invoice may be paid in parts

report:
  title: Invoice reconciliation
  summaryBy: status
  totals: [ledger_amount, bank_amount, difference]
  chart: {type: bar, value: difference}

release:
  formats: [html, csv, xlsx, pdf]
  linkLifetime: 24h
