lazaret_library(oidc USES web client PACKAGES cjose)
