lazaret_library(service USES
    agent
    api
    approvals
    brokerage
    handover
    monitor
    notify
    oidc
    records
    web
)
