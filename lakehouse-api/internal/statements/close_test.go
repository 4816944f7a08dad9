package statements_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/statements"
)

func TestChangesAfterACloseBecomeAdjustmentsAndAreBilledOnce(t *testing.T) {
	l, sales, growth, book := twoTeams(t)
	l.on("04-21").write("orders", "ingest", 150)
	l.on("05-02").close("04")
	frozen := func() []string {
		var bodies []string
		for _, path := range []string{"", fmt.Sprint("/teams/", sales), "/export", "/export?format=focus"} {
			bodies = append(bodies, l.api.Do(http.MethodGet, "/statements/2026-04"+path, nil).Expect(http.StatusOK).Body)
		}
		return bodies
	}
	before := frozen()
	require.Empty(t, l.adjustments("05"))

	// The commit is collected late: 150 GiB for 10 days at 0.02.
	l.sweep()
	require.Equal(t, []string{"Sales correction 2026-04 orders usage 1.00"}, l.adjustments("05"))
	// The price turns out to have been 0.03 from the 16th: 0.01 more on 200 and on 300 GiB-months.
	l.priceLake(book, object{"to": "2026-04-16", "per_gib_month": "0.02"}, object{"from": "2026-04-16", "per_gib_month": "0.03"})
	require.Len(t, l.adjustments("05"), 3)
	// And clicks to have been Sales' from the 26th: 100 GiB-months at the new price.
	l.own("clicks", sales, "04-26")
	corrections := []string{
		"Sales correction 2026-04 orders usage 1.00", "Sales correction 2026-04 orders price 2.00", "Growth correction 2026-04 clicks price 3.00",
		"Sales correction 2026-04 clicks owner 3.00", "Growth correction 2026-04 clicks owner -3.00",
	}
	require.ElementsMatch(t, corrections, l.adjustments("05"))

	l.on("06-01").close("05")
	require.ElementsMatch(t, corrections, l.adjustments("05"))
	require.Equal(t, "6.00", l.month("05").Adjustments)
	require.Empty(t, l.adjustments("06"))

	// Undoing a change that has been billed bills the opposite.
	l.send(http.MethodPost, "/owners", object{"tables": []int64{l.idOf("/tables", "clicks")}, "team_id": growth, "from": "2026-04-26", "to": "2026-05-01"})
	require.ElementsMatch(t, []string{"Sales correction 2026-04 clicks owner -3.00", "Growth correction 2026-04 clicks owner 3.00"}, l.adjustments("06"))

	l.send(http.MethodPut, fmt.Sprint("/teams/", sales), object{"name": "Revenue"})
	l.send(http.MethodDelete, fmt.Sprint("/price-books/", book), nil)
	l.tables["purchases"] = l.tables["orders"]
	delete(l.tables, "orders")
	l.sweep()
	require.Equal(t, before, frozen())
}

func TestRulesAndTheDefaultPriceDoNotReachAClosedMonth(t *testing.T) {
	l := newLake(t, billing.Config{})
	l.write("orders", "", 1000)
	l.on("05-01").sweep()
	l.close("04")
	sales := l.team("Sales")
	l.send(http.MethodPost, "/owner-rules", object{"name": "orders", "team_id": sales})
	l.send(http.MethodPut, "/settings/billing", object{"currency": "USD", "per_gib_month": "0.05", "time_zone": "UTC"})
	l.on("06-01")
	require.Empty(t, l.adjustments("05"))
	may := l.statement("05", sales)
	require.Equal(t, []string{"23.00", "50.00", "0.00"}, []string{l.statement("04", 0).Total, may.Total, may.PreviousStorage})
	l.api.Do(http.MethodGet, fmt.Sprint("/statements/2026-04/teams/", sales), nil).Problem(server.CodeNotFound)
}

