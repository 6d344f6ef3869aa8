name: questions
plans: true
inputs:
  ledger:
    fields:
      - {name: Paid Date, type: date}
      - {name: Amount, type: number, scale: 2}
  payroll:
    fields:
      - {name: employee, neverRelease: true}
      - {name: department}
      - {name: gross_pay, type: number, scale: 2}
    aggregateOnly: {groupBy: [department], contributor: employee}
release: {approvals: 2}
