name: grouped-spending
description: >-
  Spending by department and category. A group is left out if it would reveal what one supplier
  was paid.
classification: confidential

inputs:
  payments:
    fields:
      - {name: department, type: string, constraints: {required: true}}
      - {name: category, type: string, constraints: {required: true}}
      - {name: supplier, type: string, neverRelease: true, constraints: {required: true}}
      - {name: amount, type: number, scale: 2, constraints: {required: true}}

outputs:
  spending.csv:
    primaryKey: [department, category]
    maxRows: 10000
    fields:
      - {name: department, title: Department, type: string}
      - {name: category, title: Category, type: string}
      - {name: payments, title: Payments, type: integer, constraints: {required: true}}
      - {name: total, title: Total, type: number, scale: 2, constraints: {required: true}}
    rules:
      - name: every group that is safe to show, and no other
        totals:
          from: payments
          groupBy: [department, category]
          count: payments
          sum: {total: amount}
          contributor: supplier
          minimumGroupSize: 5 # different suppliers
          dominance: {of: amount, top: 1, maxPercent: 80}

report:
  title: Spending by department
  summaryBy: department
  totals: [payments, total]
  chart: {type: bar, value: total}

release:
  formats: [html, csv, xlsx, pdf]
  linkLifetime: 24h