func TestAWaiverCancelsOnlyWhatItCovered(t *testing.T) {
	l, _, _, book := twoTeams(t)
	l.on("05-01").close("04")
	l.priceLake(book, object{"per_gib_month": "0.03"})
	waiver := object{"for_month": "2026-04", "table_id": l.idOf("/tables", "orders"), "reason": "Agreed with Sales"}
	id := l.send(http.MethodPost, "/statements/2026-05/waivers", waiver)
	require.Equal(t, []string{"Growth correction 2026-04 clicks price 6.00"}, l.adjustments("05"))
	l.api.Do(http.MethodPost, "/statements/2026-05/waivers", waiver).Problem(server.CodeConflict)
	l.send(http.MethodDelete, fmt.Sprint("/statements/2026-05/waivers/", id), nil)
	require.Len(t, l.adjustments("05"), 2)

	id = l.send(http.MethodPost, "/statements/2026-05/waivers", waiver)
	l.on("06-01").close("05")
	l.api.Do(http.MethodDelete, fmt.Sprint("/statements/2026-05/waivers/", id), nil).Problem(server.CodeConflict)
	kept := items[statements.Waiver](l, "/statements/2026-05/waivers")[0]
	require.Equal(t, []string{"3.00", "prod.db.orders", "Agreed with Sales", "admin"}, []string{kept.Amount, kept.Table, kept.Reason, kept.CreatedBy})
	require.Empty(t, l.adjustments("06"))

	inApril := func(price string) {
		l.priceLake(book, object{"to": "2026-05-01", "per_gib_month": price}, object{"from": "2026-05-01", "per_gib_month": "0.03"})
	}
	inApril("0.04")
	require.Equal(t, []string{"Growth correction 2026-04 clicks price 6.00", "Sales correction 2026-04 orders price 3.00"}, l.adjustments("06"))
	inApril("0.02")
	require.Equal(t, []string{"Growth correction 2026-04 clicks price -6.00"}, l.adjustments("06"), "Sales never paid the rise, and gets no refund")
}

func TestManualAdjustments(t *testing.T) {
	l, sales, _, _ := twoTeams(t)
	l.on("05-01")
	const path = "/statements/2026-04/adjustments"
	for field, wrong := range map[string][]any{
		"team_id": {99, -1}, "amount": {"0", "1.005", "1,000", "$5", "1e3", ""}, "reason": {" "}, "for_month": {"2026-05", "April", "0001-01"},
	} {
		for _, value := range wrong {
			body := object{"team_id": sales, "amount": "1", "reason": "why"}
			body[field] = value
			require.Equal(t, "body."+field, l.api.Do(http.MethodPost, path, body).Problem(server.CodeInvalid).Errors[0].Location, value)
		}
	}
	credit := object{"team_id": sales, "amount": "-7.5", "reason": "Our migration doubled it"}
	add := func() string {
		return fmt.Sprint(path, "/", servertest.Decode[statements.StatementLine](l.api.Do(http.MethodPost, path, credit).Expect(http.StatusCreated)).AdjustmentID)
	}
	mistake, kept := add(), add()
	l.send(http.MethodDelete, mistake, nil)
	l.api.Do(http.MethodDelete, mistake, nil).Problem(server.CodeNotFound)

	charged, idle := l.team("Charged"), l.team("Idle")
	l.send(http.MethodPost, path, object{"team_id": charged, "amount": "2", "reason": "A last charge"})
	l.api.Do(http.MethodDelete, fmt.Sprint("/teams/", charged), nil).Problem(server.CodeConflict)
	require.Equal(t, "stranded", l.on("06-01").month("05").Obstacle.Code, "a first close of May would skip them")
	l.close("04")
	require.Equal(t, []string{"Sales manual 2026-04 -7.50", "Charged manual 2026-04 2.00"}, l.adjustments("04"))
	l.send(http.MethodDelete, fmt.Sprint("/teams/", idle), nil)
	require.Equal(t, "Idle", l.statement("04", idle).Team)
	require.Equal(t, "-1.50", l.statement("04", sales).Total)
	l.api.Do(http.MethodDelete, kept, nil).Problem(server.CodeConflict)
	l.api.Do(http.MethodPost, path, credit).Problem(server.CodeConflict)
}

