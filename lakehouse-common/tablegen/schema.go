package tablegen

import (
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
)

func defaultSchema() *iceberg.Schema {
	return iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64},
		iceberg.NestedField{ID: 2, Name: "part", Type: iceberg.PrimitiveTypes.String},
		iceberg.NestedField{ID: 3, Name: "data", Type: iceberg.PrimitiveTypes.String},
	)
}

// AddColumn appends an optional column.
func (t *Table) AddColumn(at time.Time, name string, kind iceberg.PrimitiveType) error {
	if _, taken := t.schema.FindFieldByName(name); taken {
		return fmt.Errorf("column %q already exists", name)
	}
	column := iceberg.NestedField{ID: t.lastColumnID + 1, Name: name, Type: kind}
	t.useSchema(append(t.schema.Fields(), column), t.schema.IdentifierFieldIDs)
	return t.writeVersion(at)
}

// RenameColumn renames a top-level column.
func (t *Table) RenameColumn(at time.Time, from, to string) error {
	if _, taken := t.schema.FindFieldByName(to); taken {
		return fmt.Errorf("column %q already exists", to)
	}
	return t.changeColumn(at, from, func(fields []iceberg.NestedField, i int) ([]iceberg.NestedField, error) {
		fields[i].Name = to
		return fields, nil
	})
}

// WidenColumn promotes a top-level column's type, as from int to long.
func (t *Table) WidenColumn(at time.Time, name string, kind iceberg.PrimitiveType) error {
	return t.changeColumn(at, name, func(fields []iceberg.NestedField, i int) ([]iceberg.NestedField, error) {
		if !widens(fields[i].Type, kind) {
			return nil, fmt.Errorf("column %q cannot change from %s to %s", name, fields[i].Type, kind)
		}
		fields[i].Type = kind
		return fields, t.refuseKeyColumn(fields[i])
	})
}

// DropColumn removes a top-level column.
func (t *Table) DropColumn(at time.Time, name string) error {
	return t.changeColumn(at, name, func(fields []iceberg.NestedField, i int) ([]iceberg.NestedField, error) {
		if err := t.refuseKeyColumn(fields[i]); err != nil {
			return nil, err
		}
		return slices.Delete(fields, i, i+1), nil
	})
}

func (t *Table) changeColumn(at time.Time, name string, change func([]iceberg.NestedField, int) ([]iceberg.NestedField, error)) error {
	fields := slices.Clone(t.schema.Fields())
	i := slices.IndexFunc(fields, func(f iceberg.NestedField) bool { return f.Name == name })
	if i < 0 {
		return fmt.Errorf("the table has no top-level column %q", name)
	}
	fields, err := change(fields, i)
	if err != nil {
		return err
	}
	t.useSchema(fields, t.schema.IdentifierFieldIDs)
	return t.writeVersion(at)
}

func widens(from, to iceberg.Type) bool {
	switch from := from.(type) {
	case iceberg.Int32Type:
		return to.Equals(iceberg.PrimitiveTypes.Int64)
	case iceberg.Float32Type:
		return to.Equals(iceberg.PrimitiveTypes.Float64)
	case iceberg.DecimalType:
		wider, ok := to.(iceberg.DecimalType)
		return ok && wider.Scale() == from.Scale() && wider.Precision() > from.Precision()
	default:
		return false
	}
}

// refuseKeyColumn protects the columns that manifests of any spec still need.
func (t *Table) refuseKeyColumn(column iceberg.NestedField) error {
	for _, spec := range t.specs {
		if len(spec.FieldsBySourceID(column.ID)) > 0 {
			return fmt.Errorf("column %q is a source of partition spec %d", column.Name, spec.ID())
		}
	}
	if slices.Contains(t.schema.IdentifierFieldIDs, column.ID) {
		return fmt.Errorf("column %q identifies rows", column.Name)
	}
	return nil
}

// useSchema makes these columns current, under the id of an equal earlier schema if there is one.
func (t *Table) useSchema(fields []iceberg.NestedField, identifiers []int) {
	schema := iceberg.NewSchemaWithIdentifiers(len(t.schemas), identifiers, fields...)
	if i := slices.IndexFunc(t.schemas, schema.Equals); i >= 0 {
		t.schema = t.schemas[i]
		return
	}
	t.schema = schema
	t.schemas = append(t.schemas, schema)
	t.lastColumnID = max(t.lastColumnID, schema.HighestFieldID())
}
