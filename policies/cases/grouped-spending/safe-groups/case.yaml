description: Two groups may be shown. Legal is too small, and one supplier dominates Signs.
expect: pass
