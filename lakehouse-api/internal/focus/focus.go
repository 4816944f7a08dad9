// Package focus writes charges in version 1.2 of the FinOps Open Cost and Usage Specification.
package focus

import (
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/sheet"
)

const (
	provider = "Lakehouse Console"
	account  = "lakehouse"
	unit     = "GiB-Months"
)

// Period leaves out its end.
type Period struct{ Start, End time.Time }

// Ref is an id with its name. The zero value is null.
type Ref struct{ ID, Name string }

// Team is a sub-account.
func Team(id int64, name string) Ref { return Ref{fmt.Sprint("team:", id), name} }

// Table is a resource.
func Table(id int64, name string) Ref { return Ref{fmt.Sprint("table:", id), name} }

// Quantity is in GiB-months.
type Quantity struct {
	// Priced is more than Consumed where small files are billed at a minimum size.
	Priced, Consumed decimal.Decimal
	UnitPrice        decimal.Decimal
}

// Charge is one row.
type Charge struct {
	Billing, Period Period
	Description     string
	Cost            decimal.Decimal
	// Quantity is required of usage that is not a correction, and nil otherwise.
	Quantity *Quantity
	// Adjustment is a charge that is not for usage.
	Adjustment bool
	// Correction is a charge for a period that has been invoiced.
	Correction bool
	// Invoice is empty until one has been issued.
	Invoice     string
	Team, Table Ref
	// Own has a value for each of the file's own columns.
	Own []any
}

// File is a CSV file in which an empty cell is null.
type File struct {
	rows     *sheet.Writer
	currency string
}

// NewFile takes the names of the columns that follow the standard ones, without their x_.
func NewFile(currency string, own ...string) *File {
	file := &File{currency: currency}
	var header []string
	for _, cell := range file.cells(Charge{}) {
		header = append(header, cell.column)
	}
	for _, name := range own {
		header = append(header, "x_"+name)
	}
	file.rows = sheet.NewWriter(header...)
	return file
}

// Add writes a row.
func (f *File) Add(charge Charge) {
	var values []any
	for _, cell := range f.cells(charge) {
		values = append(values, cell.value)
	}
	f.rows.Row(append(values, charge.Own...)...)
}

// Bytes returns the file.
func (f *File) Bytes() []byte { return f.rows.Bytes() }

type cell struct {
	column string
	value  any
}

func (f *File) cells(c Charge) []cell {
	var consumed, priced, unitPrice, units, class, resourceType any
	category, frequency, listCost := "Usage", "One-Time", c.Cost
	if q := c.Quantity; q != nil {
		// The list cost has to be the product, whatever rounding did to the billed cost.
		consumed, priced, unitPrice, units = q.Consumed, q.Priced, q.UnitPrice, unit
		frequency, listCost = "Usage-Based", q.Priced.Mul(q.UnitPrice)
	}
	if c.Adjustment {
		category = "Adjustment"
	}
	if c.Correction {
		class = "Correction"
	}
	if c.Table.ID != "" {
		resourceType = "Iceberg Table"
	}
	instant := func(at time.Time) string { return at.UTC().Format(time.RFC3339) }
	return []cell{
		{"BilledCost", c.Cost},
		{"BillingAccountId", account},
		{"BillingAccountName", provider},
		{"BillingCurrency", f.currency},
		{"BillingPeriodEnd", instant(c.Billing.End)},
		{"BillingPeriodStart", instant(c.Billing.Start)},
		{"ChargeCategory", category},
		{"ChargeClass", class},
		{"ChargeDescription", c.Description},
		{"ChargeFrequency", frequency},
		{"ChargePeriodEnd", instant(c.Period.End)},
		{"ChargePeriodStart", instant(c.Period.Start)},
		{"ConsumedQuantity", consumed},
		{"ConsumedUnit", units},
		{"ContractedCost", listCost},
		{"EffectiveCost", c.Cost},
		{"InvoiceId", c.Invoice},
		{"InvoiceIssuerName", provider},
		{"ListCost", listCost},
		{"ListUnitPrice", unitPrice},
		{"PricingQuantity", priced},
		{"PricingUnit", units},
		{"ProviderName", provider},
		{"PublisherName", provider},
		{"ResourceId", c.Table.ID},
		{"ResourceName", c.Table.Name},
		{"ResourceType", resourceType},
		{"ServiceCategory", "Storage"},
		{"ServiceName", "Iceberg Table Storage"},
		{"ServiceSubcategory", "Storage Platforms"},
		{"SubAccountId", c.Team.ID},
		{"SubAccountName", c.Team.Name},
	}
}
