-- What the job was granted of its task's vCPU time, when it was admitted.
ALTER TABLE jobs ADD COLUMN cpu_budget_ms BIGINT;

CREATE TABLE idempotency_keys (
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    key_digest TEXT NOT NULL,
    source_digest TEXT NOT NULL,
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    PRIMARY KEY (task, key_digest)
);

-- Only that a rehearsal took place is kept: its code and its results are not.
CREATE TABLE rehearsals (
    id TEXT PRIMARY KEY,
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL -- in the future while it runs, so that a crash frees its place too
);
CREATE INDEX rehearsals_by_task ON rehearsals (task);
CREATE INDEX rehearsals_by_end ON rehearsals (ends_at);
