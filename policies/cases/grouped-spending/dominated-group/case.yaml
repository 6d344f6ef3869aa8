description: The total is nearly all one supplier.
expect: fail
rule: every group that is safe to show, and no other
