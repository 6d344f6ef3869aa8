lazaret_program(sensitive USES confine policy regex)
