description: A total is a cent out.
expect: fail
rule: every group that is safe to show, and no other
