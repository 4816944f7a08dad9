package manifest

import (
	"encoding/binary"
	"math/bits"
)

// cursor steps through Avro's binary encoding. Running off the end, or a value
// that cannot be, sets broken and makes every later read return zero, so
// callers check once a record.
type cursor struct {
	data   []byte
	at     int
	broken bool
}

func (c *cursor) fail() {
	c.broken, c.at = true, len(c.data)
}

func (c *cursor) remaining() int64 { return int64(len(c.data) - c.at) }

func (c *cursor) long() int64 {
	if c.at < len(c.data) && c.data[c.at] < 0x80 {
		b := int64(c.data[c.at])
		c.at++
		return b>>1 ^ -(b & 1)
	}
	value, length := binary.Varint(c.data[c.at:])
	if length <= 0 {
		c.fail()
		return 0
	}
	c.at += length
	return value
}

func (c *cursor) take(length int64) []byte {
	if length < 0 || length > c.remaining() {
		c.fail()
		return nil
	}
	start := c.at
	c.at += int(length)
	return c.data[start:c.at]
}

func (c *cursor) bytes() []byte { return c.take(c.long()) }

// branch returns the type of the value that comes next, reading a union's tag.
func (c *cursor) branch(typ *avroType) *avroType {
	for typ.kind == avroUnion {
		index := c.long()
		if index < 0 || index >= int64(len(typ.members)) || c.broken {
			c.fail()
			return &avroType{kind: avroNull}
		}
		typ = typ.members[index]
	}
	return typ
}

// skipVarints counts final bytes eight at a time: column statistics are most
// of a manifest, and nearly all varints.
func (c *cursor) skipVarints(count int64) {
	const highBits = 0x8080808080808080
	data, at := c.data, c.at
	for count > 8 && at+8 <= len(data) {
		count -= int64(bits.OnesCount64(^binary.LittleEndian.Uint64(data[at:]) & highBits))
		at += 8
	}
	for ; count > 0 && at < len(data); at++ {
		count -= int64(^data[at] >> 7)
	}
	c.at = at
	if count > 0 {
		c.fail()
	}
}

func (c *cursor) skip(typ *avroType) {
	switch typ.kind {
	case avroNull:
	case avroBoolean:
		c.take(1)
	case avroVarint:
		c.long()
	case avroFloat:
		c.take(4)
	case avroDouble:
		c.take(8)
	case avroBytes, avroString:
		c.bytes()
	case avroFixed:
		c.take(int64(typ.size))
	case avroUnion:
		c.skip(c.branch(typ))
	case avroRecord:
		for i := range typ.fields {
			c.skip(typ.fields[i].typ)
		}
	case avroArray, avroMap:
		c.skipCollection(typ)
	}
}

func (c *cursor) skipCollection(typ *avroType) {
	item := typ.members[0]
	for count := c.long(); count != 0; count = c.long() {
		switch {
		case count < 0: // The writer gave the block's size in bytes.
			c.bytes()
		case count > c.remaining():
			c.fail()
		case typ.kind == avroArray && item.varints > 0:
			c.skipVarints(count * int64(item.varints))
		case typ.kind == avroArray && isBound(item):
			c.skipBounds(count)
		default:
			for ; count > 0 && !c.broken; count-- {
				if typ.kind == avroMap {
					c.bytes()
				}
				c.skip(item)
			}
		}
	}
}

// isBound recognises an item of lower_bounds or upper_bounds.
func isBound(item *avroType) bool {
	return len(item.fields) == 2 && item.fields[0].typ.kind == avroVarint && item.fields[1].typ.kind == avroBytes
}

func (c *cursor) skipBounds(count int64) {
	for ; count > 0 && !c.broken; count-- {
		// Usually the column id and the length are one byte each.
		if rest := c.data[c.at:]; len(rest) >= 2 && rest[0] < 0x80 && rest[1]&0x81 == 0 {
			if step := 2 + int(rest[1]>>1); step <= len(rest) {
				c.at += step
				continue
			}
		}
		c.long()
		c.bytes()
	}
}

// optionalLong reads a whole number, or returns absent for a null.
func (c *cursor) optionalLong(typ *avroType, absent int64) int64 {
	if typ = c.branch(typ); typ.kind == avroVarint {
		return c.long()
	}
	c.skip(typ)
	return absent
}

// optionalText reads a string, or returns nil for a null.
func (c *cursor) optionalText(typ *avroType) []byte {
	if typ = c.branch(typ); typ.kind == avroString || typ.kind == avroBytes {
		return c.bytes()
	}
	c.skip(typ)
	return nil
}
