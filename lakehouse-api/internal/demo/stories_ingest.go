package demo

import (
	"maps"
	"slices"
	"time"

	"lakehouse/common/tablegen"
)

// maintenanceJob is the Spark application that compacts tables.
const maintenanceJob = "table-maintenance"

// smallFiles is a stream that nobody compacts, and which got worse when its
// checkpoints came closer together. It also never deletes old metadata files.
func smallFiles(s *story) {
	t := s.newTable(design{
		catalog: ingestCatalog, name: "web.clickstream", comment: "Page views and clicks, as they happen",
		columns: []column{
			keyColumn("event_id"), timeColumn("event_time"), tokenColumn("session_id", 32), longColumn("user_id", 4e6),
			choiceColumn("event_type", "view click scroll add_to_cart checkout"), numberedColumn("page", "/products/", 80000),
		},
		partitioning: byTime("month", "event_time"),
		retention:    4 * day,
		properties:   map[string]string{tablegen.DeleteAfterCommit: "false", tablegen.PreviousVersionsMax: "100"},
	})
	job := s.flink()
	checkpoints := func(period, from, until time.Duration, subtasks int) {
		s.every(period, from+30*time.Minute, until, func(at time.Time) {
			t.append(at, job, t.newRows(s.volume(at, int(3600*period/day)), at.Truncate(time.Hour), period), subtasks)
		})
	}
	checkpoints(8*time.Hour, 8*time.Hour, 76*day, 6)
	checkpoints(2*time.Hour, 76*day, forever, 12)
}

// changeDataCapture mirrors a database table by upserts. Its weekly compaction
// stopped a month ago, and delete files have piled up since.
func changeDataCapture(s *story) {
	t := s.newTable(design{
		catalog: ingestCatalog, name: "shop.customers_cdc", comment: "Mirror of the shop database's customers",
		columns: []column{
			keyColumn("customer_id"), timeColumn("updated_at"), regionColumn(), tokenColumn("email_hash", 64),
			choiceColumn("tier", "basic plus premium"), moneyColumn("credit_limit"),
		},
		retention:  week,
		properties: map[string]string{"write.upsert.enabled": "true", "write.delete.mode": "merge-on-read"},
	})
	job, customers := s.scheduled("shop-cdc-sink", s.flink()), map[int64]row{}
	remember := func(rows []row) []row {
		for _, r := range rows {
			customers[r.key] = r
		}
		return rows
	}
	s.at(30*time.Minute, func(at time.Time) { t.append(at, job, remember(t.newRows(40000, at, 365*day)), 2) })

	s.every(12*time.Hour, 7*time.Hour, forever, func(at time.Time) {
		changes := t.newRows(s.volume(at, 60), at, 12*time.Hour)
		for range s.volume(at, 700) {
			changed := customers[1+s.random.Int64N(int64(len(customers)))]
			changed.micros = at.UnixMicro() - int64(len(changes))
			changes = append(changes, changed)
		}
		t.upsert(at, job, changes)
		before := len(customers)
		remember(changes)
		t.hiddenRows += int64(len(changes) - (len(customers) - before))
	})

	s.every(week, 6*day+2*time.Hour, 60*day, func(at time.Time) {
		var rows []row
		for _, key := range slices.Sorted(maps.Keys(customers)) {
			rows = append(rows, customers[key])
		}
		t.commit(tablegen.Commit{
			At: at, Operation: tablegen.Replace, Summary: s.spark(maintenanceJob)(at),
			Add: t.writeRows(at, rows, 2), Remove: tablegen.Paths(t.Current().Files()),
		})
		t.hiddenRows = 0
	})
}

// upsert commits as Flink does: equality deletes hide the rows of earlier
// commits, and position deletes hide a row that changed again within this one.
func (t *table) upsert(at time.Time, by writer, changes []row) {
	data := t.writeRows(at, changes, 1)[0]
	added := []tablegen.File{data, t.writeEqualityDeletes(at, changes)}
	var superseded []int64
	latest := map[int64]int64{}
	for position, r := range changes {
		if earlier, ok := latest[r.key]; ok {
			superseded = append(superseded, earlier)
		}
		latest[r.key] = int64(position)
	}
	if len(superseded) > 0 {
		added = append(added, t.writePositionDeletes(at, data, superseded))
	}
	t.commit(tablegen.Commit{At: at, Summary: by(at), Add: added})
}

// compactedStream is what smallFiles should be: compacted every week, with the
// bytes still charged to the connector that wrote them.
func compactedStream(s *story) {
	t := s.newTable(design{
		catalog: ingestCatalog, name: "web.search_queries", comment: "What visitors searched for",
		columns: []column{
			keyColumn("query_id"), timeColumn("searched_at"), tokenColumn("session_id", 32),
			choiceColumn("term", "boots kettle lamp tent desk headphones backpack blender"), intColumn("results", 500),
		},
		partitioning: byTime("day", "searched_at"),
		retention:    5 * day,
	})
	connector := s.kafkaConnect("search-sink")
	s.every(12*time.Hour, 12*time.Hour, forever, func(at time.Time) {
		t.append(at, connector, t.newRows(s.volume(at, 1100), at.Truncate(time.Hour), 12*time.Hour), 3)
	})
	s.every(week, 5*day+2*time.Hour, forever, func(at time.Time) { t.compact(at, s.spark(maintenanceJob)) })
}

