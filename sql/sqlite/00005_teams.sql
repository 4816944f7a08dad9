-- What decides owners, and budgets. Spans of days include from_day and leave out to_day.

-- +goose Up
-- A team's former and other names, which table properties and imports may use.
CREATE TABLE team_aliases (
    team_id BIGINT NOT NULL REFERENCES teams ON DELETE CASCADE,
    name    TEXT   NOT NULL,
    PRIMARY KEY (team_id, name)
);

CREATE TABLE owner_rules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    subject    TEXT    NOT NULL CHECK (subject IN ('table', 'writer')),
    position   INTEGER NOT NULL,
    -- JSON.
    conditions TEXT    NOT NULL,
    -- Null where a property's value names the team.
    team_id    BIGINT REFERENCES teams,
    from_day   INTEGER NOT NULL,
    to_day     INTEGER NOT NULL
);

-- Owners chosen by hand. One subject's do not overlap. Team 0 is "no owner".
CREATE TABLE table_choices (
    table_id BIGINT  NOT NULL REFERENCES tables ON DELETE CASCADE,
    from_day INTEGER NOT NULL,
    to_day   INTEGER NOT NULL,
    team_id  BIGINT  NOT NULL,
    PRIMARY KEY (table_id, from_day)
);

CREATE TABLE writer_choices (
    writer_id BIGINT  NOT NULL REFERENCES writers ON DELETE CASCADE,
    from_day  INTEGER NOT NULL,
    to_day    INTEGER NOT NULL,
    team_id   BIGINT  NOT NULL,
    PRIMARY KEY (writer_id, from_day)
);

-- Why a span has its team: 'manual', 'rule' or 'none', and the rule's conditions as they were, in JSON.
ALTER TABLE table_owners ADD COLUMN source TEXT NOT NULL DEFAULT 'none';
ALTER TABLE table_owners ADD COLUMN conditions TEXT NOT NULL DEFAULT '';
ALTER TABLE writer_teams ADD COLUMN source TEXT NOT NULL DEFAULT 'none';
ALTER TABLE writer_teams ADD COLUMN conditions TEXT NOT NULL DEFAULT '';

-- Tables that changed since their owners were worked out. Rows are only added
-- and deleted, so that a sweep never waits for that work.
CREATE TABLE stale_owners (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id BIGINT NOT NULL
);
INSERT INTO stale_owners (table_id) SELECT id FROM tables;

-- The name that a writer had when its teams were worked out.
CREATE TABLE settled_writers (
    writer_id INTEGER PRIMARY KEY REFERENCES writers ON DELETE CASCADE,
    name      TEXT NOT NULL
);

-- The time of the first version collected. Its properties are taken to have always been there.
ALTER TABLE tables ADD COLUMN first_version_ms BIGINT;
UPDATE tables SET first_version_ms = (SELECT MIN(at_ms) FROM table_changes WHERE table_id = tables.id AND kind = 'property');

-- A budget holds until the team's next. One with no amount ends it.
CREATE TABLE team_budgets (
    team_id    BIGINT  NOT NULL REFERENCES teams,
    from_month INTEGER NOT NULL,
    amount     TEXT,
    PRIMARY KEY (team_id, from_month)
);
