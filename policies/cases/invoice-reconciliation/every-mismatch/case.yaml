description: One mismatch of each kind. 00104 was paid in two parts, which add up.
expect: pass
