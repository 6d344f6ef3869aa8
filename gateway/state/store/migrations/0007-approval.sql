-- Only votes that count are here. The audit log keeps those that lapsed.
CREATE TABLE votes (
    job TEXT NOT NULL REFERENCES jobs,
    approver TEXT NOT NULL REFERENCES users,
    decision TEXT NOT NULL,
    reason TEXT NOT NULL, -- with the job's classification
    verdict_digest TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (job, approver)
);

-- Kept only where the policy limits downloads. All but `used` describes the latest one.
CREATE TABLE link_downloads (
    link TEXT NOT NULL REFERENCES links,
    name TEXT NOT NULL,
    used BIGINT NOT NULL,
    began_at BIGINT NOT NULL,
    range_start BIGINT NOT NULL,
    range_end BIGINT NOT NULL,
    resumes BIGINT NOT NULL,
    PRIMARY KEY (link, name)
);

-- A change of state that nobody has been told of yet.
CREATE TABLE outbox_events (
    job TEXT NOT NULL REFERENCES jobs,
    state TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (job, state)
);

-- One message, to one person, by one channel.
CREATE TABLE outbox (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    channel TEXT NOT NULL,
    type TEXT NOT NULL,
    job TEXT NOT NULL REFERENCES jobs,
    recipient TEXT NOT NULL REFERENCES users,
    path TEXT NOT NULL,   -- of the page that it links to
    state TEXT NOT NULL,  -- pending, delivered or failed
    attempts BIGINT NOT NULL DEFAULT 0,
    problem TEXT,         -- with the last attempt
    due_at BIGINT,        -- the next attempt, or the end of the lease on this one
    created_at BIGINT NOT NULL
);
CREATE INDEX outbox_due ON outbox (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_by_tenant ON outbox (tenant, created_at, id);

-- Who a user is to an OpenID provider. Someone who moves between tenants has a user in each.
CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    tenant TEXT NOT NULL REFERENCES tenants,
    holder TEXT NOT NULL UNIQUE REFERENCES users,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (issuer, subject, tenant)
);
