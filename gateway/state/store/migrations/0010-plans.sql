-- The task's first jobs, all decided and with their retention planned. Zero is always right, only
-- slower.
ALTER TABLE tasks ADD COLUMN planned_jobs BIGINT NOT NULL DEFAULT 0;
