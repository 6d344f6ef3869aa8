
# The job sees only the columns listed here, so delete those that it does not need.
# Add `neverRelease: true` to a column whose values must appear in no output.
inputs:
