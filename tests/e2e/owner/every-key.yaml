# One of every mapping and every choice in the policy language.
name: every-key
classification: internal
parameters: [{name: as_of, type: date}]
inputs:
  left:
    fields:
      - {name: id, type: string, constraints: {required: true}}
      - {name: amount, type: number, scale: 2}
  right:
    schema:
      fieldsMatch: exact
      fields: [{name: id}, {name: amount, type: number, scale: 2}]
  staff:
    fields: [{name: team}]
    aggregateOnly: {groupBy: [team], minimumGroupSize: 5}
tables:
  teams: {totals: {from: staff, groupBy: [team], count: people}}
outputs:
  rows.csv:
    fields: [{name: id}, {name: status}, {name: amount, type: number, scale: 2}]
    foreignKeys: [{fields: id, reference: {resource: left}}]
    types: [csv]
    features: {formula: hold}
    rules:
      - name: reconciled
        onFailure: warn
        reconcile:
          left: left
          right: right
          key: id
          compare: [{field: amount, tolerance: 0.01}]
          repeatedKeys: sum
          rows: all
          statuses: {matches: same}
      - name: copied
        copy: {from: left, key: id, fields: amount, ifAbsent: empty}
      - name: grouped
        totals: {from: left, groupBy: id, sum: amount, dominance: {of: amount, maxPercent: 80}}
      - name: added up
        controlTotal: {from: left, sum: amount}
      - name: equal
        sql: {equals: SELECT id FROM "left", columns: id}
sensitiveData:
  detectors: [card]
  patterns: [{name: staff, pattern: 'S\d+', onFailure: hold}]
  exempt: [{file: rows.csv, column: id, reason: ours}]
report:
  tables:
    rows.csv:
      summaryBy: status
      totals: [amount]
      chart: {type: bar}
      pivot: {rows: id, columns: status}
      display: {amount: {format: number}}
release:
  formats: [csv]
  recipients: {users: [reviewer]}
retention: {logs: 30d}
