lazaret_library(service USES
    api
    approvals
    web
)
