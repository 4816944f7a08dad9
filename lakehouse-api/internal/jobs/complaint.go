package jobs

import (
	"log/slog"
	"time"
)

const complaintInterval = 30 * time.Second

// Complaint logs the failures of a loop, which during an outage come several times a second.
type Complaint struct {
	Logger  *slog.Logger
	Message string
	last    time.Time
}

// Note logs an error, unless it is nil or one was logged a moment ago.
func (c *Complaint) Note(err error) {
	if err != nil && time.Since(c.last) >= complaintInterval {
		c.Logger.Error(c.Message, "error", err)
		c.last = time.Now()
	}
}
