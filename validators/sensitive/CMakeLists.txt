lazaret_program(sensitive USES confine policy regex PACKAGES libutf8proc)