// partitionEvolution outgrows its monthly partitions and moves to daily ones.
func partitionEvolution(s *story) {
	t := s.newTable(design{
		catalog: ingestCatalog, name: "iot.sensor_readings", comment: "Temperature and humidity in the warehouses",
		columns: []column{
			keyColumn("reading_id"), timeColumn("measured_at"), tokenColumn("device_id", 32),
			doubleColumn("celsius", 35), doubleColumn("humidity", 100), doubleColumn("battery_volts", 3.3),
		},
		partitioning: byTime("month", "measured_at"),
		retention:    week,
	})
	t.backfill(s.spark("sensor-backfill"), 120, 70000)
	stream := s.sparkStream("sensor-stream")
	load := func(rows int) func(time.Time) {
		return func(at time.Time) { t.append(at, stream, t.yesterdaysRows(at, rows), 1) }
	}
	s.every(day, day+time.Hour, 46*day, load(1000))
	s.watched(45*day+14*time.Hour, func(at time.Time) { s.check(t.SetPartitioning(at, byTime("day", "measured_at")...)) })
	s.every(day, 46*day+time.Hour, forever, load(2500))
}

// runawayLogs is the week's biggest mover: a release began to log request bodies.
func runawayLogs(s *story) {
	t := s.newTable(design{
		catalog: ingestCatalog, name: "logs.api_requests", comment: "One row for each request to the public API",
		columns: []column{
			keyColumn("request_id"), timeColumn("received_at"), tokenColumn("trace_id", 32), numberedColumn("route", "/v2/orders/", 9e6),
			choiceColumn("status", "200 200 200 200 201 304 404 500"), intColumn("latency_ms", 900),
		},
		partitioning: byTime("day", "received_at"),
		retention:    5 * day,
	})
	shipper := s.spark("api-log-shipper")
	t.backfill(shipper, 30, 140000)
	t.appendDaily(time.Hour, shipper, 6000)
	s.every(day, day+3*time.Hour, forever, func(at time.Time) {
		t.deleteBefore(at, s.trino("svc_retention"), at.Truncate(day).Add(-30*day))
	})
	s.watched(84*day+15*time.Hour, func(at time.Time) { t.addColumn(at, tokenColumn("request_body", 768)) })
}

// rollingWindow deletes as much as it adds, and so costs the same every month.
func rollingWindow(s *story) {
	t := s.newTable(design{
		catalog: ingestCatalog, name: "shop.inventory_levels", comment: "Stock by product and warehouse, for three weeks",
		columns: []column{
			keyColumn("change_id"), timeColumn("counted_at"), regionColumn(), numberedColumn("sku", "SKU-", 80000),
			intColumn("on_hand", 2000), tokenColumn("batch", 32),
		},
		partitioning: byTime("day", "counted_at"),
		retention:    4 * day,
	})
	t.appendDaily(time.Hour, s.kafkaConnect("inventory-sink"), 4500)
	s.every(expiryPeriod, firstExpiry-time.Hour, forever, func(at time.Time) {
		t.deleteBefore(at, s.trino("svc_retention"), at.Truncate(day).Add(-3*week))
	})
}

// untracedFeeds are written by scripts that leave no name, one in format version 1.
func untracedFeeds(s *story) {
	prices := s.newTable(design{
		catalog: ingestCatalog, name: "partners.price_feed", comment: "Competitors' prices, delivered weekly",
		columns: []column{
			keyColumn("offer_id"), timeColumn("seen_at"), numberedColumn("sku", "SKU-", 80000), moneyColumn("price"), tokenColumn("url_hash", 32),
		},
		formatVersion: 1,
	})
	s.every(week, 9*time.Hour, forever, func(at time.Time) {
		prices.append(at, untraced, prices.newRows(s.volume(at, 7000), at, week), 1)
	})

	tickets := s.newTable(design{
		catalog: analyticsCatalog, name: "crm.support_tickets", comment: "Exported from the help desk",
		columns: []column{
			keyColumn("ticket_id"), timeColumn("opened_at"), longColumn("customer_id", 4e4),
			choiceColumn("topic", "delivery refund account damaged other"), tokenColumn("transcript", 256),
		},
		retention: 2 * week, declaredWriter: "helpdesk-export",
	})
	tickets.backfill(untraced, 365, 6000)
	s.every(3*day, 2*day+18*time.Hour, forever, func(at time.Time) {
		tickets.append(at, untraced, tickets.newRows(s.volume(at, 200), at, 3*day), 1)
	})
}
