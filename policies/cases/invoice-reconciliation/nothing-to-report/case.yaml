description: The sides agree, so the output is only a header.
expect: pass
