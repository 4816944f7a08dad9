-- What a catalog lists beside its Iceberg tables, and why it could not be listed.

-- +goose Up
-- A row exists while the catalog's last sweep could not reach all of it.
CREATE TABLE catalog_outages (
    catalog  TEXT   PRIMARY KEY,
    since_ms BIGINT NOT NULL,
    reason   TEXT   NOT NULL
);

-- Names are stored as in tables, so that the same filters apply.
CREATE TABLE views (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    catalog           TEXT   NOT NULL,
    namespace         TEXT   NOT NULL,
    name              TEXT   NOT NULL,
    search_name       TEXT   NOT NULL,
    state             TEXT   NOT NULL CHECK (state IN ('active', 'dropped', 'untracked')),
    -- "iceberg", or the engine whose own view it is.
    format            TEXT   NOT NULL,
    uuid              TEXT   NOT NULL,
    metadata_location TEXT   NOT NULL,
    properties        TEXT   NOT NULL,
    problem           TEXT   NOT NULL,
    -- A view_versions.number, or 0 if the view was never read.
    current_number    BIGINT NOT NULL,
    current_digest    TEXT   NOT NULL,
    changed_ms        BIGINT
);
CREATE INDEX views_by_catalog ON views (catalog);

-- A version stays after the view's metadata has let it go.
CREATE TABLE view_versions (
    view_id    BIGINT  NOT NULL REFERENCES views ON DELETE CASCADE,
    number     BIGINT  NOT NULL,
    -- Iceberg's id, which it can give out again once the version has expired.
    version_id BIGINT,
    digest     TEXT    NOT NULL,
    created_ms BIGINT  NOT NULL,
    expired    BOOLEAN NOT NULL,
    definition TEXT    NOT NULL,
    PRIMARY KEY (view_id, number)
);

CREATE TABLE other_tables (
    id          INTEGER PRIMARY KEY,
    catalog     TEXT NOT NULL,
    namespace   TEXT NOT NULL,
    name        TEXT NOT NULL,
    search_name TEXT NOT NULL,
    format      TEXT NOT NULL,
    location    TEXT NOT NULL
);
CREATE INDEX other_tables_by_catalog ON other_tables (catalog);
