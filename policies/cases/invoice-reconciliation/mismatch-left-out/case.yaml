description: The payment with no invoice is not reported.
expect: fail
rule: every mismatch, and nothing else
