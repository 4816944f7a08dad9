package statements_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/server/servertest"
)

type row = map[string]string

func column(name string) func(row) string { return func(r row) string { return r[name] } }

// checkFocus holds rows to the rules that FOCUS 1.2 has for these columns.
func checkFocus(t *testing.T, rows []row) {
	require.NotEmpty(t, rows)
	for _, r := range rows {
		for _, name := range strings.Fields(`BillingAccountId BillingAccountName BillingCurrency ChargeDescription ChargeFrequency
			InvoiceIssuerName ProviderName PublisherName ServiceCategory ServiceName ServiceSubcategory`) {
			require.NotEmpty(t, r[name], name)
		}
		for _, name := range strings.Fields("BilledCost EffectiveCost ListCost ContractedCost") {
			require.Regexp(t, `^-?\d+(\.\d+)?$`, r[name], name)
		}
		for _, period := range []string{"BillingPeriod", "ChargePeriod"} {
			require.Regexp(t, `^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ){2}$`, r[period+"Start"]+r[period+"End"])
			require.Less(t, r[period+"Start"], r[period+"End"])
		}
		require.Contains(t, []string{"Usage", "Adjustment"}, r["ChargeCategory"])
		require.Contains(t, r, "ChargeClass")
		require.Contains(t, []string{"", "Correction"}, r["ChargeClass"])
		if r["ChargeCategory"] == "Usage" && r["ChargeClass"] == "" {
			require.Equal(t, number(r["ListCost"]).String(), number(r["ListUnitPrice"]).Mul(number(r["PricingQuantity"])).String())
			require.Equal(t, []string{"GiB-Months", "GiB-Months"}, []string{r["PricingUnit"], r["ConsumedUnit"]})
			require.NotEmpty(t, r["ConsumedQuantity"])
		} else {
			require.Empty(t, r["PricingQuantity"]+r["PricingUnit"]+r["ConsumedQuantity"]+r["ConsumedUnit"])
			require.Equal(t, r["BilledCost"], r["ListCost"])
		}
		require.Equal(t, r["ResourceId"] == "", r["ResourceType"] == "")
		require.Equal(t, r["SubAccountId"] == "", r["SubAccountName"] == "")
	}
}

func TestExportsAddUpAndKeepNamesAsText(t *testing.T) {
	l, sales, _, book := twoTeams(t)
	const name = `=HYPERLINK("x"); 销售`
	l.send(http.MethodPut, fmt.Sprint("/teams/", sales), object{"name": name})
	l.on("05-01").close("04")
	l.priceLake(book, object{"per_gib_month": "0.01"})
	l.send(http.MethodPut, fmt.Sprint("/statements/2026-04/invoices/", book), object{"amount": "12", "share": true})
	l.send(http.MethodPost, "/statements/2026-05/adjustments", object{"team_id": sales, "amount": "-1.25", "reason": "@SUM(A1)"})
	l.on("06-01")
	disposition := func(query string) string {
		return l.api.Do(http.MethodGet, "/statements/2026-05/export"+query, nil).Header.Get("Content-Disposition")
	}
	require.Equal(t, `attachment; filename="statements-2026-05-draft.csv"`, disposition(""))
	require.Empty(t, l.file("/statements/2026-05/export?format=focus")[0]["InvoiceId"])
	l.close("05")
	require.Equal(t, fmt.Sprintf(`attachment; filename="statement-2026-05-T%d-focus.csv"`, sales), disposition(fmt.Sprint("?format=focus&team=", sales)))

	// 9.00 of storage, 9.00 back for April's price, a remainder of 3.00 and the credit.
	require.Equal(t, "1.75", l.month("05").Total)
	require.Equal(t, "1.75", sum(l.file("/statements/2026-05/export"), column("amount")).String())
	whole := l.file("/statements/2026-05/export?format=focus")
	require.Equal(t, "1.75", sum(whole, column("BilledCost")).String())
	checkFocus(t, whole)

	var got []string
	for _, r := range l.file(fmt.Sprint("/statements/2026-05/export?format=focus&team=", sales)) {
		require.Equal(t, []string{"'" + name, fmt.Sprint("2026-05-T", sales), "1"}, []string{r["SubAccountName"], r["InvoiceId"], r["x_StatementUnscanned"]})
		got = append(got, strings.Join([]string{r["ChargeCategory"], r["ChargeClass"], r["ChargePeriodStart"][:7], r["BilledCost"], r["x_Note"]}, "|"))
	}
	require.Equal(t, []string{"Usage||2026-05|3|", "Usage|Correction|2026-04|-3|", "Adjustment|Correction|2026-04|1|", "Adjustment||2026-05|-1.25|'@SUM(A1)"}, got)
	credit := l.file(fmt.Sprint("/statements/2026-05/export?team=", sales))[3]
	require.Equal(t, []string{"'" + name, "'@SUM(A1)", "-1.25", "", "final"}, []string{credit["team"], credit["note"], credit["amount"], credit["rate"], credit["status"]})
}

func TestCostsAsFocusHaveTheSameTotal(t *testing.T) {
	l, sales, _, _ := twoTeams(t)
	l.on("05-03")
	for _, grouping := range []string{"table&step=day", "team&step=month", "class&limit=1"} {
		path := "/costs?from=2026-03-15&to=2026-05-02&group_by=" + grouping
		rows := l.file(path + "&format=focus")
		checkFocus(t, rows)
		require.Equal(t, servertest.Get[billing.Costs](l.api, path).Total, sum(rows, column("BilledCost")).String())
	}
	april := l.file(fmt.Sprint("/costs?from=2026-04-16&to=2026-05-01&step=month&group_by=team&class=live&format=focus&team=", sales))[0]
	require.Equal(t, []string{"Sales", "150", "0.02", "3", "2026-04-01T00:00:00Z", "2026-04-16T00:00:00Z"}, []string{
		april["SubAccountName"], april["PricingQuantity"], april["ListUnitPrice"], april["BilledCost"], april["BillingPeriodStart"], april["ChargePeriodStart"],
	})
}
