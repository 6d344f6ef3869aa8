name: payroll-questions
description: Any question about pay, answered from totals over at least five employees.
classification: confidential

plans: true
inputs:
  payroll:
    fields:
      - {name: employee, neverRelease: true}
      - {name: department}
      - {name: grade}
      - {name: gross_pay, type: number, scale: 2}
    aggregateOnly:
      groupBy: [department, grade]
      contributor: employee
      minimumGroupSize: 5
      dominance: {of: gross_pay, maxPercent: 60}

release:
  formats: [html, csv, xlsx, pdf]
