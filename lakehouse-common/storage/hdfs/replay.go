package hdfs

import (
	"bytes"
	"net"

	"google.golang.org/protobuf/encoding/protowire"

	"lakehouse/common/storage/hdfs/internal/wire"
)

// replay stands in for the library's connection to a name node, which is the only
// way into its block reader. It answers from what the real one has already said.
type replay struct {
	// Conn is nil: without timeouts the library only reads, writes and closes.
	net.Conn
	replies map[string]wire.Message
	unread  bytes.Buffer
}

func (s *blockSource) replay(blocks []wire.Message, length uint64) *replay {
	const typeFile = 2
	status := wire.Message{}.WithNumber(1, typeFile).WithText(2, "").WithNumber(3, length).WithBytes(4, wire.Message{}.WithNumber(1, 0)).
		WithText(5, "").WithText(6, "").WithNumber(7, 0).WithNumber(8, 0)
	// Never as under construction: a file that is still being written is read as far as the name node knows it.
	located := wire.Message{}.WithNumber(1, length).WithNumber(3, 0).WithNumber(5, 1)
	for _, block := range blocks {
		located = located.WithBytes(2, block)
	}
	return &replay{replies: map[string]wire.Message{
		"getFileInfo":          wire.Message{}.WithBytes(1, status),
		"getBlockLocations":    wire.Message{}.WithBytes(1, located),
		"getServerDefaults":    s.defaults,
		"getDataEncryptionKey": s.key,
	}}
}

// Write takes one whole packet. Those of the greeting have fewer than a call's three parts, and get no reply.
func (r *replay) Write(packet []byte) (int, error) {
	if parts, _ := wire.Split(packet[4:]); len(parts) == 3 {
		const success = 0
		call, method := protowire.DecodeZigZag(parts[0].Number(3)), parts[1].Text(1)
		r.unread.Write(wire.Packet(wire.Message{}.WithNumber(1, uint64(call)).WithNumber(2, success), r.replies[method]))
	}
	return len(packet), nil
}

func (r *replay) Read(buffer []byte) (int, error) { return r.unread.Read(buffer) }

func (r *replay) Close() error { return nil }
