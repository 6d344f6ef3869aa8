-- Lets one transaction fill the tables in any order. insist.sql undoes it.
SET LOCAL idle_in_transaction_session_timeout = 0;
DO $$
DECLARE link record;
BEGIN
    FOR link IN SELECT conrelid::regclass AS owner, conname FROM pg_constraint
                WHERE contype = 'f' AND connamespace = current_schema()::regnamespace LOOP
        EXECUTE format('ALTER TABLE %s ALTER CONSTRAINT %I DEFERRABLE', link.owner, link.conname);
    END LOOP;
END $$;
SET CONSTRAINTS ALL DEFERRED;
