-- A node that freezes or drops off the network loses its transaction, and with it the write lock,
-- before those who wait for that lock give up.
SET idle_in_transaction_session_timeout = '10s';
SET tcp_user_timeout = '10s';
SET lock_timeout = '15s';
SET client_min_messages = error;
SET jit = off;

-- What was acknowledged must be on disk, whatever the server's default.
SELECT set_config('synchronous_commit', 'on', false)
WHERE current_setting('synchronous_commit') = 'off';
