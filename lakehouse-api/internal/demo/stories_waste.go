package demo

import (
	"time"

	"lakehouse/common/tablegen"
)

// dailyOverwrite is rebuilt every night and keeps three weeks of snapshots, so
// its history costs some twenty times what its live data does.
func dailyOverwrite(s *story) {
	t := s.newTable(design{
		catalog: analyticsCatalog, name: "marts.customer_360", comment: "One row a customer, rebuilt every night",
		columns: []column{
			keyColumn("customer_id"), timeColumn("built_at"), regionColumn(), moneyColumn("lifetime_value"),
			doubleColumn("churn_risk", 1), choiceColumn("segment", "new loyal lapsing lost"), tokenColumn("profile", 128),
		},
		retention: 3 * week,
	})
	job, customers := s.spark("customer-360-rebuild"), 9000
	s.every(day, 3*time.Hour, forever, func(at time.Time) {
		customers += s.volume(at, 30)
		t.overwrite(at, job, t.rebuiltRows(at, customers), 2)
	})
}

// forgottenTag was tagged before most of its data was thrown out. The tag is
// still there, and holds on to all of it.
func forgottenTag(s *story) {
	t := s.newTable(design{
		catalog: analyticsCatalog, name: "ml.training_features", comment: "Features for the ranking model",
		properties: map[string]string{ownerProperty: "machine-learning"},
		columns: []column{
			keyColumn("example_id"), timeColumn("observed_at"), longColumn("customer_id", 4e4),
			doubleColumn("label", 1), tokenColumn("features", 256),
		},
		retention: week,
	})
	job := s.spark("feature-builder")
	s.at(time.Hour, func(at time.Time) { t.overwrite(at, job, t.rebuiltRows(at, 95000), 8) })
	s.watched(17*day+16*time.Hour, func(at time.Time) { s.check(t.SetTag(at, "before-v2-features", t.Current().ID)) })
	s.every(2*week, 18*day+5*time.Hour, forever, func(at time.Time) { t.overwrite(at, job, t.rebuiltRows(at, 16000), 2) })
}

// experimentBranch tries another model on a branch, which has files of its own.
func experimentBranch(s *story) {
	t := s.newTable(design{
		catalog: analyticsCatalog, name: "ml.recommendations", comment: "Products to suggest to each customer",
		properties: map[string]string{ownerProperty: "ml"},
		columns: []column{
			keyColumn("suggestion_id"), timeColumn("scored_at"), longColumn("customer_id", 4e4),
			numberedColumn("sku", "SKU-", 80000), doubleColumn("score", 1), tokenColumn("embedding", 128),
		},
		retention: 5 * day,
	})
	s.every(week, 6*time.Hour, forever, func(at time.Time) {
		t.overwrite(at, dated(s.spark("recommender")), t.rebuiltRows(at, 14000), 2)
	})
	const branch = "two-tower-experiment"
	s.watched(71*day+10*time.Hour, func(at time.Time) { s.check(t.SetBranch(at, branch, t.Current().ID)) })
	s.watchedEvery(week, 72*day+13*time.Hour, forever, func(at time.Time) {
		t.commit(tablegen.Commit{
			At: at, Branch: branch, Summary: s.spark("recommender-experiment")(at),
			Add: t.writeRows(at, t.newRows(12000, at, time.Hour), 1),
		})
	})
}

// droppedTable is a migration's working copy. It leaves the catalog after a
// month, and its history stays in the ledger.
func droppedTable(s *story) {
	t := s.newTable(design{
		catalog: analyticsCatalog, name: "staging.orders_migration", comment: "Working copy for the order system's migration",
		columns: orderColumns(), partitioning: byTime("month", "ordered_at"), created: 34*day + 9*time.Hour,
	})
	s.every(day, 34*day+20*time.Hour, 38*day, func(at time.Time) {
		t.append(at, s.spark("orders-migration"), t.newRows(45000, at, 90*day), 1)
	})
	s.watched(66*day+11*time.Hour, func(time.Time) { t.dropped = true })
}

// abandonedArchive was loaded once, and has cost the same every day since.
func abandonedArchive(s *story) {
	t := s.newTable(design{
		catalog: analyticsCatalog, name: "archive.legacy_orders", comment: "Orders from the previous shop system",
		columns: orderColumns(), partitioning: byTime("month", "ordered_at"),
	})
	t.backfill(s.trino("svc_archive"), 3*365, 100000)
}
