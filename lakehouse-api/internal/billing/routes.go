package billing

import (
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"lakehouse/api/internal/server"
)

// Register adds the routes for costs and their settings.
func (s *Service) Register(api *server.API) {
	server.Register(api, server.Route{
		ID: "get-costs", Method: http.MethodGet, Path: "/costs", Tag: "Costs", Permission: server.ReadCosts,
		Summary:     "Get what a period cost",
		Description: "Estimates of storage at the configured price, accrued up to now. Every grouping of a period adds up to the same total.",
		Responses: map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{
			"application/json": {Schema: api.Schema(reflect.TypeFor[Costs]())},
			"text/csv":         {Schema: &huma.Schema{Type: huma.TypeString}},
		}}},
	}, s.getCosts)
	server.JSON(api, server.Route{
		ID: "get-overview", Method: http.MethodGet, Path: "/overview", Tag: "Costs", Permission: server.ReadCosts,
		Summary: "Get the lake at a glance",
	}, s.getOverview)
	server.JSON(api, server.Route{
		ID: "get-billing-settings", Method: http.MethodGet, Path: "/settings/billing", Tag: "Costs", Permission: server.SignedIn,
		Summary: "Get the price, the currency and the billing time zone",
	}, s.getSettings)
	server.JSON(api, server.Route{
		ID: "update-billing-settings", Method: http.MethodPut, Path: "/settings/billing", Tag: "Costs", Permission: server.ManageBilling,
		Summary: "Set the price, the currency and the billing time zone", Description: "A new price applies to all days, past ones too.",
	}, s.putSettings)
}
