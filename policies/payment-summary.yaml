name: payment-summary
description: A JSON summary of a payments export, with every figure recomputed.
classification: confidential

inputs:
  payments:
    fields:
      - {name: department, type: string, constraints: {required: true}}
      - {name: amount, type: number, scale: 2, constraints: {required: true}}

outputs:
  # {"payments": 3, "total": 70.5, "departments": [{"name": "Parks", "total": 70.5}]}
  summary.json:
    original: true
    maxBytes: 64KiB
    jsonSchema:
      type: object
      required: [payments, total, departments]
      additionalProperties: false
      properties:
        payments: {type: integer, minimum: 0}
        total: {type: number}
        departments:
          type: array
          items:
            type: object
            required: [name, total]
            additionalProperties: false
            properties:
              name: {type: string}
              total: {type: number}
    rules:
      - name: the count and the total are those of the export
        sql: |
          SELECT path FROM summary
          WHERE (path = '/payments' AND minor(value, 0) IS NOT (SELECT count(*) FROM payments))
             OR (path = '/total'
                 AND minor(value, 2) IS NOT (SELECT ifnull(sum(amount_minor), 0) FROM payments))

      - name: each department once, in order of name, with its total
        sql: |
          WITH expected AS (
            SELECT '/departments/' || (row_number() OVER (ORDER BY department) - 1) AS item,
                   department, sum(amount_minor) AS total_minor
            FROM payments GROUP BY department
          ), listed AS (
            SELECT parent(name.path) AS item, name.value, minor(total.value, 2)
            FROM summary AS name JOIN summary AS total ON total.path = parent(name.path) || '/total'
            WHERE name.path GLOB '/departments/*/name'
          )
          SELECT 'wrong' AS problem, item FROM (SELECT * FROM listed EXCEPT SELECT * FROM expected)
          UNION ALL
          SELECT 'missing', item FROM (SELECT * FROM expected EXCEPT SELECT * FROM listed)

release:
  linkLifetime: 24h
