-- What users have said about who wrote a commit.

-- +goose Up
-- writer_id follows the best evidence; this is what the summary alone gives.
ALTER TABLE commits ADD COLUMN traced_writer_id BIGINT NOT NULL DEFAULT 1;
ALTER TABLE commits ADD COLUMN evidence TEXT NOT NULL DEFAULT 'none';
-- On a run's first commit: a compaction has moved some of the run's bytes to a pool.
ALTER TABLE commits ADD COLUMN pooled BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE commits SET traced_writer_id = writer_id, evidence = (SELECT evidence FROM writers WHERE id = writer_id);
CREATE INDEX commits_by_run_id ON commits (run_id) WHERE number = run AND run_id <> '';
CREATE INDEX writers_by_name ON writers (name);

CREATE TABLE naming_rules (
    place       BIGINT NOT NULL PRIMARY KEY,
    summary_key TEXT   NOT NULL,
    pattern     TEXT   NOT NULL,
    engine      TEXT   NOT NULL,
    name        TEXT   NOT NULL
);

CREATE TABLE run_mappings (
    run_id      TEXT   NOT NULL PRIMARY KEY,
    job         TEXT   NOT NULL,
    search_name TEXT   NOT NULL,
    mapped_ms   BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX run_mappings_by_time ON run_mappings (mapped_ms);

-- Each holds until the table's next. An empty name declares nobody.
CREATE TABLE declared_writers (
    table_id BIGINT  NOT NULL REFERENCES tables ON DELETE CASCADE,
    from_day INTEGER NOT NULL,
    name     TEXT    NOT NULL,
    PRIMARY KEY (table_id, from_day)
) WITHOUT ROWID;

CREATE TABLE writer_merges (
    writer_id BIGINT NOT NULL PRIMARY KEY REFERENCES writers,
    into_id   BIGINT NOT NULL REFERENCES writers
);

-- Tables whose commits have yet to follow a change of evidence. NULL stands for all.
CREATE TABLE naming_backlog (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id BIGINT
);
