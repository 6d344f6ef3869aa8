lazaret_library(service USES
    agent
    api
    approvals
    monitor
    web
)
