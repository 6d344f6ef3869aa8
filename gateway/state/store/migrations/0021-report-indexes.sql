-- What spares the pages of a large report from reading all its rows. Each can be made again.
CREATE TABLE report_indexes (
    job TEXT NOT NULL REFERENCES jobs,
    name TEXT NOT NULL, -- a digest of what was asked
    blob TEXT NOT NULL,
    row_count BIGINT NOT NULL,
    asked_at BIGINT, -- for a sort or a filter, of which only the latest are kept
    PRIMARY KEY (job, name)
);
CREATE INDEX report_indexes_blob ON report_indexes (blob);
