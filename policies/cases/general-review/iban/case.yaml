description: A specimen IBAN.
expect: fail
rule: sensitive-data
message: IBAN
