-- Lengths of time, which mean the same to every node and after a step of the clock.
ALTER TABLE jobs ADD COLUMN lease_ms BIGINT NOT NULL DEFAULT 30000;
ALTER TABLE jobs ADD COLUMN rest_ms BIGINT NOT NULL DEFAULT 0; -- that ends at due_at

-- Tries that failed on the job's own data.
ALTER TABLE jobs ADD COLUMN faults BIGINT NOT NULL DEFAULT 0;

DROP INDEX jobs_due;
CREATE INDEX jobs_due ON jobs (tenant, due_at) WHERE due_at IS NOT NULL;
