-- Daily figures for dashboards. docs/sql-views.md is their contract.

-- +goose Up
-- The calendar and the prices are worked out by the server, which publishes them in these two.
CREATE TABLE published_days (
    day       INTEGER PRIMARY KEY,
    start_ms  BIGINT NOT NULL,
    length_ms BIGINT NOT NULL,
    month_ms  BIGINT NOT NULL
);

CREATE TABLE published_rates (
    prefix        TEXT NOT NULL,
    storage_class TEXT NOT NULL,
    padded_to     BIGINT NOT NULL,
    day           INTEGER NOT NULL,
    per_gib_month TEXT NOT NULL,
    PRIMARY KEY (prefix, storage_class, padded_to, day)
) WITHOUT ROWID;

CREATE VIEW daily_table_costs AS
SELECT date(d.day * 86400, 'unixepoch') AS date, d.start_ms / 1000 AS time,
    t.id AS table_id, t.catalog, replace(rtrim(t.namespace, char(31)), char(31), '.') AS namespace, t.name AS table_name,
    teams.name AS team, u.class, u.bytes, u.gib_months, u.cost,
    (SELECT currency FROM billing_settings) AS currency,
    CASE WHEN t.ended_ms IS NULL AND (t.stale_since_day <= d.day OR t.incomplete_since_day <= d.day) THEN 'incomplete' ELSE (
        SELECT CASE MAX(CASE kind WHEN 'incomplete' THEN 3 WHEN 'reconstructed' THEN 2 WHEN 'estimated' THEN 1 ELSE CASE WHEN u.class <> 'live' THEN 1 END END)
            WHEN 3 THEN 'incomplete' WHEN 2 THEN 'reconstructed' WHEN 1 THEN 'estimated'
            ELSE CASE WHEN u.class = 'orphan' AND t.estimated_orphan_bytes > 0 THEN 'estimated' ELSE 'exact' END END
        FROM usage_doubts WHERE table_id = t.id AND from_day <= d.day AND to_day >= d.day
    ) END AS quality
FROM (
    SELECT table_id, class, day, CAST(SUM(CASE WHEN padded_to = 0 THEN bytes ELSE 0 END) AS BIGINT) AS bytes,
        SUM(CASE WHEN padded_to = 0 THEN gib_months ELSE 0 END) AS gib_months, SUM(gib_months * rate) AS cost
    FROM (
        SELECT s.table_id, s.class, s.padded_to, d.day, s.bytes, CAST(r.per_gib_month AS REAL) AS rate,
            (CAST(s.bytes AS REAL) * MIN(d.length_ms, CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER) - d.start_ms)
                - CASE WHEN d.day = s.day THEN s.late ELSE 0 END) / d.month_ms / 1073741824 AS gib_months
        FROM (
            SELECT table_id, class, root, storage_class, padded_to, day, SUM(SUM(bytes)) OVER shelf AS bytes,
                SUM(late_days) * 86400000.0 + SUM(late_ms) AS late, LEAD(day, 1, 1000000) OVER shelf AS next_day
            FROM usage_by_table GROUP BY table_id, class, root, storage_class, padded_to, day
            WINDOW shelf AS (PARTITION BY table_id, class, root, storage_class, padded_to ORDER BY day)
        ) AS s
        JOIN published_days AS d ON d.day >= s.day AND d.day < CASE WHEN s.bytes = 0 THEN s.day + 1 ELSE s.next_day END
        JOIN table_roots ON table_roots.table_id = s.table_id AND table_roots.root = s.root
        LEFT JOIN published_rates AS r
            ON r.prefix = table_roots.prefix AND r.storage_class = s.storage_class AND r.padded_to = s.padded_to AND r.day = d.day
        WHERE d.start_ms <= CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)
    ) AS shelves
    GROUP BY table_id, class, day
) AS u
JOIN published_days AS d ON d.day = u.day
JOIN tables AS t ON t.id = u.table_id
LEFT JOIN table_owners AS o ON o.table_id = u.table_id AND o.from_day <= u.day AND o.to_day > u.day
LEFT JOIN teams ON teams.id = o.team_id;

CREATE VIEW daily_partition_costs AS
SELECT date(d.day * 86400, 'unixepoch') AS date, d.start_ms / 1000 AS time,
    t.id AS table_id, t.catalog, replace(rtrim(t.namespace, char(31)), char(31), '.') AS namespace, t.name AS table_name,
    teams.name AS team, u.partition_id, p.name AS partition_name, u.class, u.bytes, u.gib_months, u.cost,
    (SELECT currency FROM billing_settings) AS currency,
    CASE WHEN t.ended_ms IS NULL AND (t.stale_since_day <= d.day OR t.incomplete_since_day <= d.day) THEN 'incomplete' ELSE (
        SELECT CASE MAX(CASE kind WHEN 'incomplete' THEN 3 WHEN 'reconstructed' THEN 2 WHEN 'estimated' THEN 1 ELSE CASE WHEN u.class <> 'live' THEN 1 END END)
            WHEN 3 THEN 'incomplete' WHEN 2 THEN 'reconstructed' WHEN 1 THEN 'estimated'
            ELSE CASE WHEN u.class = 'orphan' AND t.estimated_orphan_bytes > 0 THEN 'estimated' ELSE 'exact' END END
        FROM usage_doubts WHERE table_id = t.id AND from_day <= d.day AND to_day >= d.day
    ) END AS quality
FROM (
    SELECT table_id, partition_id, class, day, CAST(SUM(CASE WHEN padded_to = 0 THEN bytes ELSE 0 END) AS BIGINT) AS bytes,
        SUM(CASE WHEN padded_to = 0 THEN gib_months ELSE 0 END) AS gib_months, SUM(gib_months * rate) AS cost
    FROM (
        SELECT s.table_id, s.partition_id, s.class, s.padded_to, d.day, s.bytes, CAST(r.per_gib_month AS REAL) AS rate,
            (CAST(s.bytes AS REAL) * MIN(d.length_ms, CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER) - d.start_ms)
                - CASE WHEN d.day = s.day THEN s.late ELSE 0 END) / d.month_ms / 1073741824 AS gib_months
        FROM (
            SELECT table_id, partition_id, class, root, storage_class, padded_to, day, SUM(SUM(bytes)) OVER shelf AS bytes,
                SUM(late_days) * 86400000.0 + SUM(late_ms) AS late, LEAD(day, 1, 1000000) OVER shelf AS next_day
            FROM usage_by_partition GROUP BY table_id, partition_id, class, root, storage_class, padded_to, day
            WINDOW shelf AS (PARTITION BY table_id, partition_id, class, root, storage_class, padded_to ORDER BY day)
        ) AS s
        JOIN published_days AS d ON d.day >= s.day AND d.day < CASE WHEN s.bytes = 0 THEN s.day + 1 ELSE s.next_day END
        JOIN table_roots ON table_roots.table_id = s.table_id AND table_roots.root = s.root
        LEFT JOIN published_rates AS r
            ON r.prefix = table_roots.prefix AND r.storage_class = s.storage_class AND r.padded_to = s.padded_to AND r.day = d.day
        WHERE d.start_ms <= CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)
    ) AS shelves
    GROUP BY table_id, partition_id, class, day
) AS u
JOIN published_days AS d ON d.day = u.day
JOIN tables AS t ON t.id = u.table_id
LEFT JOIN partitions AS p ON p.table_id = u.table_id AND p.id = u.partition_id
LEFT JOIN table_owners AS o ON o.table_id = u.table_id AND o.from_day <= u.day AND o.to_day > u.day
LEFT JOIN teams ON teams.id = o.team_id;
