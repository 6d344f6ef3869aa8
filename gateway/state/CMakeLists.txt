lazaret_library(state USES inspection net operations PACKAGES sqlite3 libpq)
lazaret_embed(state migrations store/migrations/*.sql)
lazaret_embed(state postgres_scripts store/postgres/*.sql)
lazaret_embed(state shipped_policies ${PROJECT_SOURCE_DIR}/policies/invoice-reconciliation.yaml
              ${PROJECT_SOURCE_DIR}/policies/general-review.yaml
              ${PROJECT_SOURCE_DIR}/policies/open-analysis.yaml)
lazaret_embed(state shipped_profiles ${PROJECT_SOURCE_DIR}/policies/profiles/*.yaml)
lazaret_embed(state config_template node/lazaret.yaml)
