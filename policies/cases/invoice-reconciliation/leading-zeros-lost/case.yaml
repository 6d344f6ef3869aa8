description: The job read the ids as numbers.
expect: fail
rule: every mismatch, and nothing else
message: leading zeros
