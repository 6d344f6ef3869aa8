-- Lets the search offer the types of event that a log holds.
CREATE INDEX audit_details_by_type ON audit_details (log, type);

-- A refusal's line breaks were stored as escapes.
UPDATE jobs SET reason = REPLACE(REPLACE(reason, '\u000d', ''), '\u000a', '
') WHERE code = 'approval_refused';
