package budgets_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/budgets"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/teams"
	"lakehouse/api/internal/teams/teamstest"
	"lakehouse/common/tablegen"
)

const gib = teamstest.GiB

func forecast(l *teamstest.Lake, query string) (budgets.Forecast, map[string]budgets.TeamForecast) {
	found := servertest.Get[budgets.Forecast](l.API, "/forecast"+query)
	byName, sum := map[string]budgets.TeamForecast{}, decimal.Zero
	for _, team := range found.Teams {
		byName[team.Name], sum = team, sum.Add(decimal.RequireFromString(team.Forecast))
	}
	require.Equal(l, found.Lake.Forecast, sum.String())
	return found, byName
}

// aboutGiBDays allows for the tables' metadata, which is some kilobytes. April has 30 days.
func aboutGiBDays(t *testing.T, want float64, amount string) {
	t.Helper()
	require.InDelta(t, want, decimal.RequireFromString(amount).InexactFloat64()*30, 0.05)
}

func price(l *teamstest.Lake, periods ...billing.PricePeriod) {
	l.API.Do(http.MethodPost, "/price-books", billing.PriceBookInput{Name: "disk", Prefixes: []string{l.Folder}, Periods: periods}).Expect(http.StatusCreated)
}

// growing holds 100 + d GiB on day d of April, up to the 21st, which has just begun.
func growing(t *testing.T) *teamstest.Lake {
	l := teamstest.New(t)
	l.On("2026-03-31").Append("db.growing", "etl", 100*gib)
	for day := 1; day <= 21; day++ {
		l.On(fmt.Sprintf("2026-04-%02d", day)).Append("db.growing", "etl", gib)
	}
	return l
}

func TestForecastFollowsTrendPriceAndOwner(t *testing.T) {
	l := growing(t)
	l.On("2026-03-31").Append("db.backfilled", "etl", 10*gib)
	l.On("2026-04-16").Append("db.backfilled", "etl", 60*gib)
	l.On("2026-04-21").Sweep()
	a, b := l.Team("A"), l.Team("B")
	l.Assign(teams.Assignment{TeamID: &a}, "db.growing")
	l.Assign(teams.Assignment{TeamID: &b, From: "2026-04-26"}, "db.growing")
	price(l, billing.PricePeriod{From: "2026-04-26", PerGiBMonth: "2"})

	found, byName := forecast(l, "")
	aboutGiBDays(t, 2210, byName["A"].Spent)    // 101 + … + 120
	aboutGiBDays(t, 2825, byName["A"].Forecast) // 101 + … + 125
	aboutGiBDays(t, 1280, byName["B"].Forecast) // 2 × (126 + … + 130)
	aboutGiBDays(t, 70, byName["B"].Growth)     // 2 × (5 + … + 9)
	aboutGiBDays(t, 1550, byName["(no owner)"].Forecast)
	require.Equal(t, servertest.Get[billing.Overview](l.API, "/overview").MonthToDate, found.Lake.Spent)

	past, _ := forecast(l.On("2026-05-02"), "?month=2026-04")
	require.True(t, past.Ended)
	require.Equal(t, past.Lake.Spent, past.Lake.Forecast)
}

func TestAFixedCostDoesNotGrow(t *testing.T) {
	l := growing(t)
	l.Sweep()
	price(l, billing.PricePeriod{FixedPerMonth: "900"})
	found, _ := forecast(l, "")
	require.Equal(t, "900", found.Lake.Forecast)
}

func TestARebuiltPastAndADropAreNoTrend(t *testing.T) {
	l := teamstest.New(t)
	l.On("2026-04-01").Append("db.nightly", "etl", 10*gib)
	table := l.Tables["db.nightly"]
	for day := 2; day <= 20; day++ {
		l.On(fmt.Sprintf("2026-04-%02d", day)).Commit("db.nightly", tablegen.Commit{
			Operation: tablegen.Overwrite, Add: []tablegen.File{{Size: 10 * gib, Records: 1}}, Remove: tablegen.Paths(table.Current().Files()),
		})
		l.Append("db.dropped", "etl", gib)
	}
	require.NoError(t, table.Expire(l.Now, table.OlderThan(l.Now.AddDate(0, 0, -7))...))
	l.Sweep()
	delete(l.On("2026-04-21").Tables, "db.dropped")
	l.Sweep()
	found, _ := forecast(l, "")
	require.True(t, found.CutShort)
	require.Equal(t, "0", found.Lake.Growth)
	aboutGiBDays(t, 800, found.Lake.Holding)
}

func TestBudgetsHoldFromTheirMonth(t *testing.T) {
	l := growing(t)
	l.Sweep()
	a := l.Team("A")
	l.Assign(teams.Assignment{TeamID: &a}, "db.growing")
	path := func(month string) string { return fmt.Sprintf("/teams/%d/budgets/%s", a, month) }
	status := func(query string) string {
		_, byName := forecast(l, query)
		return byName["A"].Status
	}
	// It has spent 73.67, and is forecast to spend 115.50.
	for _, step := range []struct {
		month  string
		amount *string
		want   string
	}{
		{"2026-05", new("1"), "none"}, {"2026-01", new("116"), "within"}, {"2026-02", new("115.00"), "forecast_over"},
		{"2026-04", nil, "none"}, {"2026-04", new("73"), "over"},
	} {
		l.API.Do(http.MethodPut, path(step.month), budgets.BudgetDraft{Amount: step.amount}).Expect(http.StatusOK)
		require.Equal(t, step.want, status(""), step)
	}
	require.Equal(t, "within", status("?month=2026-03"))
	l.API.Do(http.MethodDelete, path("2026-04"), nil).Expect(http.StatusNoContent)
	require.Equal(t, "forecast_over", status(""))
	require.Equal(t, budgets.Budget{Month: "2026-02", Amount: new("115")}, servertest.Get[server.Page[budgets.Budget]](l.API, fmt.Sprintf("/teams/%d/budgets", a)).Items[1])

	for _, amount := range []string{"-1", "1,500", "", "1e3"} {
		problem := l.API.Do(http.MethodPut, path("2026-04"), budgets.BudgetDraft{Amount: &amount}).Problem(server.CodeInvalid)
		require.Equal(t, "body.amount", problem.Errors[0].Location)
	}
	l.API.Do(http.MethodPut, path("2026-13"), budgets.BudgetDraft{}).Problem(server.CodeInvalid)
	l.API.Do(http.MethodPut, "/teams/99/budgets/2026-04", budgets.BudgetDraft{}).Problem(server.CodeNotFound)
	l.API.Do(http.MethodGet, "/forecast?month=2026-05", nil).Problem(server.CodeInvalid)
}
