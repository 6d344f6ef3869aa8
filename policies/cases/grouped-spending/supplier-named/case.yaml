description: A supplier is marked neverRelease.
expect: fail
rule: sensitive-data
message: payments.supplier
