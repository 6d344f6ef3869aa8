-- Only the digests of cookies and of sign-in links are kept.

CREATE TABLE sessions (
    digest TEXT PRIMARY KEY,
    holder TEXT NOT NULL REFERENCES users,
    token TEXT, -- the token that it was opened with, and ends with
    created_at BIGINT NOT NULL,
    seen_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_holder ON sessions (holder);
CREATE INDEX sessions_by_age ON sessions (created_at);

CREATE TABLE sign_in_links (
    digest TEXT PRIMARY KEY,
    holder TEXT NOT NULL REFERENCES users,
    expires_at BIGINT NOT NULL
);
