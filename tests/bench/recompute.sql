-- The peer of `lazaret check`: how many rows of out/mismatches.csv are wrong or left out.
CREATE MACRO side(file) AS TABLE
    SELECT invoice_id, amount
    FROM read_csv(file, header = true, types = {'invoice_id': 'VARCHAR', 'amount': 'DECIMAL(18,2)'});

WITH expected AS MATERIALIZED (
    SELECT invoice_id,
           if(bank.amount IS NULL, 'missing_in_bank',
              if(ledger.amount IS NULL, 'missing_in_ledger', 'amount_differs')),
           ledger.amount, bank.amount, ifnull(ledger.amount, 0) - ifnull(bank.amount, 0)
    FROM side('ledger.csv') ledger FULL JOIN side('bank.csv') bank USING (invoice_id)
    WHERE ledger.amount IS DISTINCT FROM bank.amount
), written AS MATERIALIZED (
    FROM read_csv('out/mismatches.csv', header = true,
                  types = ['VARCHAR', 'VARCHAR', 'DECIMAL(18,2)', 'DECIMAL(18,2)', 'DECIMAL(18,2)'])
)
SELECT (SELECT count(*) FROM (FROM expected EXCEPT ALL FROM written))
     + (SELECT count(*) FROM (FROM written EXCEPT ALL FROM expected));
