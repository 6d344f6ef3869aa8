description: Either of two suppliers could work out the other's payment.
expect: fail
rule: every group that is safe to show, and no other
