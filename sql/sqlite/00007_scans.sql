-- +goose Up
ALTER TABLE catalogs ADD COLUMN scan_schedule TEXT NOT NULL DEFAULT '';
ALTER TABLE catalogs ADD COLUMN next_scan_ms BIGINT;

-- Set on a job that is about one table. The name is the one it had when the job was queued.
ALTER TABLE jobs ADD COLUMN table_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN table_name TEXT NOT NULL DEFAULT '';

-- When the listing of the last scan that succeeded began. NULL until there is one.
ALTER TABLE tables ADD COLUMN scanned_ms BIGINT;
-- The whole orphan class. estimated_orphan_bytes is the part that no scan has seen, since estimated_since_day.
ALTER TABLE tables ADD COLUMN orphan_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tables ADD COLUMN estimated_since_day INTEGER;
-- The last scan's figures. Discrepant bytes are the orphan, missing and mismatched ones.
ALTER TABLE tables ADD COLUMN listed_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tables ADD COLUMN discrepant_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tables ADD COLUMN flagged BOOLEAN NOT NULL DEFAULT FALSE;
-- Why the last scan failed, if it did.
ALTER TABLE tables ADD COLUMN scan_problem TEXT NOT NULL DEFAULT '';
UPDATE tables SET orphan_bytes = estimated_orphan_bytes;

-- Every scan that succeeded. report is JSON; only a table's latest scans keep their example paths.
CREATE TABLE table_scans (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id    BIGINT NOT NULL REFERENCES tables ON DELETE CASCADE,
    job_id      BIGINT NOT NULL,
    started_ms  BIGINT NOT NULL,
    finished_ms BIGINT NOT NULL,
    report      TEXT   NOT NULL
);
CREATE INDEX table_scans_by_table ON table_scans (table_id, id);

-- The folders that a table writes to, as storage spells them and with no final slash: its location and its write paths.
CREATE TABLE table_places (
    table_id    BIGINT  NOT NULL REFERENCES tables ON DELETE CASCADE,
    -- The folder, shortened to fit an index.
    folder_key  TEXT    NOT NULL,
    folder      TEXT    NOT NULL,
    is_location BOOLEAN NOT NULL,
    -- If set, only paths that hold this are the table's.
    marker      TEXT    NOT NULL,
    PRIMARY KEY (table_id, folder_key)
);
CREATE INDEX table_places_by_folder ON table_places (folder_key);
