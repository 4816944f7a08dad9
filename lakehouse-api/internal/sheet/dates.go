package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"lakehouse/common/cost"
)

// dateOrder is what a column's dates show of the order of day and month in 01/02/2026.
type dateOrder struct{ dayFirst, monthFirst bool }

var (
	midnight = regexp.MustCompile(`(?i)[ T,]+(0?0:00(:00(\.0+)?)?(Z| UTC|[+-]\d\d:?\d\d)?|12:00(:00)?[ \x{202f}]?AM)$`)
	yearLast = regexp.MustCompile(`^(\d{1,2})[/-](\d{1,2})(?:[/-](\d{4})|/(\d\d))$`)
	// A date in a cell that has lost its format is a count of days.
	serialDate = regexp.MustCompile(`^[3-6]\d{4}$`)
)

// serialOfEpoch is 1970-01-01 as spreadsheets count.
const serialOfEpoch = 25569

// Date reads a cell in any style that spreadsheets give a date. Whether
// 01/02/2026 is in January is decided by the column's other dates, never guessed.
func (r Row) Date(column string) (cost.Day, error) {
	cell := r.Get(column)
	text := midnight.ReplaceAllString(cell, "")
	if serialDate.MatchString(text) {
		serial, err := strconv.Atoi(text)
		return cost.Day(serial - serialOfEpoch), err
	}
	layouts := []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日", "2.1.2006", "2.1.06",
		"2-Jan-2006", "2-Jan-06", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Monday, January 2, 2006",
	}
	if first, second, found := dayAndMonth(text); found {
		order := r.sheet.orderOf(column)
		if order.dayFirst == order.monthFirst && first != second && max(first, second) <= 12 {
			return 0, fmt.Errorf("%q could have the day or the month first; write it as year-month-day, such as 2026-01-31", cell)
		}
		layouts = []string{"1/2/2006", "1-2-2006", "1/2/06"}
		if first > 12 || second <= 12 && order.dayFirst {
			layouts = []string{"2/1/2006", "2-1-2006", "2/1/06"}
		}
	}
	for _, layout := range layouts {
		if date, err := time.Parse(layout, text); err == nil {
			return cost.ParseDay(date.Format(time.DateOnly))
		}
	}
	return 0, fmt.Errorf("%q is not a date such as 2026-01-31", cell)
}

func dayAndMonth(text string) (first, second int, found bool) {
	parts := yearLast.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, false
	}
	first, _ = strconv.Atoi(parts[1])
	second, _ = strconv.Atoi(parts[2])
	return first, second, true
}

func (s *Sheet) orderOf(column string) dateOrder {
	order, known := s.orders[column]
	if known {
		return order
	}
	for _, row := range s.Rows {
		first, second, _ := dayAndMonth(midnight.ReplaceAllString(row.Get(column), ""))
		order.dayFirst, order.monthFirst = order.dayFirst || first > 12, order.monthFirst || second > 12
	}
	s.orders[column] = order
	return order
}
