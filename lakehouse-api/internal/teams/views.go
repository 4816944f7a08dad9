package teams

import "lakehouse/api/internal/server"

// Team is a row of the list of teams.
type Team struct {
	ID      int64    `json:"id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases" doc:"Other names that table properties and imports may use for it."`
	Tables  int64    `json:"tables" doc:"How many it owns today."`
}

// TeamDetail is one team.
type TeamDetail struct {
	Team
	UsedBy []string `json:"used_by" enum:"rules,tables,writers,budgets,statements" doc:"What would be lost with it. Only a team with none can be deleted."`
}

// TeamDraft is the body that creates or changes a team.
type TeamDraft struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty" maxItems:"100" doc:"Unchanged if left out. A rename adds the former name."`
}

// OwnerRef names a team, or with id 0 the lack of one.
type OwnerRef struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// OwnerConditions are what a rule asks, all at once. A pattern is names
// separated by commas, in any letter case, with * for any text and ? for one character.
type OwnerConditions struct {
	Catalog   string `json:"catalog,omitempty" query:"catalog" maxLength:"1000" doc:"A pattern: names separated by commas, in any letter case, with * and ?."`
	Namespace string `json:"namespace,omitempty" query:"namespace" maxLength:"1000" doc:"A pattern of dotted namespaces. Those under them are included."`
	Name      string `json:"name,omitempty" query:"name" maxLength:"1000" doc:"A pattern of the table's own name or, with a dot, of its full name."`
	Property  string `json:"property,omitempty" query:"property" maxLength:"200" doc:"A property that the table must have."`
	Value     string `json:"value,omitempty" query:"value" maxLength:"1000" doc:"A pattern of that property's value."`
	Writer    string `json:"writer,omitempty" query:"writer" maxLength:"1000" doc:"A pattern of the writer's name. For a table, that of the writer that has added the most bytes so far."`
}

// OwnerRuleDraft is a rule to save or to preview.
type OwnerRuleDraft struct {
	Subject string `json:"subject,omitempty" query:"subject" enum:"table,writer" doc:"What it claims. Tables, unless given."`
	OwnerConditions
	TeamID           int64  `json:"team_id,omitempty" query:"team_id"`
	TeamFromProperty bool   `json:"team_from_property,omitempty" query:"team_from_property" doc:"The property's value names the team. A value that names none is passed over."`
	From             string `json:"from,omitempty" query:"from" format:"date" doc:"Its first day. No rule reaches a closed month."`
	To               string `json:"to,omitempty" query:"to" format:"date" doc:"Exclusive."`
	Position         int    `json:"position,omitempty" query:"position" minimum:"0" doc:"From 1. Unless given, a rule stays where it is, and a new one goes last."`
}

// OwnerRule is a saved rule. The first that claims a subject on a day wins.
type OwnerRule struct {
	ID       int64  `json:"id"`
	Subject  string `json:"subject" enum:"table,writer"`
	Position int    `json:"position"`
	OwnerConditions
	Team *OwnerRef `json:"team,omitempty" doc:"Missing where the property's value names the team."`
	From string    `json:"from,omitempty" format:"date"`
	To   string    `json:"to,omitempty" format:"date" doc:"Exclusive."`
}

// OwnedRef names a table or a writer.
type OwnedRef struct {
	ID        int64    `json:"id"`
	Catalog   string   `json:"catalog" doc:"Empty for a writer."`
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
	State     string   `json:"state" enum:"active,dropped,untracked"`
}

// OwnerRulePreview lists what would change hands in the open months, dearest first.
type OwnerRulePreview struct {
	server.Page[OwnerClaim]
	Matched       int         `json:"matched" doc:"How many the rule fits."`
	Kept          int         `json:"kept" doc:"How many of those stay with another team, by an earlier rule or a manual choice."`
	Moves         []OwnerMove `json:"moves" doc:"The items, added up by team."`
	UnknownValues []string    `json:"unknown_values" doc:"The commonest values of the property that name no team."`
}

// OwnerClaim is a table or a writer that would change hands.
type OwnerClaim struct {
	OwnedRef
	Before  OwnerRef `json:"before"`
	After   OwnerRef `json:"after"`
	From    string   `json:"from,omitempty" format:"date" doc:"If several stretches would change, this is the latest that has begun."`
	To      string   `json:"to,omitempty" format:"date" doc:"Exclusive."`
	RunRate string   `json:"run_rate"`
}

// OwnerMove is all that would go from one team to another.
type OwnerMove struct {
	Before  OwnerRef `json:"before"`
	After   OwnerRef `json:"after"`
	Count   int      `json:"count"`
	RunRate string   `json:"run_rate"`
}

// Assignment is a manual choice, which wins over the rules and replaces earlier choices on its days.
type Assignment struct {
	Tables      []int64 `json:"tables,omitempty" maxItems:"10000"`
	Writers     []int64 `json:"writers,omitempty" maxItems:"10000"`
	TeamID      *int64  `json:"team_id,omitempty" doc:"0 is no owner."`
	FollowRules bool    `json:"follow_rules,omitempty" doc:"Instead of a team: remove the choices on these days."`
	OnlyUnowned bool    `json:"only_unowned,omitempty" doc:"Leave the days that have an owner as they are."`
	From        string  `json:"from,omitempty" format:"date" doc:"The first open day, unless given. A day in a closed month makes a correction."`
	To          string  `json:"to,omitempty" format:"date" doc:"Exclusive."`
}

// Assigned answers an Assignment.
type Assigned struct {
	Changed int `json:"changed" doc:"How many tables and writers had other choices before."`
}

// Ownership is who had a table or a writer when, and why.
type Ownership struct {
	Spans        []OwnerSpan `json:"spans" doc:"Earliest first."`
	FirstOpenDay string      `json:"first_open_day,omitempty" format:"date" doc:"Earlier days are in closed months."`
}

// OwnerSpan is a run of days with one owner for one reason.
type OwnerSpan struct {
	From       string           `json:"from,omitempty" format:"date"`
	To         string           `json:"to,omitempty" format:"date" doc:"Exclusive."`
	Team       OwnerRef         `json:"team"`
	Source     string           `json:"source" enum:"manual,rule,none"`
	Conditions *OwnerConditions `json:"conditions,omitempty" doc:"The rule's, as they were then. Where a property's value named the team, that value."`
	BilledTo   []OwnerRef       `json:"billed_to,omitempty" doc:"Set on a correction: who was charged when the months were closed."`
}

// Owned is a table or a writer that a team paid for in a month.
type Owned struct {
	OwnedRef
	Cost    string    `json:"cost" doc:"For the days on which it was this team's."`
	Bytes   int64     `json:"bytes" doc:"Held now."`
	RunRate string    `json:"run_rate"`
	Owner   OwnerSpan `json:"owner" doc:"Today's, or a dropped table's last."`
}
