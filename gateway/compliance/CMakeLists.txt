lazaret_library(compliance USES flow PACKAGES libutf8proc)
