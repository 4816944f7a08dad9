package statements_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/server"
	"lakehouse/api/internal/statements"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// pile adds bytes that are no table's to the store, from now on.
func (l *lake) pile(gibibytes int64) {
	require.NoError(l, l.db.Write(l.Context(), func(tx *gorm.DB) error {
		path := filepath.Join(l.folder, "lake", "hive")
		prefix, err := usage.PrefixOf(tx, path)
		require.NoError(l, err)
		require.NoError(l, tx.Exec("INSERT INTO other_piles (id, kind, path, prefix) VALUES (1, 'hive', ?, ?)", path, prefix).Error)
		return tx.Exec("INSERT INTO usage_by_pile (pile_id, storage_class, day, bytes, late_days, late_ms) VALUES (1, '', ?, ?, 0, 0)",
			cost.Calendar{}.DayAt(l.now.UnixMilli()), gibibytes*gib).Error
	}))
}

func (l *lake) reconciliation() string {
	store := items[statements.StoreReconciliation](l, "/statements/2026-04/invoices")[0]
	return fmt.Sprintf("%s = %s + %s + %s; billed %s, due %s in %s",
		store.Invoice.Amount, store.Iceberg, store.Other, store.Invoice.Remainder, store.Billed, store.Due, store.DueIn)
}

func TestAnInvoiceIsIcebergPlusOtherBytesPlusARemainder(t *testing.T) {
	l, sales, _, book := twoTeams(t)
	l.pile(100)
	path := fmt.Sprint("/statements/2026-04/invoices/", book)
	l.on("04-30").api.Do(http.MethodPut, path, object{"amount": "21"}).Problem(server.CodeConflict)
	l.on("05-03").api.Do(http.MethodPut, path, object{"amount": "-1"}).Problem(server.CodeInvalid)
	l.api.Do(http.MethodPut, "/statements/2026-04/invoices/99", object{"amount": "1"}).Problem(server.CodeNotFound)

	l.send(http.MethodPut, path, object{"amount": "19"})
	require.Equal(t, "19.00 = 18.00 + 2.00 + -1.00; billed 0.00, due 0.00 in 2026-04", l.reconciliation())
	require.Empty(t, l.adjustments("04"))
	l.send(http.MethodPut, path, object{"amount": "19", "share": true})
	require.Equal(t, []string{"Sales share 2026-04 -0.33", "Growth share 2026-04 -0.67"}, l.adjustments("04"))

	l.send(http.MethodPut, path, object{"amount": "21", "share": true, "reference": "INV-7"})
	l.close("04")
	require.Equal(t, "21.00 = 18.00 + 2.00 + 1.00; billed 1.00, due 0.00 in 2026-05", l.reconciliation())
	statement := l.statement("04", sales)
	require.Equal(t, []string{"0.33", "6.33", "INV-7"}, []string{statement.Shared, statement.Total, statement.Lines.Items[1].Note})
	require.Empty(t, l.adjustments("05"))
}

func TestAnInvoiceThatArrivesAfterTheCloseIsSharedInTheNextMonth(t *testing.T) {
	l, _, _, book := twoTeams(t)
	l.on("04-16").write("orders", "ingest", 600)
	l.on("05-01").close("04")
	path := fmt.Sprint("/statements/2026-04/invoices/", book)
	l.send(http.MethodPut, path, object{"amount": "27", "share": true})
	require.Equal(t, "18.00", l.month("04").Total)
	require.Equal(t, []string{"Sales share 2026-04 3.00", "Growth share 2026-04 6.00"}, l.adjustments("05"))
	l.on("06-01").close("05")
	require.Empty(t, l.adjustments("06"))

	// 6.00 of the remainder turns out to be Sales' own bytes, so it is taken back from the shares.
	l.sweep()
	require.Equal(t, "27.00 = 24.00 + 0.00 + 3.00; billed 9.00, due -6.00 in 2026-06", l.reconciliation())
	require.Equal(t, []string{
		"Sales correction 2026-04 orders usage 6.00", "Sales share 2026-04 -1.50", "Growth share 2026-04 -4.50", "Sales correction 2026-05 orders usage 12.00",
	}, l.adjustments("06"))

	l.send(http.MethodDelete, path, nil)
	require.Subset(t, l.adjustments("06"), []string{"Sales share 2026-04 -3.00", "Growth share 2026-04 -6.00"})
	l.api.Do(http.MethodDelete, path, nil).Problem(server.CodeNotFound)
	l.api.Do(http.MethodPut, fmt.Sprint("/statements/2026-03/invoices/", book), object{"amount": "9", "share": true}).Problem(server.CodeInvalid)
}

func TestAStoreWithNoPriceIsSharedByBytes(t *testing.T) {
	l, _, _, book := twoTeams(t)
	l.priceLake(book, object{"per_gib_month": "0"})
	l.on("05-01").send(http.MethodPut, fmt.Sprint("/statements/2026-04/invoices/", book), object{"amount": "100", "share": true})
	require.Equal(t, []string{"Sales share 2026-04 33.33", "Growth share 2026-04 66.67"}, l.adjustments("04"))
}
