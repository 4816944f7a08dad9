package cost

// Terms are what an installation bills by.
type Terms struct {
	Currency string
	// Price applies wherever no price book does.
	Price    Price
	Calendar Calendar
}
