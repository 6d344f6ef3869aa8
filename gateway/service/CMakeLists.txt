lazaret_library(service USES
    agent
    api
    approvals
    brokerage
    monitor
    notify
    oidc
    records
    web
)
