// Package wire reads and writes the few protobuf messages of HDFS that are needed
// here by their field numbers, as the library keeps its generated types to itself.
package wire

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"

	"lakehouse/common/internal/failover"
)

var errDamaged = errors.New("it is not a message of Hadoop's")

// Message is an encoded message. Its getters give zero for what is absent or damaged.
type Message []byte

// WithBytes appends a field of bytes or a nested message.
func (m Message) WithBytes(field protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// WithText appends a string field.
func (m Message) WithText(field protowire.Number, value string) Message {
	return m.WithBytes(field, []byte(value))
}

// WithNumber appends an unsigned number, a boolean or an enumeration.
func (m Message) WithNumber(field protowire.Number, value uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), value)
}

// each visits the encoded values of a field, and reports whether the message is whole.
func (m Message) each(wanted protowire.Number, kind protowire.Type, visit func(value []byte)) bool {
	for len(m) > 0 {
		field, foundKind, length := protowire.ConsumeField(m)
		if length < 0 {
			return false
		}
		if field == wanted && foundKind == kind {
			visit(m[protowire.SizeTag(field):length])
		}
		m = m[length:]
	}
	return true
}

// All returns every value of a repeated field of bytes or messages.
func (m Message) All(field protowire.Number) (values []Message) {
	m.each(field, protowire.BytesType, func(encoded []byte) {
		value, _ := protowire.ConsumeBytes(encoded)
		values = append(values, value[:len(value):len(value)])
	})
	return values
}

// Part returns a field of bytes or a nested message, or nil.
func (m Message) Part(field protowire.Number) Message {
	if values := m.All(field); len(values) > 0 {
		return values[len(values)-1]
	}
	return nil
}

// Text returns a string field.
func (m Message) Text(field protowire.Number) string { return string(m.Part(field)) }

// Number returns an unsigned number, a boolean or an enumeration.
func (m Message) Number(field protowire.Number) (value uint64) {
	m.each(field, protowire.VarintType, func(encoded []byte) { value, _ = protowire.ConsumeVarint(encoded) })
	return value
}

// Packet frames messages as Hadoop's RPC does.
func Packet(messages ...Message) []byte {
	var body []byte
	for _, message := range messages {
		body = protowire.AppendBytes(body, message)
	}
	return failover.Frame(body)
}

// Split returns the messages in a packet's body, of which there is at least one.
func Split(body []byte) (messages []Message, err error) {
	for len(body) > 0 || len(messages) == 0 {
		message, length := protowire.ConsumeBytes(body)
		if length < 0 || !Message(message).each(0, 0, nil) {
			return nil, errDamaged
		}
		messages, body = append(messages, message), body[length:]
	}
	return messages, nil
}
