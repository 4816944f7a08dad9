package statements

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"lakehouse/api/internal/server"
)

// MonthPath names a month.
type MonthPath struct {
	Month string `path:"month" example:"2026-01"`
}

type monthPage struct {
	MonthPath
	server.PageParams
}

type monthItem struct {
	MonthPath
	ID int64 `path:"id"`
}

type monthBody[T any] struct {
	MonthPath
	Body T
}

// Register adds the routes for statements, adjustments and invoices.
func (s *Service) Register(api *server.API) {
	route := func(id, method, path, summary, description string) server.Route {
		permission := server.ManageBilling
		if method == http.MethodGet {
			permission = server.ReadStatements
		}
		return server.Route{ID: id, Method: method, Path: "/statements" + path, Tag: "Statements", Permission: permission, Summary: summary, Description: description}
	}
	created := func(route server.Route) server.Route {
		route.Status = http.StatusCreated
		return route
	}
	server.JSON(api, route("list-statement-months", http.MethodGet, "", "List the billing months", "Newest first."), s.listMonths)
	server.JSON(api, route("get-statement-month", http.MethodGet, "/{month}", "Get a month's totals by team, and how certain they are", ""), s.Month)
	server.JSON(api, route("get-statement", http.MethodGet, "/{month}/teams/{team}", "Get a team's statement", "limit and cursor page its lines."), s.getStatement)
	server.JSON(api, route("list-doubtful-tables", http.MethodGet, "/{month}/doubts", "List the tables whose cost is not certain", "Dearest first."), s.listDoubts)
	export := route("export-statements", http.MethodGet, "/{month}/export", "Export a month's lines as CSV or FOCUS 1.2", "")
	export.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{"text/csv": {Schema: &huma.Schema{Type: huma.TypeString}}}}}
	server.Register(api, export, s.export)
	server.JSON(api, route("close-month", http.MethodPost, "/{month}/close", "Close a month",
		"Freezes its statements, prices and owners. It cannot be undone. Months close in order; the first may be any that has ended."), s.postClose)

	server.JSON(api, route("list-adjustments", http.MethodGet, "/{month}/adjustments", "List a month's corrections, manual adjustments and shares", ""), s.listAdjustments)
	server.JSON(api, created(route("create-adjustment", http.MethodPost, "/{month}/adjustments", "Charge or credit a team in an open month", "")), s.postAdjustment)
	server.Register(api, route("delete-adjustment", http.MethodDelete, "/{month}/adjustments/{id}", "Delete a manual adjustment of an open month", ""), s.deleteAdjustment)
	server.JSON(api, route("list-waivers", http.MethodGet, "/{month}/waivers", "List the corrections that a month does not bill", ""), s.listWaivers)
	server.JSON(api, created(route("create-waiver", http.MethodPost, "/{month}/waivers", "Waive corrections on the first open month",
		"It covers them at their present size. If one grows later, the growth is billed.")), s.waive)
	server.Register(api, route("delete-waiver", http.MethodDelete, "/{month}/waivers/{id}", "Take back a waiver of an open month", ""), s.deleteWaiver)

	server.JSON(api, route("list-invoices", http.MethodGet, "/{month}/invoices", "Set each store's invoice against the month's figures", ""), s.listInvoices)
	server.JSON(api, route("set-invoice", http.MethodPut, "/{month}/invoices/{store}", "Enter what a store charged for a month",
		"If the month is closed, shares of the remainder go on the first open month."), s.putInvoice)
	server.Register(api, route("delete-invoice", http.MethodDelete, "/{month}/invoices/{store}", "Delete a store's invoice",
		"Shares that have been billed are credited in the first open month."), s.deleteInvoice)
}
