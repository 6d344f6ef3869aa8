lazaret_library(catalog USES auth inspection operations)
lazaret_embed(catalog shipped_policies ${PROJECT_SOURCE_DIR}/policies/invoice-reconciliation.yaml
              ${PROJECT_SOURCE_DIR}/policies/general-review.yaml)
lazaret_embed(catalog shipped_profiles ${PROJECT_SOURCE_DIR}/policies/profiles/*.yaml)
