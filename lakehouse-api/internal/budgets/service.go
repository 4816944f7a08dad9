// Package budgets forecasts what the month will cost, and holds that against each team's budget.
package budgets

import (
	"net/http"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
	"lakehouse/common/cost"
)

// Billing gives the calendar and the prices.
type Billing interface {
	Terms(tx *gorm.DB) (cost.Terms, error)
	Rates(tx *gorm.DB, from, to cost.Day) (cost.Rates, error)
	ForecastRates(tx *gorm.DB, month cost.Day, growth cost.Holding) (cost.Rates, error)
}

// Service keeps budgets and makes forecasts.
type Service struct {
	// Now is the clock.
	Now func() time.Time

	db      *database.DB
	billing Billing
}

// New returns the service.
func New(db *database.DB, billing Billing) *Service {
	return &Service{Now: time.Now, db: db, billing: billing}
}

// Register adds the routes for the forecast and for budgets.
func (s *Service) Register(api *server.API) {
	server.JSON(api, server.Route{
		ID: "get-forecast", Method: http.MethodGet, Path: "/forecast", Tag: "Budgets", Permission: server.ReadCosts,
		Summary: "Get a month's cost so far, its forecast and its budgets, for the lake and each team", Description: method,
	}, s.getForecast)
	server.JSON(api, server.Route{
		ID: "list-budgets", Method: http.MethodGet, Path: "/teams/{id}/budgets", Tag: "Budgets", Permission: server.ReadCosts,
		Summary: "List a team's budgets, latest first",
	}, s.listBudgets)
	server.JSON(api, server.Route{
		ID: "set-budget", Method: http.MethodPut, Path: "/teams/{id}/budgets/{month}", Tag: "Budgets", Permission: server.ManageTeams,
		Summary: "Set a team's monthly budget from a month on",
	}, s.putBudget)
	server.Register(api, server.Route{
		ID: "delete-budget", Method: http.MethodDelete, Path: "/teams/{id}/budgets/{month}", Tag: "Budgets", Permission: server.ManageTeams,
		Summary: "Delete a budget, so that the one before it carries on",
	}, s.deleteBudget)
}
