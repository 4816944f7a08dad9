package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

type avroKind uint8

const (
	avroNull avroKind = iota
	avroBoolean
	avroVarint // int, long and enum
	avroFloat
	avroDouble
	avroBytes
	avroString
	avroFixed
	avroRecord
	avroArray
	avroMap
	avroUnion
)

// maxSchemaDepth is far beyond any manifest's nesting.
const maxSchemaDepth = 32

// maxSchemaSteps bounds the work of skipping one value: named types can nest
// so that a short schema describes exponentially many empty fields.
const maxSchemaSteps = 1 << 16

// avroType is a node of the schema that a file was written with.
type avroType struct {
	kind    avroKind
	size    int
	logical string
	scale   int
	utc     bool
	fields  []avroField
	// members are a union's branches, or the one item type of an array or map.
	members []*avroType
	// varints is how many varints make up a value that holds nothing else.
	varints int
	steps   int
}

type avroField struct {
	name  string
	id    int32
	hasID bool
	typ   *avroType
}

type schemaJSON struct {
	Type        json.RawMessage `json:"type"`
	Name        string          `json:"name"`
	Size        int             `json:"size"`
	LogicalType string          `json:"logicalType"`
	Scale       int             `json:"scale"`
	AdjustToUTC any             `json:"adjust-to-utc"`
	Items       json.RawMessage `json:"items"`
	Values      json.RawMessage `json:"values"`
	Fields      []struct {
		Name string          `json:"name"`
		ID   json.Number     `json:"field-id"`
		Type json.RawMessage `json:"type"`
	} `json:"fields"`
}

// schemaParser holds the named types. A name is entered only once its type is
// complete, which refuses recursive schemas.
type schemaParser map[string]*avroType

func parseAvroSchema(text []byte) (*avroType, error) {
	return schemaParser{}.parse(text, 0)
}

func (p schemaParser) parse(raw json.RawMessage, depth int) (*avroType, error) {
	if depth > maxSchemaDepth {
		return nil, errors.New("it nests too deeply")
	}
	var name string
	if json.Unmarshal(raw, &name) == nil {
		return p.named(name)
	}
	var branches []json.RawMessage
	if json.Unmarshal(raw, &branches) == nil {
		return p.container(avroUnion, depth, branches...)
	}
	var object schemaJSON
	if err := json.Unmarshal(raw, &object); err != nil {
		return nil, err
	}
	typ, err := p.object(&object, depth)
	if err != nil {
		return nil, err
	}
	if typ.steps > maxSchemaSteps {
		return nil, errors.New("it has too many fields")
	}
	if object.LogicalType != "" {
		annotated := *typ
		annotated.logical, annotated.scale = object.LogicalType, object.Scale
		annotated.utc = object.AdjustToUTC == true || object.AdjustToUTC == "true"
		typ = &annotated
	}
	if object.Name != "" {
		p[shortName(object.Name)] = typ
	}
	return typ, nil
}

func (p schemaParser) object(object *schemaJSON, depth int) (*avroType, error) {
	var name string
	_ = json.Unmarshal(object.Type, &name) // Not a name: the default case parses it as a nested type.
	switch name {
	case "record":
		return p.record(object, depth)
	case "array":
		return p.container(avroArray, depth, object.Items)
	case "map":
		return p.container(avroMap, depth, object.Values)
	case "enum":
		return p.named("int")
	case "fixed":
		if object.Size < 0 {
			return nil, errors.New("a fixed type has a negative size")
		}
		return &avroType{kind: avroFixed, size: object.Size}, nil
	}
	return p.parse(object.Type, depth+1)
}

func (p schemaParser) record(object *schemaJSON, depth int) (*avroType, error) {
	record := &avroType{kind: avroRecord}
	onlyVarints := true
	for _, field := range object.Fields {
		typ, err := p.parse(field.Type, depth+1)
		if err != nil {
			return nil, err
		}
		id, err := field.ID.Int64()
		record.fields = append(record.fields, avroField{field.Name, int32(id), err == nil, typ})
		record.varints += typ.varints
		record.steps += 1 + typ.steps
		onlyVarints = onlyVarints && typ.varints > 0
	}
	if !onlyVarints {
		record.varints = 0
	}
	return record, nil
}

func (p schemaParser) container(kind avroKind, depth int, members ...json.RawMessage) (*avroType, error) {
	container := &avroType{kind: kind}
	for _, member := range members {
		typ, err := p.parse(member, depth+1)
		if err != nil {
			return nil, err
		}
		container.members = append(container.members, typ)
		container.steps = max(container.steps, 1+typ.steps)
	}
	return container, nil
}

func (p schemaParser) named(name string) (*avroType, error) {
	switch name {
	case "null":
		return &avroType{kind: avroNull}, nil
	case "boolean":
		return &avroType{kind: avroBoolean}, nil
	case "int", "long":
		return &avroType{kind: avroVarint, varints: 1}, nil
	case "float":
		return &avroType{kind: avroFloat}, nil
	case "double":
		return &avroType{kind: avroDouble}, nil
	case "bytes":
		return &avroType{kind: avroBytes}, nil
	case "string":
		return &avroType{kind: avroString}, nil
	}
	if typ, ok := p[shortName(name)]; ok {
		return typ, nil
	}
	return nil, fmt.Errorf("it names the unknown type %q", name)
}

func shortName(name string) string {
	return name[strings.LastIndexByte(name, '.')+1:]
}

// nonNull returns the type inside an optional one.
func (t *avroType) nonNull() *avroType {
	if t.kind == avroUnion {
		for _, member := range t.members {
			if member.kind != avroNull {
				return member
			}
		}
	}
	return t
}
