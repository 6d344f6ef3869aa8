-- Times are milliseconds since 1970. A column whose name ends in _json holds JSON.

CREATE TABLE blobs (
    digest TEXT PRIMARY KEY,
    size BIGINT NOT NULL,
    chunks TEXT NOT NULL, -- the SHA-256 of each MiB, in hex
    generation BIGINT NOT NULL DEFAULT 0, -- part of the name that its bytes are kept under
    created_at BIGINT NOT NULL
);

-- The generation for new blobs whose digest starts with the two bytes `id`. No row means zero.
CREATE TABLE blob_groups (
    id BIGINT PRIMARY KEY,
    generation BIGINT NOT NULL
);

-- Bytes that nothing can refer to any more, until they have been deleted.
CREATE TABLE blob_trash (
    object TEXT PRIMARY KEY
);

CREATE TABLE tenants (
    name TEXT PRIMARY KEY,
    input_defaults_json TEXT NOT NULL, -- the terms that an upload starts with
    created_at BIGINT NOT NULL
);

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    name TEXT NOT NULL,
    email TEXT,
    roles_json TEXT NOT NULL,
    groups_json TEXT NOT NULL,
    clearance TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    disabled_at BIGINT,
    UNIQUE (tenant, name)
);

CREATE TABLE policies (
    tenant TEXT NOT NULL REFERENCES tenants,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    digest TEXT NOT NULL,
    document_json TEXT NOT NULL,
    published_by TEXT NOT NULL,
    published_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, name, version)
);

CREATE TABLE profiles (
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    digest TEXT NOT NULL,
    document_json TEXT NOT NULL,
    published_by TEXT NOT NULL,
    published_at BIGINT NOT NULL,
    PRIMARY KEY (name, version)
);

CREATE TABLE inputs (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    size BIGINT NOT NULL,
    terms_json TEXT NOT NULL, -- its classification, who may use it, and under which policies
    uploader TEXT NOT NULL REFERENCES users,
    created_at BIGINT NOT NULL
);
CREATE INDEX inputs_by_tenant ON inputs (tenant, created_at, id);

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    requester TEXT NOT NULL REFERENCES users,
    profile_name TEXT NOT NULL,
    profile_version BIGINT NOT NULL,
    policy_name TEXT NOT NULL,
    policy_version BIGINT NOT NULL,
    classification TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    FOREIGN KEY (profile_name, profile_version) REFERENCES profiles,
    FOREIGN KEY (tenant, policy_name, policy_version) REFERENCES policies
);
CREATE INDEX tasks_by_requester ON tasks (requester, created_at, id);

CREATE TABLE task_inputs (
    task TEXT NOT NULL REFERENCES tasks,
    name TEXT NOT NULL,
    input TEXT NOT NULL REFERENCES inputs,
    rows_blob TEXT NOT NULL, -- staged once, when the task is made
    csv_blob TEXT NOT NULL,
    notices_json TEXT NOT NULL,
    PRIMARY KEY (task, name)
);
CREATE INDEX task_inputs_by_input ON task_inputs (input);

CREATE TABLE task_recipients (
    task TEXT NOT NULL REFERENCES tasks,
    recipient TEXT NOT NULL REFERENCES users,
    PRIMARY KEY (task, recipient)
);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    holder TEXT NOT NULL REFERENCES users,
    task TEXT REFERENCES tasks, -- set for an agent's token, whose holder is the requester
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    disabled_at BIGINT
);
CREATE INDEX tokens_by_holder ON tokens (holder);

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    task TEXT NOT NULL REFERENCES tasks,
    attempt BIGINT NOT NULL,
    state TEXT NOT NULL,
    code TEXT,   -- a fixed word for why it is in this state, which the agent may see
    reason TEXT, -- the same in full, with the job's classification
    source_json TEXT NOT NULL, -- {"code"} or {"pull"}
    producer_json TEXT,        -- what made the files, as it really was configured
    refusal_json TEXT,         -- {code, reason}, if it stopped with nothing fit to inspect
    cpu_ms BIGINT NOT NULL DEFAULT 0,
    stdout_blob TEXT,
    stderr_blob TEXT,
    snapshot_blob TEXT,
    tables_blob TEXT, -- the checked rows that the reports were made from
    verdict_json TEXT,
    verdict_digest TEXT,
    claim TEXT,    -- set while a runner works on it; only that runner can move it on
    claimed_at BIGINT,
    node TEXT,          -- the last to claim it
    lease_until BIGINT, -- until then no other node takes it
    cancelled_at BIGINT, -- once set, the runner stops it and rejects it
    due_at BIGINT, -- when a runner should take it, or NULL if it waits for none
    retries BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    UNIQUE (task, attempt)
);
CREATE INDEX jobs_due ON jobs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX jobs_leased ON jobs (tenant) WHERE lease_until IS NOT NULL;
CREATE INDEX jobs_by_turn ON jobs (tenant, claimed_at);
CREATE INDEX jobs_by_state ON jobs (tenant, state, created_at);

CREATE TABLE job_events (
    job TEXT NOT NULL REFERENCES jobs,
    position BIGINT NOT NULL,
    type TEXT NOT NULL,
    state TEXT NOT NULL, -- after the event
    at BIGINT NOT NULL,
    PRIMARY KEY (job, position)
);

CREATE TABLE releases (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    job TEXT NOT NULL UNIQUE REFERENCES jobs,
    verdict_digest TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT,
    revoked_reason TEXT
);

CREATE TABLE release_files (
    release_id TEXT NOT NULL REFERENCES releases,
    name TEXT NOT NULL,
    position BIGINT NOT NULL,
    digest TEXT NOT NULL,
    size BIGINT NOT NULL,
    PRIMARY KEY (release_id, name)
);

CREATE TABLE links (
    id TEXT PRIMARY KEY,
    release_id TEXT NOT NULL REFERENCES releases,
    recipient TEXT NOT NULL REFERENCES users,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    UNIQUE (release_id, recipient)
);
CREATE INDEX links_by_recipient ON links (recipient, created_at, release_id);

-- One log for each tenant. A leaf holds nothing confidential, only a commitment to its details.
CREATE TABLE audit_events (
    log TEXT NOT NULL REFERENCES tenants,
    position BIGINT NOT NULL,
    leaf TEXT NOT NULL,
    PRIMARY KEY (log, position)
);

CREATE TABLE audit_details (
    log TEXT NOT NULL,
    position BIGINT NOT NULL,
    type TEXT NOT NULL,
    actor TEXT NOT NULL,
    job TEXT,
    at BIGINT NOT NULL,
    opening_json TEXT NOT NULL, -- {salt, actor, details}: its digest is the leaf's commitment
    PRIMARY KEY (log, position),
    FOREIGN KEY (log, position) REFERENCES audit_events
);
