description: A card network's test number.
expect: fail
rule: sensitive-data
message: card number
