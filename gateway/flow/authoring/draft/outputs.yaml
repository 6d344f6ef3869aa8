
# Any file that is not named here is rejected.
outputs:
