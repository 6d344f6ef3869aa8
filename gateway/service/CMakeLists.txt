lazaret_library(service USES
    agent
    api
    approvals
    monitor
    notify
    oidc
    web
)
