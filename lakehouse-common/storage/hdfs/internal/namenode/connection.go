package namenode

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/google/uuid"
	"google.golang.org/protobuf/encoding/protowire"

	"lakehouse/common/internal/failover"
	"lakehouse/common/internal/kerberos"
	"lakehouse/common/storage/hdfs/internal/wire"
)

// The field numbers here are those of RpcHeader.proto, IpcConnectionContext.proto and ProtobufRpcEngine.proto.
const (
	protocol   = "org.apache.hadoop.hdfs.protocol.ClientProtocol"
	maxMessage = 128 << 20

	callContext = -3
	callSASL    = -33

	statusSuccess = 0
	statusError   = 1
)

type connection struct {
	*failover.Link
	clientID uuid.UUID
	lastCall int32
	// protected is set if the calls are signed or encrypted.
	protected *kerberos.Session
	socket    io.Reader
	unwrapped bytes.Buffer
	// introduction goes out with the first call, as it has no reply of its own.
	introduction []byte
}

func (o Options) dial(ctx context.Context, address string) (*connection, error) {
	link, err := failover.Dial(ctx, failover.Server{
		Name: "the name node at " + address, Address: address,
		Advice: "check that it is running, and that this is its RPC port; a name service needs hadoop-conf-dir or its hadoop.dfs.* properties",
	}, o.ConnectTimeout)
	if err != nil {
		return nil, err
	}
	conn := &connection{Link: link, clientID: uuid.New(), socket: bufio.NewReader(link.Conn())}
	if err := conn.greet(ctx, o); err != nil {
		_ = link.Close()
		return nil, err
	}
	return conn, nil
}

func (c *connection) greet(ctx context.Context, o Options) error {
	const version, serviceClass, noAuthentication, sasl = 9, 0, 0, 0xdf
	preamble := append([]byte("hrpc"), version, serviceClass, noAuthentication)
	if o.Login != nil {
		preamble[len(preamble)-1] = sasl
	}
	err := c.Exchange(ctx, o.ConnectTimeout, func() error { return c.write(preamble) })
	var principal string
	if err == nil && o.Login != nil {
		principal, err = c.authenticate(ctx, o)
	}
	var user wire.Message
	switch {
	case principal != "" && o.ProxyUser != "": // The server knows the real user from the ticket.
		user = user.WithText(1, o.ProxyUser)
	case principal != "":
		user = user.WithText(1, principal)
	case o.ProxyUser != "":
		user = user.WithText(1, o.ProxyUser).WithText(2, o.User)
	default:
		user = user.WithText(1, o.User)
	}
	c.introduction = wire.Packet(c.header(callContext), wire.Message{}.WithBytes(2, user).WithText(3, protocol))
	return err
}

func (c *connection) header(call int32) wire.Message {
	const kindProtobuf, finalPacket = 2, 0
	return wire.Message{}.WithNumber(1, kindProtobuf).WithNumber(2, finalPacket).
		WithNumber(3, protowire.EncodeZigZag(int64(call))).WithBytes(4, c.clientID[:])
}

// call returns the reply, or the server's exception.
func (c *connection) call(ctx context.Context, o Options, method string, request wire.Message) (reply wire.Message, err error) {
	c.lastCall = (c.lastCall + 1) & 0x7fffffff
	const protocolVersion = 1
	packet := append(c.introduction, wire.Packet(c.header(c.lastCall),
		wire.Message{}.WithText(1, method).WithText(2, protocol).WithNumber(3, protocolVersion), request)...)
	c.introduction = nil
	var exception error
	err = c.Exchange(ctx, o.Timeout, func() error {
		if err := c.write(packet); err != nil {
			return err
		}
		var header wire.Message
		if header, reply, err = readReply(c); err != nil {
			return err
		}
		isOurs := int32(header.Number(1)) == c.lastCall
		switch status := header.Number(2); {
		case status == statusError && isOurs:
			exception = explain(c.Name, header)
		case status != statusSuccess:
			return explain(c.Name, header)
		case !isOurs || reply == nil:
			return fmt.Errorf("it does not belong to the call of %s", method)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return reply, exception
}

func readReply(from io.Reader) (header, body wire.Message, err error) {
	frame, err := failover.ReadFrame(from, maxMessage)
	if err != nil {
		return nil, nil, err
	}
	messages, err := wire.Split(frame)
	if err != nil {
		return nil, nil, err
	}
	if len(messages) > 1 {
		body = messages[1]
	}
	return messages[0], body, nil
}

func (c *connection) write(packets []byte) error {
	if c.protected != nil {
		tokens, err := c.protected.Wrap(packets)
		if err != nil {
			return err
		}
		packets = nil
		for _, token := range tokens {
			packets = append(packets, c.saslPacket(saslMessage(stateWrap, token))...)
		}
	}
	_, err := c.Conn().Write(packets)
	return err
}

// Read reads the stream of replies, from inside their protection if they have any.
func (c *connection) Read(buffer []byte) (int, error) {
	if c.protected == nil {
		return c.socket.Read(buffer)
	}
	for c.unwrapped.Len() == 0 {
		header, body, err := readReply(c.socket)
		if err != nil {
			return 0, err
		}
		// An error that is not protected could be forged, so it must not pass for "no such file".
		if header.Number(2) != statusSuccess {
			return 0, fmt.Errorf("it is an unprotected error: %s", explain(c.Name, header).Error())
		}
		plain, err := c.protected.Unwrap(body.Part(3))
		if err != nil {
			return 0, err
		}
		c.unwrapped.Write(plain)
	}
	return c.unwrapped.Read(buffer)
}
