lazaret_library(qualify USES environments)
lazaret_embed(qualify qualify_files *.py ${PROJECT_SOURCE_DIR}/examples/reconciliation/*)
