// Package audit records who changed what.
package audit

import (
	"context"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
)

// OK is the outcome of a change that was made. Any other is an error code.
const OK = "ok"

// The actors that are not users.
const (
	CommandLine = "(command line)"
	ConfigFile  = "(config file)"
)

// Event is one attempt to change something. It never holds a secret.
type Event struct {
	ID      int64
	AtMS    int64 `gorm:"column:at_ms"`
	Actor   string
	Address string
	Action  string
	Target  string
	Outcome string
	Details map[string]string `gorm:"serializer:json"`
}

// TableName tells GORM where events are kept.
func (Event) TableName() string { return "audit_events" }

// Record appends an event, even if the request behind it has been abandoned.
func Record(ctx context.Context, db *database.DB, event Event) error {
	event.AtMS = time.Now().UnixMilli()
	if event.Details == nil {
		event.Details = map[string]string{}
	}
	return db.Write(context.WithoutCancel(ctx), func(tx *gorm.DB) error {
		return tx.Create(&event).Error
	})
}
