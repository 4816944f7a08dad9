package tablegen

import (
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
)

const firstPartitionFieldID = 1000

// PartitionField partitions a table by a column. Transform is spelled as in the
// spec ("day", "bucket[16]"); empty means identity.
type PartitionField struct {
	Column    string
	Transform string
}

// SetPartitioning changes the spec of files added from now on. In format version
// 1 a removed field stays in the spec as void, and files give nil for it.
func (t *Table) SetPartitioning(at time.Time, fields ...PartitionField) error {
	if err := t.usePartitioning(fields); err != nil {
		return err
	}
	return t.writeVersion(at)
}

func (t *Table) usePartitioning(wanted []PartitionField) error {
	fields := []iceberg.PartitionField{}
	for _, w := range wanted {
		field, err := t.bindPartitionField(w)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(fields, sameSource(field)) {
			return fmt.Errorf("partition field %s is given twice", field.Name)
		}
		fields = append(fields, field)
	}
	if t.formatVersion == 1 && t.spec != nil {
		fields = keepPositions(specFields(t.spec), fields)
	}
	for i := range fields {
		if fields[i].FieldID == 0 {
			t.assignPartitionFieldID(&fields[i])
		}
	}
	for _, earlier := range t.specs {
		if slices.EqualFunc(specFields(earlier), fields, iceberg.PartitionField.Equals) {
			t.spec = earlier
			return nil
		}
	}
	spec := iceberg.NewPartitionSpecID(len(t.specs), fields...)
	t.spec = &spec
	t.specs = append(t.specs, t.spec)
	return nil
}

func (t *Table) bindPartitionField(wanted PartitionField) (iceberg.PartitionField, error) {
	column, ok := t.schema.FindFieldByName(wanted.Column)
	if !ok {
		return iceberg.PartitionField{}, fmt.Errorf("cannot partition by %q: the table has no such column", wanted.Column)
	}
	field := iceberg.PartitionField{SourceIDs: []int{column.ID}, Transform: iceberg.IdentityTransform{}}
	var err error
	if wanted.Transform != "" {
		if field.Transform, err = iceberg.ParseTransform(wanted.Transform); err != nil {
			return field, err
		}
	}
	if !field.Transform.CanTransform(column.Type) {
		return field, fmt.Errorf("%s does not apply to column %q of type %s", field.Transform, column.Name, column.Type)
	}
	field.Name, err = iceberg.GeneratePartitionFieldName(t.schema, field)
	return field, err
}

// assignPartitionFieldID gives a field that comes back its old id, which only version 2 allows.
func (t *Table) assignPartitionFieldID(field *iceberg.PartitionField) {
	if t.formatVersion > 1 {
		for _, spec := range t.specs {
			earlier := specFields(spec)
			if i := slices.IndexFunc(earlier, sameSource(*field)); i >= 0 {
				field.FieldID, field.Name = earlier[i].FieldID, earlier[i].Name
				return
			}
		}
	}
	t.lastPartitionID++
	field.FieldID = t.lastPartitionID
}

// keepPositions evolves a version 1 spec, whose fields may be neither removed nor moved.
func keepPositions(current, wanted []iceberg.PartitionField) []iceberg.PartitionField {
	added := slices.DeleteFunc(slices.Clone(wanted), func(f iceberg.PartitionField) bool {
		return slices.ContainsFunc(current, sameSource(f))
	})
	for i, field := range current {
		if !slices.ContainsFunc(wanted, sameSource(field)) {
			current[i].Transform = iceberg.VoidTransform{}
		}
		if slices.ContainsFunc(added, func(f iceberg.PartitionField) bool { return f.Name == field.Name }) {
			current[i].Name = fmt.Sprintf("%s_%d", field.Name, field.FieldID)
		}
	}
	return append(current, added...)
}

func sameSource(a iceberg.PartitionField) func(iceberg.PartitionField) bool {
	return func(b iceberg.PartitionField) bool {
		return a.SourceID() == b.SourceID() && a.Transform.Equals(b.Transform)
	}
}

func specFields(spec *iceberg.PartitionSpec) []iceberg.PartitionField {
	fields := make([]iceberg.PartitionField, spec.NumFields())
	for i := range fields {
		fields[i] = spec.Field(i)
	}
	return fields
}

// tuple lets iceberg-go read a partition's values.
type tuple []any

func (t tuple) Size() int            { return len(t) }
func (t tuple) Get(i int) any        { return t[i] }
func (t tuple) Set(i int, value any) { t[i] = value }
