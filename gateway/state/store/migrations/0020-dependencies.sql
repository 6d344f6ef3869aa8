-- Most of what a job rests on, other jobs rest on too. So each name is kept once, with a number, and
-- so is each job's id, under the kind 'job'.
CREATE TABLE dependency_names (
    number BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    UNIQUE (name, kind)
);
CREATE TABLE dependency_pairs (
    dependent BIGINT NOT NULL,
    dependency BIGINT NOT NULL,
    PRIMARY KEY (dependent, dependency)
);

INSERT INTO dependency_names (number, name, kind)
    SELECT ROW_NUMBER() OVER (), name, kind
    FROM (SELECT name, kind FROM job_dependencies UNION SELECT job, 'job' FROM job_dependencies) AS known;
INSERT INTO dependency_pairs (dependent, dependency)
    SELECT j.number, n.number FROM job_dependencies d
    JOIN dependency_names j ON j.name = d.job AND j.kind = 'job'
    JOIN dependency_names n ON n.name = d.name AND n.kind = d.kind;
CREATE INDEX dependency_pairs_by_dependency ON dependency_pairs (dependency);

DROP TABLE job_dependencies;
CREATE VIEW job_dependencies (job, kind, name) AS
    SELECT j.name, n.kind, n.name FROM dependency_names j
    JOIN dependency_pairs ON dependent = j.number
    JOIN dependency_names n ON n.number = dependency
    WHERE j.kind = 'job';
