lazaret_program(schema USES confine policy regex safexml jsonwalk)
