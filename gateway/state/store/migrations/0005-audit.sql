-- In hex: the leaf's hash, then that of each complete subtree that ends with it, smallest first.
ALTER TABLE audit_events ADD COLUMN hashes TEXT NOT NULL DEFAULT '';

CREATE TABLE audit_checkpoints (
    log TEXT NOT NULL REFERENCES tenants,
    size BIGINT NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (log, size)
);

CREATE INDEX audit_details_by_job ON audit_details (job, position) WHERE job IS NOT NULL;
CREATE INDEX audit_details_by_actor ON audit_details (log, actor, position);

-- The inputs and digests that an event with no job mentions.
CREATE TABLE audit_mentions (
    log TEXT NOT NULL,
    name TEXT NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (log, name, position)
);

-- What a job rests on and what it made: jobs/dependencies.h has the kinds.
CREATE TABLE job_dependencies (
    job TEXT NOT NULL REFERENCES jobs,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (job, kind, name)
);
CREATE INDEX job_dependencies_by_name ON job_dependencies (name, kind);

-- One for each job that was released or rejected.
CREATE TABLE receipts (
    job TEXT PRIMARY KEY REFERENCES jobs,
    log TEXT NOT NULL,
    position BIGINT NOT NULL, -- of the event whose leaf has the statement's digest
    statement TEXT,           -- NULL once it is erased
    signatures_json TEXT,     -- NULL until it is signed
    created_at BIGINT NOT NULL
);
CREATE INDEX receipts_unsigned ON receipts (created_at) WHERE signatures_json IS NULL;

CREATE TABLE recalls (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants, -- the operator's apply to every tenant
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    lifted_at BIGINT
);
CREATE INDEX recalls_by_name ON recalls (name, kind);

-- The version of the malware signatures that last passed a release.
ALTER TABLE releases ADD COLUMN scanned_with TEXT;

-- Which version of the signatures a folder's listing stands for.
CREATE TABLE signature_stamps (
    stamp TEXT PRIMARY KEY,
    version TEXT NOT NULL
);

-- 1 while a task has news that `disposals` does not reflect.
ALTER TABLE tasks ADD COLUMN needs_schedule BIGINT NOT NULL DEFAULT 1;
CREATE INDEX tasks_to_schedule ON tasks (created_at) WHERE needs_schedule = 1;

CREATE TABLE disposals (
    subject TEXT NOT NULL, -- an input or a job
    part TEXT NOT NULL,
    tenant TEXT NOT NULL REFERENCES tenants,
    due_at BIGINT, -- NULL keeps it
    disposed_at BIGINT,
    PRIMARY KEY (subject, part)
);
CREATE INDEX disposals_due ON disposals (due_at) WHERE disposed_at IS NULL;

CREATE TABLE legal_holds (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    subject TEXT NOT NULL, -- an input or a job
    reason TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    lifted_at BIGINT
);
CREATE INDEX legal_holds_by_subject ON legal_holds (subject);

CREATE INDEX inputs_by_digest ON inputs (digest);
CREATE INDEX task_inputs_by_rows ON task_inputs (rows_blob);
CREATE INDEX task_inputs_by_csv ON task_inputs (csv_blob);
CREATE INDEX jobs_by_snapshot ON jobs (snapshot_blob) WHERE snapshot_blob IS NOT NULL;
CREATE INDEX jobs_by_tables ON jobs (tables_blob) WHERE tables_blob IS NOT NULL;
CREATE INDEX jobs_by_stdout ON jobs (stdout_blob) WHERE stdout_blob IS NOT NULL;
CREATE INDEX jobs_by_stderr ON jobs (stderr_blob) WHERE stderr_blob IS NOT NULL;
