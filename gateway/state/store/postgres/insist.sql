-- Checks every reference that defer.sql put off.
SET CONSTRAINTS ALL IMMEDIATE;
DO $$
DECLARE link record;
BEGIN
    FOR link IN SELECT conrelid::regclass AS owner, conname FROM pg_constraint
                WHERE contype = 'f' AND connamespace = current_schema()::regnamespace LOOP
        EXECUTE format('ALTER TABLE %s ALTER CONSTRAINT %I NOT DEFERRABLE', link.owner,
                       link.conname);
    END LOOP;
END $$;
