-- 1 if it needed no approval only because each recipient was a reader of every input.
ALTER TABLE releases ADD COLUMN is_for_readers BIGINT NOT NULL DEFAULT 0;

-- 1 for a file that the job wrote, and 0 for one that Lazaret rendered.
ALTER TABLE release_files ADD COLUMN is_original BIGINT NOT NULL DEFAULT 1;
UPDATE release_files SET is_original = 0 WHERE EXISTS (
    SELECT 1 FROM releases JOIN jobs ON jobs.id = releases.job
    WHERE releases.id = release_files.release_id AND verdict_json <> REPLACE(verdict_json,
        '"digest":"' || release_files.digest || '","name":"' || release_files.name
            || '","original":false', ''));
