-- Statements. A month is its first day. Money is decimal text: amount is in whole
-- minor units, and exact is the figure before rounding. Closed months keep names
-- beside ids, and have no foreign key to anything that can be renamed or deleted.

-- +goose Up
CREATE TABLE statement_months (
    month   INTEGER PRIMARY KEY,
    -- The month's totals, as JSON.
    summary TEXT NOT NULL
);

CREATE TABLE statements (
    month     INTEGER NOT NULL REFERENCES statement_months,
    team_id   BIGINT  NOT NULL,
    team_name TEXT    NOT NULL,
    -- All but the lines, as JSON.
    summary   TEXT    NOT NULL,
    PRIMARY KEY (month, team_id)
);

CREATE TABLE statement_lines (
    month         INTEGER NOT NULL REFERENCES statement_months,
    number        BIGINT  NOT NULL,
    team_id       BIGINT  NOT NULL,
    team_name     TEXT    NOT NULL,
    kind          TEXT    NOT NULL CHECK (kind IN ('storage', 'padding', 'correction', 'manual', 'share')),
    -- The month that the money is for, which for a correction is an earlier one.
    for_month     INTEGER NOT NULL,
    table_id      BIGINT  NOT NULL,
    table_name    TEXT    NOT NULL,
    store_id      BIGINT  NOT NULL,
    store_name    TEXT    NOT NULL,
    storage_class TEXT    NOT NULL,
    first_day     INTEGER NOT NULL,
    last_day      INTEGER NOT NULL,
    days          INTEGER NOT NULL,
    quantity      TEXT    NOT NULL,
    rate          TEXT    NOT NULL,
    cause         TEXT    NOT NULL,
    adjustment_id BIGINT  NOT NULL,
    note          TEXT    NOT NULL,
    author        TEXT    NOT NULL,
    exact         TEXT    NOT NULL,
    amount        TEXT    NOT NULL,
    PRIMARY KEY (month, number)
);
CREATE INDEX statement_lines_by_team ON statement_lines (month, team_id, number);
CREATE INDEX statement_lines_by_origin ON statement_lines (for_month, kind);

-- What was not certain about each table when its month closed.
CREATE TABLE statement_doubts (
    month      INTEGER NOT NULL REFERENCES statement_months,
    number     BIGINT  NOT NULL,
    kind       TEXT    NOT NULL,
    team_id    BIGINT  NOT NULL,
    team_name  TEXT    NOT NULL,
    table_id   BIGINT  NOT NULL,
    table_name TEXT    NOT NULL,
    days       INTEGER NOT NULL,
    exact      TEXT    NOT NULL,
    PRIMARY KEY (month, number)
);

CREATE TABLE manual_adjustments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    month      INTEGER NOT NULL,
    for_month  INTEGER NOT NULL,
    team_id    BIGINT  NOT NULL,
    -- In case the team is deleted before the month closes.
    team_name  TEXT    NOT NULL,
    amount     TEXT    NOT NULL,
    reason     TEXT    NOT NULL,
    created_by TEXT    NOT NULL,
    created_ms BIGINT  NOT NULL
);

CREATE TABLE waivers (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The month that would have billed the corrections.
    month      INTEGER NOT NULL,
    for_month  INTEGER NOT NULL,
    -- These two are empty if it covers several.
    table_name TEXT    NOT NULL,
    cause      TEXT    NOT NULL,
    lines      BIGINT  NOT NULL,
    amount     TEXT    NOT NULL,
    reason     TEXT    NOT NULL,
    created_by TEXT    NOT NULL,
    created_ms BIGINT  NOT NULL
);

CREATE TABLE waived_corrections (
    waiver_id BIGINT NOT NULL REFERENCES waivers ON DELETE CASCADE,
    team_id   BIGINT NOT NULL,
    table_id  BIGINT NOT NULL,
    cause     TEXT   NOT NULL,
    exact     TEXT   NOT NULL,
    PRIMARY KEY (waiver_id, team_id, table_id, cause)
);

-- store_id is a price book's, or 0 for the default price.
CREATE TABLE store_invoices (
    month      INTEGER NOT NULL,
    store_id   BIGINT  NOT NULL,
    store_name TEXT    NOT NULL,
    amount     TEXT    NOT NULL,
    reference  TEXT    NOT NULL,
    shared     BOOLEAN NOT NULL,
    entered_by TEXT    NOT NULL,
    entered_ms BIGINT  NOT NULL,
    PRIMARY KEY (month, store_id)
);
