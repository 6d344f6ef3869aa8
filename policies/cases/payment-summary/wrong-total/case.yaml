description: The total is a cent out.
expect: fail
rule: the count and the total are those of the export
