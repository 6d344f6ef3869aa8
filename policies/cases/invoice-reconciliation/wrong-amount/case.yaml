description: The row adds up, but the bank amount is a cent out.
expect: fail
rule: every mismatch, and nothing else
