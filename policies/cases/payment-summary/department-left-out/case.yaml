description: Roads is missing.
expect: fail
rule: each department once, in order of name, with its total
