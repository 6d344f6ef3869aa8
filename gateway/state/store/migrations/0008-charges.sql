-- The task's first jobs, all seen to have stopped, and what they were charged together. Admission
-- then reads only the jobs after them. Zero is always right, only slower.
ALTER TABLE tasks ADD COLUMN closed_jobs BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN closed_cpu_ms BIGINT NOT NULL DEFAULT 0;
