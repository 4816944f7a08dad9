-- What turns usage into money, and says whose it is.

-- +goose Up
-- prefixes and periods are JSON. AUTOINCREMENT: closed months refer to books that have been deleted.
CREATE TABLE price_books (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL,
    prefixes TEXT NOT NULL,
    periods  TEXT NOT NULL
);

-- Every prefix that a book has ever had, as closed months may still be priced by it.
CREATE TABLE price_prefixes (
    prefix TEXT PRIMARY KEY
);

-- The prices of the closed days before until_day that no earlier row covers, as JSON.
CREATE TABLE frozen_prices (
    until_day INTEGER PRIMARY KEY,
    sheet     TEXT NOT NULL
);

-- The folders by which a table's files are priced. prefix is the longest of price_prefixes that holds path.
CREATE TABLE table_roots (
    table_id BIGINT NOT NULL REFERENCES tables ON DELETE CASCADE,
    root     BIGINT NOT NULL,
    path     TEXT   NOT NULL,
    prefix   TEXT   NOT NULL,
    PRIMARY KEY (table_id, root)
) WITHOUT ROWID;

-- usage_by_table summed over all days, with a row for each shelf that the table has ever used.
CREATE TABLE usage_held (
    table_id      BIGINT NOT NULL REFERENCES tables ON DELETE CASCADE,
    root          BIGINT NOT NULL,
    storage_class TEXT   NOT NULL,
    padded_to     BIGINT NOT NULL,
    bytes         BIGINT NOT NULL,
    PRIMARY KEY (table_id, root, storage_class, padded_to)
) WITHOUT ROWID;

-- The minimum object sizes for which a table's padding is booked.
CREATE TABLE table_paddings (
    table_id  BIGINT NOT NULL REFERENCES tables ON DELETE CASCADE,
    padded_to BIGINT NOT NULL,
    PRIMARY KEY (table_id, padded_to)
) WITHOUT ROWID;

CREATE TABLE teams (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL
);

-- The next three hold spans of days, to_day left out. A subject has either no
-- rows, or rows that cover all time with no gap or overlap. Team 0 is no owner.
CREATE TABLE table_owners (
    table_id BIGINT  NOT NULL REFERENCES tables ON DELETE CASCADE,
    from_day INTEGER NOT NULL,
    to_day   INTEGER NOT NULL,
    team_id  BIGINT  NOT NULL,
    PRIMARY KEY (table_id, from_day)
) WITHOUT ROWID;

CREATE TABLE writer_teams (
    writer_id BIGINT  NOT NULL REFERENCES writers ON DELETE CASCADE,
    from_day  INTEGER NOT NULL,
    to_day    INTEGER NOT NULL,
    team_id   BIGINT  NOT NULL,
    PRIMARY KEY (writer_id, from_day)
) WITHOUT ROWID;

-- A run with no rows has the writer of its first commit.
CREATE TABLE run_writers (
    table_id  BIGINT  NOT NULL REFERENCES tables ON DELETE CASCADE,
    run       BIGINT  NOT NULL,
    from_day  INTEGER NOT NULL,
    to_day    INTEGER NOT NULL,
    writer_id BIGINT  NOT NULL REFERENCES writers,
    PRIMARY KEY (table_id, run, from_day)
) WITHOUT ROWID;

-- month is its first day. Every day before the end of the last one is closed.
CREATE TABLE closed_months (
    month INTEGER PRIMARY KEY
);

-- Bytes that are billed but are no Iceberg table's. prefix is as in table_roots.
CREATE TABLE other_piles (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    kind   TEXT NOT NULL,
    path   TEXT NOT NULL,
    prefix TEXT NOT NULL
);

-- The columns are those of usage_by_table.
CREATE TABLE usage_by_pile (
    pile_id       BIGINT  NOT NULL REFERENCES other_piles ON DELETE CASCADE,
    storage_class TEXT    NOT NULL,
    day           INTEGER NOT NULL,
    bytes         BIGINT  NOT NULL,
    late_days     BIGINT  NOT NULL,
    late_ms       BIGINT  NOT NULL,
    PRIMARY KEY (pile_id, storage_class, day)
) WITHOUT ROWID;
