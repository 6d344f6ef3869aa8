-- Counted before each try begins, so that one which ends in a crash counts too.
ALTER TABLE jobs ADD COLUMN pull_tries BIGINT NOT NULL DEFAULT 0;

-- A tar or zip that an agent sent. It is retained for as long as its job's snapshot is.
CREATE TABLE uploads (
    id TEXT PRIMARY KEY, -- the job's reference
    task TEXT NOT NULL REFERENCES tasks,
    job TEXT,            -- once that is admitted
    blob TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    spent_at BIGINT      -- from when no job can pull it
);
CREATE INDEX uploads_by_job ON uploads (job);
CREATE INDEX uploads_by_blob ON uploads (blob);
