package cost

// Terms are what an installation bills by.
type Terms struct {
	Currency string
	Price    Price
	Calendar Calendar
}
