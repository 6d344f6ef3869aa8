ALTER TABLE tenants ADD COLUMN second_owner BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tenants ADD COLUMN token_sign_in TEXT NOT NULL DEFAULT 'on'; -- on, api or off

-- A change that waits for a second owner. A row never changes, and the audit log keeps its fate.
CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    before_json TEXT NOT NULL,
    after_json TEXT NOT NULL,
    proposer TEXT NOT NULL REFERENCES users,
    created_at BIGINT NOT NULL,
    UNIQUE (tenant, kind, subject)
);
