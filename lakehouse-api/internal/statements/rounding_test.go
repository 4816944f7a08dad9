package statements

import (
	"fmt"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
)

func TestApportioning(t *testing.T) {
	for _, c := range []struct {
		total string
		exact []string
		want  string
	}{
		{"1.00", []string{"0.333333", "0.333333", "0.333333"}, "[0.34 0.33 0.33]"},
		{"0.01", []string{"0.004", "0.006", "0"}, "[0 0.01 0]"},
		{"0", []string{"1.234", "-1.234"}, "[1.23 -1.23]"},
		{"-1.00", []string{"-0.335", "-0.665"}, "[-0.33 -0.67]"},
		{"2.00", []string{"0.999999999999999999", "1.000000000000000001"}, "[1 1]"},
		// Totals that make up for earlier rounding.
		{"0.02", []string{"0.009"}, "[0.02]"},
		{"1.99", []string{"1.001", "1.002"}, "[0.99 1]"},
		{"0", nil, "[]"},
	} {
		var exact []decimal.Decimal
		for _, figure := range c.exact {
			exact = append(exact, decimal.RequireFromString(figure))
		}
		require.Equal(t, c.want, fmt.Sprint(minorUnit(2).apportion(decimal.RequireFromString(c.total), exact)), c.exact)
	}
}

func TestManySmallLinesDoNotMoveMoneyBetweenTeams(t *testing.T) {
	var lines []line
	for range 1000 {
		lines = append(lines, line{TeamID: 1, Exact: decimal.New(4, -3)}, line{TeamID: 2, Exact: decimal.New(6, -3)})
	}
	minorUnit(2).roundLines(decimal.NewFromInt(10), lines)
	billed := tally[int64]{}
	for _, line := range lines {
		billed.add(line.TeamID, line.Amount)
	}
	require.Equal(t, "map[1:4 2:6]", fmt.Sprint(billed))
}
