description: A file that the policy does not name.
expect: fail
rule: files
