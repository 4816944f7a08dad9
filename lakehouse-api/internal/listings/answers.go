package listings

import "time"

// View is a view in a list.
type View struct {
	ID        int64      `json:"id"`
	Catalog   string     `json:"catalog"`
	Namespace []string   `json:"namespace"`
	Name      string     `json:"name"`
	State     string     `json:"state" enum:"active,dropped,untracked"`
	Format    string     `json:"format" doc:"iceberg, or for an engine's own view in a metastore: hive, spark or trino."`
	Dialects  []string   `json:"dialects" doc:"Those of the current version."`
	Versions  int64      `json:"versions" doc:"How many have been seen, expired ones included."`
	ChangedAt *time.Time `json:"changed_at" doc:"When the current version became current, or for an engine's own view, when a sweep first saw it."`
	Problem   string     `json:"problem" doc:"Why the last sweep could not read the view."`
}

// ViewDetail is a view with its current version.
type ViewDetail struct {
	View
	UUID             string            `json:"uuid"`
	MetadataLocation string            `json:"metadata_location"`
	Properties       map[string]string `json:"properties"`
	Current          *ViewVersion      `json:"current,omitempty" doc:"Absent if the view was never read."`
}

// ViewVersion is one definition that a view has had.
type ViewVersion struct {
	Number    int64     `json:"number" doc:"Counts the view's versions from 1, in the order in which they were seen."`
	VersionID *int64    `json:"version_id" doc:"Iceberg's id. Null for an engine's own view."`
	Current   bool      `json:"current"`
	Expired   bool      `json:"expired" doc:"The catalog no longer has it."`
	CreatedAt time.Time `json:"created_at"`
	Estimated bool      `json:"estimated" doc:"The view records no time, so created_at is when a sweep first saw this SQL."`
	Definition
}

// Definition is what a version says. It is stored as this JSON.
type Definition struct {
	Queries          []Query      `json:"queries"`
	Columns          []ViewColumn `json:"columns" doc:"Empty for an engine's own view."`
	DefaultCatalog   string       `json:"default_catalog" doc:"Where the SQL's unqualified names are looked up."`
	DefaultNamespace []string     `json:"default_namespace"`
	Engine           string       `json:"engine"`
	EngineVersion    string       `json:"engine_version"`
	Author           string       `json:"author" doc:"The application or user that made it, where the engine recorded one."`
}

// Query is a view's SQL in one dialect.
type Query struct {
	Dialect string `json:"dialect"`
	SQL     string `json:"sql"`
}

// ViewColumn is a column of a view, or a field nested in one.
type ViewColumn struct {
	ID       int32  `json:"id"`
	Name     string `json:"name" doc:"The dotted path, such as address.city."`
	Depth    int    `json:"depth"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	Doc      string `json:"doc"`
}

// OtherTable is a table that a catalog holds and that is not Iceberg's. Its files are not counted.
type OtherTable struct {
	Catalog   string   `json:"catalog"`
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
	Format    string   `json:"format" doc:"Such as hive, delta, hudi or paimon."`
	Location  string   `json:"location"`
}
