-- {title, question, parameters}, or NULL if the requester gave none of them.
ALTER TABLE tasks ADD COLUMN brief_json TEXT;

-- A task outlives any one of its agent's tokens, so it has an end of its own.
ALTER TABLE tasks ADD COLUMN closed_at BIGINT;
ALTER TABLE tasks ADD COLUMN expires_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX tokens_by_task ON tokens (task) WHERE task IS NOT NULL;
UPDATE tasks SET expires_at =
    COALESCE((SELECT MAX(tokens.expires_at) FROM tokens WHERE task = tasks.id), created_at);
