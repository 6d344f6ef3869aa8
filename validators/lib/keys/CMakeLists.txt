lazaret_library(keys USES policy PACKAGES libxxhash)
