-- The key of the pseudonyms that the task's plans see. A replay needs it too.
ALTER TABLE tasks ADD COLUMN pseudonym_key TEXT;
