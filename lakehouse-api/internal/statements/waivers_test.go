package statements_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
)

// billedApril has billed Sales 6.00 for 300 GiB at 0.02. reprice changes April's price and no other month's.
func billedApril(t *testing.T) (l *lake, reprice func(string), waive func(month string)) {
	l = newLake(t, billing.Config{})
	l.write("orders", "ingest", 300)
	l.sweep()
	l.own("orders", l.team("Sales"), "01-01")
	book := l.priceLake(0, object{"per_gib_month": "0.02"})
	l.on("05-01").close("04")
	reprice = func(price string) {
		l.priceLake(book, object{"to": "2026-05-01", "per_gib_month": price}, object{"from": "2026-05-01", "per_gib_month": "0.02"})
	}
	waive = func(month string) {
		l.send(http.MethodPost, "/statements/2026-"+month+"/waivers", object{"for_month": "2026-04", "reason": "Agreed"})
	}
	return l, reprice, waive
}

func TestWhatWasBilledOnTopOfAWaiverIsRefundedWhenItIsUndone(t *testing.T) {
	l, reprice, waive := billedApril(t)
	reprice("0.03")
	waive("05")
	reprice("0.04")
	l.on("06-01").close("05")
	require.Equal(t, []string{"Sales correction 2026-04 orders price 3.00"}, l.adjustments("05"))
	for _, price := range []string{"0.03", "0.025", "0.02"} {
		reprice(price)
		require.Equal(t, []string{"Sales correction 2026-04 orders price -3.00"}, l.adjustments("06"), price)
	}
}

func TestAWaiverOnTopOfABilledCorrectionLeavesThatBilled(t *testing.T) {
	l, reprice, waive := billedApril(t)
	reprice("0.03")
	l.on("06-01").close("05")
	reprice("0.04")
	waive("06")
	l.on("07-01").close("06")
	reprice("0.03")
	require.Empty(t, l.adjustments("07"))
	reprice("0.02")
	require.Equal(t, []string{"Sales correction 2026-04 orders price -3.00"}, l.adjustments("07"))
}

func TestWaiversOfAChargeAndOfACreditBothHold(t *testing.T) {
	l, reprice, waive := billedApril(t)
	reprice("0.03")
	waive("05")
	reprice("0.01")
	waive("05")
	require.Empty(t, l.adjustments("05"))
	reprice("0.03")
	require.Empty(t, l.adjustments("05"))
}

func TestATeamIsNeverCreditedWhatAWaiverSparedIt(t *testing.T) {
	l, reprice, waive := billedApril(t)
	reprice("0.03")
	waive("05")
	l.own("orders", l.team("Growth"), "04-01")
	moved := []string{"Growth correction 2026-04 orders owner 9.00", "Sales correction 2026-04 orders owner -6.00"}
	require.Equal(t, moved, l.adjustments("05"))
	l.on("06-01").close("05")
	require.Empty(t, l.adjustments("06"))

	l.own("orders", l.idOf("/teams", "Sales"), "04-01")
	require.Equal(t, []string{"Growth correction 2026-04 orders owner -9.00", "Sales correction 2026-04 orders owner 6.00"}, l.adjustments("06")[:2])
}

func TestACreditThatAWaiverCutShortCanBeWaivedWhole(t *testing.T) {
	l, reprice, waive := billedApril(t)
	reprice("0.03")
	waive("05")
	l.own("orders", l.team("Growth"), "04-01")
	waive("05")
	require.Empty(t, l.adjustments("05"))
}
