package naming

import (
	"net/http"

	"lakehouse/api/internal/server"
	"lakehouse/api/internal/sheet"
)

// Previewed is embedded in the input of every change.
type Previewed struct {
	Preview bool `query:"preview" doc:"Only report what the change would do."`
}

// Register adds the routes that name writers.
func (s *Service) Register(api *server.API) {
	route := func(id, method, path, summary string) server.Route {
		permission := server.ManageWriters
		if method == http.MethodGet {
			permission = server.ReadTables
		}
		return server.Route{ID: id, Method: method, Path: path, Tag: "Writers", Summary: summary, Permission: permission}
	}
	large := func(route server.Route) server.Route {
		route.MaxBodyBytes = sheet.MaxBytes
		return route
	}
	server.JSON(api, route("get-naming-rules", http.MethodGet, "/naming/rules", "Get the rules that name writers"), s.getRules)
	server.JSON(api, route("set-naming-rules", http.MethodPut, "/naming/rules", "Replace the rules that name writers"), s.putRules)

	server.JSON(api, route("list-run-mappings", http.MethodGet, "/naming/mappings", "List mappings of run ids to jobs, newest first"), s.listMappings)
	server.JSON(api, large(route("add-run-mappings", http.MethodPost, "/naming/mappings", "Map run ids to jobs, all or none")), s.addMappings)
	server.JSON(api, large(route("import-run-mappings", http.MethodPost, "/naming/mappings/import", "Map run ids to jobs from a CSV file, all or none")), s.importMappings)
	server.JSON(api, route("remove-run-mappings", http.MethodDelete, "/naming/mappings", "Remove the mapping of a run id, or all those to a job"), s.removeMappings)

	server.JSON(api, route("list-declared-writers", http.MethodGet, "/naming/declarations", "List tables' declared writers"), s.listDeclarations)
	server.JSON(api, route("declare-writer", http.MethodPut, "/tables/{id}/declared-writer", "Declare a table's writer from a day on"), s.declare)
	server.JSON(api, route("remove-declared-writer", http.MethodDelete, "/tables/{id}/declared-writer", "Remove one of a table's declarations"), s.undeclare)

	server.JSON(api, route("list-writer-merges", http.MethodGet, "/naming/merges", "List renamed and merged writers"), s.listMerges)
	server.JSON(api, route("merge-writer", http.MethodPut, "/writers/{id}/merge", "Rename a writer, or merge it into another"), s.merge)
	server.JSON(api, route("unmerge-writer", http.MethodDelete, "/writers/{id}/merge", "Undo a writer's renaming or merge"), s.unmerge)
}
