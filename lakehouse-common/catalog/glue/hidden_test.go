package glue

import (
	"sync/atomic"
	"testing"

	"lakehouse/common/catalog/catalogtest"
)

// A federated database answers so when its connection is gone.
func TestADatabaseIsDroppedOnlyIfItIsNoLongerListed(t *testing.T) {
	for _, isDropped := range []bool{false, true} {
		var asked atomic.Bool
		opened := standIn(t, nil, func(_ string, input request) any {
			databases := []object{{"Name": "sales"}, {"Name": "hr"}}
			if input.DatabaseName == "hr" {
				asked.Store(true)
				return refusal{400, notFound, "Connection not found"}
			}
			if isDropped && asked.Load() {
				databases = databases[:1]
			}
			return object{"DatabaseList": databases, "TableList": []object{iceberg("t")}}
		})
		if isDropped {
			catalogtest.ExpectTables(t, opened, "sales.t")
			continue
		}
		_, err := opened.List(t.Context())
		catalogtest.ExpectFailure(t, err, "listing the database hr")
		catalogtest.ExpectTablesExcluding(t, opened, []string{"hr"}, "sales.t")
	}
}
