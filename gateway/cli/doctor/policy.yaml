# What `lazaret doctor` holds its sample to. Each part needs another worker.
name: doctor
inputs:
  payments:
    fields:
      [{name: team}, {name: account, neverRelease: true}, {name: amount, type: number, scale: 2}]
tables:
  spent:
    totals: {from: payments, groupBy: [team], sum: {total: amount}, minimumGroupSize: 2}
  counted:
    totals: {from: payments, groupBy: [team], count: payments, minimumGroupSize: 2}
outputs:
  count.csv:
    fields: [{name: found, type: integer}]
    rules:
      - name: there are payments
        sql: {equals: SELECT count(*) > 0 AS found FROM payments}
  passive.json: {original: true, jsonSchema: {type: object}}
  passive.pdf: {original: true}
  passive.png: {original: true}
  passive.svg: {original: true}
release:
  formats: [csv, html, pdf, xlsx]
