    # Until a rule ties a column to the inputs, a job can write anything in it. Keep what fits:
    # rules:
    #   - name: totals by group
    #     totals: {from: INPUT, groupBy: [COLUMN], sum: {COLUMN: INPUT_COLUMN}, minimumGroupSize: 5}
    #   - name: values come from the input
    #     copy: {from: INPUT, key: [COLUMN], fields: [COLUMN]}
    #   - name: every mismatch, and nothing else
    #     reconcile: {left: INPUT, right: INPUT, key: [COLUMN], compare: COLUMN}
    #   - name: anything else
    #     sql: SELECT * FROM TABLE WHERE CONDITION # each row that it returns is a fault
    #     onFailure: hold
