-- Which groups of totals each recipient was sent, as keyed digests of rows and contributors.
CREATE TABLE group_keys (
    tenant TEXT PRIMARY KEY REFERENCES tenants,
    secret TEXT NOT NULL
);

CREATE TABLE sent_groups (
    recipient TEXT NOT NULL REFERENCES users,
    job TEXT NOT NULL REFERENCES jobs,
    blob TEXT NOT NULL,
    PRIMARY KEY (recipient, job)
);
CREATE INDEX sent_groups_blob ON sent_groups (blob);
