lazaret_library(backends USES state cgroup)
lazaret_embed(backends environment_scripts sandbox/environments/*.py)
lazaret_embed(backends qualify_files sandbox/qualify/*.py
              ${PROJECT_SOURCE_DIR}/examples/reconciliation/*.csv
              ${PROJECT_SOURCE_DIR}/examples/reconciliation/*.py)
