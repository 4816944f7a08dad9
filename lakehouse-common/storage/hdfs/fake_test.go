package hdfs_test

import (
	"bufio"
	"encoding/binary"
	"io"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"

	"lakehouse/common/fault/faulttest"
	"lakehouse/common/internal/failover"
	"lakehouse/common/storage/hdfs/internal/wire"
)

// fakeCluster has files of one block each, and two data nodes behind proxies. It is for faults:
// the protocol itself is held against a real cluster in server_test.go.
type fakeCluster struct {
	t         *testing.T
	dataNodes []*faulttest.Proxy
	files     sync.Map
}

type fakeNameNode struct {
	*fakeCluster
	address string

	mutex sync.Mutex
	calls int
	// refusals is how many more calls get the exception.
	refusals  int
	exception [2]string
}

func serve(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func newFakeCluster(t *testing.T) *fakeCluster {
	c := &fakeCluster{t: t}
	address := serve(t, c.sendBlock)
	c.dataNodes = []*faulttest.Proxy{faulttest.NewProxy(t, address), faulttest.NewProxy(t, address)}
	return c
}

func (c *fakeCluster) nameNode() *fakeNameNode {
	n := &fakeNameNode{fakeCluster: c}
	n.address = serve(c.t, n.converse)
	return n
}

func (n *fakeNameNode) refuse(calls int, class, message string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.refusals, n.exception = calls, [2]string{class, message}
}

func (n *fakeNameNode) callCount() int {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.calls
}

func (n *fakeNameNode) converse(conn net.Conn) {
	_, err := io.ReadFull(conn, make([]byte, len("hrpc")+3))
	for err == nil {
		var frame []byte
		frame, err = failover.ReadFrame(conn, 1<<20)
		parts, _ := wire.Split(frame)
		if len(parts) != 3 {
			continue
		}
		header := wire.Message{}.WithNumber(1, uint64(protowire.DecodeZigZag(parts[0].Number(3))))
		n.mutex.Lock()
		n.calls++
		reply, exception := n.answer(parts[1].Text(1), parts[2])
		if n.refusals > 0 {
			n.refusals, exception = n.refusals-1, n.exception
		}
		n.mutex.Unlock()
		if exception[0] != "" {
			_, err = conn.Write(wire.Packet(header.WithNumber(2, 1).WithText(4, exception[0]).WithText(5, exception[1])))
		} else {
			_, err = conn.Write(wire.Packet(header.WithNumber(2, 0), reply))
		}
	}
}

func (c *fakeCluster) answer(method string, request wire.Message) (reply wire.Message, exception [2]string) {
	path := request.Text(1)
	content, isFile := c.files.Load(path)
	children := map[string]wire.Message{}
	c.files.Range(func(key, value any) bool {
		if rest, ok := strings.CutPrefix(key.(string), strings.TrimSuffix(path, "/")+"/"); ok {
			name, _, isDeeper := strings.Cut(rest, "/")
			children[name] = status(name, !isDeeper, value.(string))
		}
		return true
	})
	switch {
	case method == "getServerDefaults":
		defaults := wire.Message{}
		for field := range protowire.Number(5) {
			defaults = defaults.WithNumber(field+1, 512)
		}
		return reply.WithBytes(1, defaults), exception
	case method == "getBlockLocations" && isFile:
		return reply.WithBytes(1, c.locate(path, uint64(len(content.(string))))), exception
	case method == "getBlockLocations":
		return nil, [2]string{"java.io.FileNotFoundException", "File does not exist: " + path}
	case method == "getFileInfo" && isFile:
		return reply.WithBytes(1, status("", true, content.(string))), exception
	case len(children) == 0:
		return nil, exception
	case method == "getFileInfo":
		return reply.WithBytes(1, status("", false, "")), exception
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(children)), func(name string) bool { return name <= request.Text(2) })
	var page wire.Message
	const pageSize = 7
	for _, name := range names[:min(len(names), pageSize)] {
		page = page.WithBytes(1, children[name])
	}
	return reply.WithBytes(1, page.WithNumber(2, uint64(max(0, len(names)-pageSize)))), exception
}

func status(name string, isFile bool, content string) wire.Message {
	if !isFile {
		return wire.Message{}.WithNumber(1, 1).WithText(2, name)
	}
	return wire.Message{}.WithNumber(1, 2).WithText(2, name).WithNumber(3, uint64(len(content))).WithNumber(7, 1)
}

// locate gives the path as the block's pool, so that the data node can find the content.
func (c *fakeCluster) locate(path string, length uint64) wire.Message {
	block := wire.Message{}.WithBytes(1, wire.Message{}.WithText(1, path).WithNumber(2, 1).WithNumber(3, 1).WithNumber(4, length)).
		WithNumber(2, 0).WithNumber(4, 0).WithBytes(5, wire.Message{}.WithText(1, "").WithText(2, "").WithText(3, "").WithText(4, ""))
	for _, node := range c.dataNodes {
		host, portText, _ := net.SplitHostPort(node.Address())
		port, _ := strconv.ParseUint(portText, 10, 16)
		id := wire.Message{}.WithText(1, host).WithText(2, host).WithText(3, "").WithNumber(4, port).WithNumber(5, 0).WithNumber(6, 0)
		block = block.WithBytes(3, wire.Message{}.WithBytes(1, id))
	}
	located := wire.Message{}.WithNumber(1, length).WithBytes(2, block)
	if strings.Contains(path, "encrypted") {
		return located.WithBytes(6, wire.Message{}.WithText(5, "key"))
	}
	return located
}

func (c *fakeCluster) sendBlock(conn net.Conn) {
	from, unknown := bufio.NewReader(conn), &emptypb.Empty{}
	if _, err := from.Discard(3); err != nil || protodelim.UnmarshalFrom(from, unknown) != nil {
		return
	}
	request := wire.Message(unknown.ProtoReflect().GetUnknown())
	content, _ := c.files.Load(request.Part(1).Part(1).Part(1).Text(1))
	rest := content.(string)[request.Number(2):]
	noChecksum := wire.Message{}.WithBytes(1, wire.Message{}.WithNumber(1, 0).WithNumber(2, 512)).WithNumber(2, request.Number(2))
	reply := protowire.AppendBytes(nil, wire.Message{}.WithNumber(1, 0).WithBytes(4, noChecksum))
	for _, data := range []string{rest, ""} {
		header := wire.Message{0x09, 0, 0, 0, 0, 0, 0, 0, 0, 0x11, 0, 0, 0, 0, 0, 0, 0, 0}.WithNumber(3, protowire.EncodeBool(data == ""))
		header = protowire.AppendFixed32(protowire.AppendTag(header, 4, protowire.Fixed32Type), uint32(len(data)))
		reply = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(reply, uint32(len(data)+4)), uint16(len(header)))
		reply = append(append(reply, header...), data...)
	}
	_, _ = conn.Write(reply)
	_, _ = io.Copy(io.Discard, from) // The client hangs up first.
}

// recorder keeps what clients send through it.
type recorder struct {
	mutex sync.Mutex
	seen  strings.Builder
}

func (r *recorder) relayTo(address string) func(net.Conn) {
	return func(client net.Conn) {
		if server, err := net.Dial("tcp", address); err == nil {
			defer server.Close()
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(io.MultiWriter(r, server), client)
		}
	}
}

func (r *recorder) Write(request []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.seen.Write(request)
}

func (r *recorder) sent() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.seen.String()
}