func TestACloseIsRefusedUnlessItIsWhatWasReviewed(t *testing.T) {
	l, sales, _, book := twoTeams(t)
	refused := func(month string, body object) string {
		return l.api.Do(http.MethodPost, "/statements/2026-"+month+"/close", body).Problem(server.CodeConflict).Detail
	}
	reviewed := l.on("05-01").month("04")
	l.own("clicks", sales, "01-01")
	require.Contains(t, refused("04", object{"total": reviewed.Total, "fingerprint": reviewed.Fingerprint}), "teams' totals have changed")
	l.priceLake(book, object{"per_gib_month": "0.03"})
	require.Contains(t, refused("04", object{"total": reviewed.Total}), "now 27.00 USD, not the 18.00")
	l.api.As(servertest.GuestToken).Do(http.MethodPost, "/statements/2026-04/close", object{"total": "27"}).Problem(server.CodeForbidden)
	require.Equal(t, statements.Ended, l.month("04").State)

	l.close("04")
	l.api.As(servertest.GuestToken).Do(http.MethodGet, "/statements/2026-04/export", nil).Problem(server.CodeForbidden)
	l.on("07-01")
	require.Contains(t, refused("04", object{"total": "27"}), "closed already")
	require.Contains(t, refused("03", object{"total": "27"}), "closed already")
	require.Contains(t, refused("06", object{"total": "27"}), "close 2026-05 first")
	require.Equal(t, []statements.BillingMonth{
		{Month: "2026-07", State: statements.Accruing}, {Month: "2026-06", State: statements.Ended}, {Month: "2026-05", State: statements.Ended},
		{Month: "2026-04", State: statements.Closed, Total: "27.00"}, {Month: "2026-03", State: statements.Unbilled},
	}, items[statements.BillingMonth](l, "/statements"))
	for _, month := range []string{"2026-08", "2026-13", "2026-4", "2026-04-01"} {
		l.api.Do(http.MethodGet, "/statements/"+month, nil).Problem(server.CodeInvalid)
	}
}

func TestAMonthEndsInTheBillingTimeZone(t *testing.T) {
	l := newLake(t, billing.Config{TimeZone: "America/New_York"})
	l.write("orders", "", 100)
	l.sweep()
	l.now = l.on("05-01").now.Add(4*time.Hour - time.Millisecond)
	require.Contains(t, l.api.Do(http.MethodPost, "/statements/2026-04/close", object{"total": "2.30"}).Problem(server.CodeConflict).Detail, "has not ended")
	l.now = l.now.Add(time.Millisecond)
	l.close("04")
	row := l.file("/statements/2026-04/export?format=focus")[0]
	require.Equal(t, []string{"2026-04-01T04:00:00Z", "2026-05-01T04:00:00Z", "2.3"}, []string{row["BillingPeriodStart"], row["BillingPeriodEnd"], row["BilledCost"]})
}

func TestReplicasThatCloseDuringASweepBillEveryByteOnce(t *testing.T) {
	l, _, _, _ := twoTeams(t)
	l.on("04-16").write("orders", "ingest", 300)
	l.on("05-01")
	// One of the totals is right, whether the sweep comes first or not.
	var closing sync.WaitGroup
	statuses := make(chan int, 5)
	for _, total := range []string{"18.00", "21.00", "18.00", "21.00"} {
		replica := l.replica()
		closing.Go(func() {
			statuses <- replica.Do(http.MethodPost, "/statements/2026-04/close", object{"total": total}).Status
		})
	}
	l.sweep()
	closing.Wait()
	statuses <- l.api.Do(http.MethodPost, "/statements/2026-04/close", object{"total": "21.00"}).Status
	close(statuses)
	counts := map[int]int{}
	for status := range statuses {
		counts[status]++
	}
	require.Equal(t, map[int]int{http.StatusOK: 1, http.StatusConflict: 4}, counts)
	require.Equal(t, "21.00", number(l.month("04").Total).Add(number(l.month("05").Adjustments)).StringFixed(2))
}
