description: Every figure agrees with the export.
expect: pass
