-- What scans of warehouses find beside the Iceberg tables.

-- +goose Up
ALTER TABLE other_piles ADD COLUMN search_name TEXT NOT NULL DEFAULT '';
-- Only the files directly in the folder.
ALTER TABLE other_piles ADD COLUMN shallow BOOLEAN NOT NULL DEFAULT FALSE;
-- The catalog whose scan listed its folder last, and when that began.
ALTER TABLE other_piles ADD COLUMN catalog TEXT NOT NULL DEFAULT '';
ALTER TABLE other_piles ADD COLUMN seen_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE other_piles ADD COLUMN table_id BIGINT;
-- Of a table that is not Iceberg's.
ALTER TABLE other_piles ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE other_piles ADD COLUMN format TEXT NOT NULL DEFAULT '';
ALTER TABLE other_piles ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE other_piles ADD COLUMN files BIGINT NOT NULL DEFAULT 0;
ALTER TABLE other_piles ADD COLUMN newest_ms BIGINT NOT NULL DEFAULT 0;
-- Set while it holds nothing.
ALTER TABLE other_piles ADD COLUMN ended_ms BIGINT;
-- The first day of the tracked table that has taken over its folder.
ALTER TABLE other_piles ADD COLUMN ceded_day INTEGER;

-- Each catalog's last scan. warehouses, listed and gaps are JSON.
CREATE TABLE warehouse_scans (
    catalog     TEXT PRIMARY KEY,
    started_ms  BIGINT NOT NULL,
    finished_ms BIGINT NOT NULL,
    warehouses  TEXT   NOT NULL,
    folders     BIGINT NOT NULL,
    listed      TEXT   NOT NULL,
    gaps        TEXT   NOT NULL
);
