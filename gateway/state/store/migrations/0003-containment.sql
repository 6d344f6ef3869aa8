CREATE TABLE environments (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    description_json TEXT NOT NULL,
    published_by TEXT NOT NULL,
    published_at BIGINT NOT NULL
);

-- `basis` is the digest of all that a qualification depends on: host, runtime and environment.
-- `digest` is that of the evidence, which profiles with one basis share.
CREATE TABLE qualifications (
    profile TEXT NOT NULL,
    version BIGINT NOT NULL,
    digest TEXT NOT NULL,
    basis TEXT NOT NULL,
    evidence_json TEXT NOT NULL,
    qualified_at BIGINT NOT NULL,
    PRIMARY KEY (profile, version, digest)
);

CREATE INDEX qualifications_by_basis ON qualifications (basis, qualified_at);
