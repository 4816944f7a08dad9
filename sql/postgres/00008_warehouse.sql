-- The columns are described in sqlite/00008_warehouse.sql.

-- +goose Up
ALTER TABLE other_piles ADD COLUMN search_name TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE other_piles ADD COLUMN shallow BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE other_piles ADD COLUMN catalog TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE other_piles ADD COLUMN seen_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE other_piles ADD COLUMN table_id BIGINT;
ALTER TABLE other_piles ADD COLUMN name TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE other_piles ADD COLUMN format TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE other_piles ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE other_piles ADD COLUMN files BIGINT NOT NULL DEFAULT 0;
ALTER TABLE other_piles ADD COLUMN newest_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE other_piles ADD COLUMN ended_ms BIGINT;
ALTER TABLE other_piles ADD COLUMN ceded_day BIGINT;

CREATE TABLE warehouse_scans (
    catalog     TEXT COLLATE "C" PRIMARY KEY,
    started_ms  BIGINT NOT NULL,
    finished_ms BIGINT NOT NULL,
    warehouses  TEXT COLLATE "C" NOT NULL,
    folders     BIGINT NOT NULL,
    listed      TEXT COLLATE "C" NOT NULL,
    gaps        TEXT COLLATE "C" NOT NULL
);
