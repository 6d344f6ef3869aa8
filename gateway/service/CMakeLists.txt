lazaret_library(service USES
    api
    approvals
    monitor
    web
)
