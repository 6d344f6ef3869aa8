# A draft from sample files. Types and constraints are guesses, so read every line. Then:
#   lazaret policy lint FILE            finds mistakes, and lists the columns that no rule covers
#   lazaret policy test --mutate FILE   lists the damage that the rules would let through
