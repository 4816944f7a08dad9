package scans

import (
	"strings"
	"sync"

	"lakehouse/common/fault"
	"lakehouse/common/inventory"
	"lakehouse/common/storage"
)

// failuresToGiveUp is how many tables in a row must find a server down. Each has been through its driver's retries.
const failuresToGiveUp = 8

// outages keeps a scan of many tables from waiting out a timeout for each. One bucket can be down alone.
type outages struct {
	mutex sync.Mutex
	// inARow holds, for each bucket or cluster, the outages since its last table that was answered.
	inARow map[string][]error
	// failures counts the tables that an outage failed.
	failures int
	last     error
}

// guard runs the scan of a table that has a file at path, unless its server has been given up on.
func (o *outages) guard(path string, scan func() (*inventory.Reconciliation, error)) (found *inventory.Reconciliation, err error) {
	scheme, rest, _ := strings.Cut(storage.Identity(path), "://")
	server, _, _ := strings.Cut(rest, "/")
	if server != "" {
		server = scheme + "://" + server
	}
	o.mutex.Lock()
	earlier := o.inARow[server]
	o.mutex.Unlock()
	if len(earlier) >= failuresToGiveUp {
		err = earlier[len(earlier)-1]
	} else {
		found, err = scan()
	}

	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !fault.IsOutage(err) {
		delete(o.inARow, server)
		return found, err
	}
	if o.inARow == nil {
		o.inARow = map[string][]error{}
	}
	if o.failures, o.last = o.failures+1, err; len(o.inARow[server]) < failuresToGiveUp {
		o.inARow[server] = append(o.inARow[server], err)
	}
	return nil, err
}
