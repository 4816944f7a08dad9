package namenode

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"lakehouse/common/fault"
	"lakehouse/common/internal/kerberos"
	"lakehouse/common/storage/hdfs/internal/wire"
)

// The states of RpcSaslProto.
const (
	stateSuccess = iota
	stateNegotiate
	stateInitiate
	stateChallenge
	stateResponse
	stateWrap
)

func saslMessage(state uint64, token []byte) wire.Message {
	return wire.Message{}.WithNumber(2, state).WithBytes(3, token)
}

func (c *connection) saslPacket(message wire.Message) []byte {
	return wire.Packet(c.header(callSASL), message)
}

// saslStep sends a message and returns the next. refused makes the error for a server that does not go on.
func (c *connection) saslStep(message wire.Message, refused func(header wire.Message) error) (wire.Message, error) {
	if err := c.write(c.saslPacket(message)); err != nil {
		return nil, err
	}
	header, reply, err := readReply(c.socket)
	if err == nil && header.Number(2) != statusSuccess {
		return nil, refused(header)
	}
	return reply, err
}

// authenticate returns the client's principal, or "" after falling back to a plain user name.
func (c *connection) authenticate(ctx context.Context, o Options) (string, error) {
	var offer wire.Message
	err := c.Exchange(ctx, o.ConnectTimeout, func() (err error) {
		offer, err = c.saslStep(wire.Message{}.WithNumber(2, stateNegotiate), func(header wire.Message) error { return explain(c.Name, header) })
		return err
	})
	if err != nil {
		return "", err
	}
	methods := offer.All(4)
	index := slices.IndexFunc(methods, func(method wire.Message) bool { return method.Text(1) == "KERBEROS" })
	if index < 0 {
		return "", c.fallBack(ctx, o, offer)
	}
	principal, err := o.serverPrincipal(c.Name, methods[index].Text(3), methods[index].Text(4))
	if err != nil {
		return "", err
	}
	host, _, _ := net.SplitHostPort(c.Address)
	// Whoever writes a table chooses its paths, and a server of theirs could pass the ticket on to the real one.
	if claimed := methods[index].Text(4); !o.IsNamed && !strings.EqualFold(claimed, host) && !c.isAt(ctx, claimed, o.ConnectTimeout) {
		return "", fault.New(fault.Unauthenticated, "if you trust it, name it in warehouse, fs.defaultFS or a name service",
			"%s asks for a ticket to %q, which is another host", c.Name, claimed)
	}
	session, err := o.Login.Start(ctx, principal, host, o.Protection)
	if err != nil {
		return "", err
	}
	if err := c.Exchange(ctx, o.ConnectTimeout, func() error { return c.prove(session, methods[index]) }); err != nil {
		return "", err
	}
	if session.Protects() {
		c.protected = session
	}
	return session.Client(), nil
}

// isAt reports whether the other end of the connection has one of the host's addresses.
func (c *connection) isAt(ctx context.Context, host string, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupIP(ctx, "ip", host)
	peer, isTCP := c.Conn().RemoteAddr().(*net.TCPAddr)
	return isTCP && slices.ContainsFunc(addresses, peer.IP.Equal)
}

func (c *connection) fallBack(ctx context.Context, o Options, offer wire.Message) error {
	if !o.MayFallBack {
		return fault.New(fault.Unauthenticated, "remove the Kerberos settings, or set hadoop.ipc.client.fallback-to-simple-auth-allowed=true",
			"%s does not use Kerberos", c.Name)
	}
	if offer.Number(2) == stateSuccess { // It has no other method, and has switched already.
		return nil
	}
	choice := saslMessage(stateInitiate, nil).WithBytes(4, wire.Message{}.WithText(1, "SIMPLE").WithText(2, ""))
	return c.Exchange(ctx, o.ConnectTimeout, func() error { return c.write(c.saslPacket(choice)) })
}

// serverPrincipal takes the host from the server's own word, as Hadoop's client
// does by default, so that aliases and addresses work. The rest must be as configured.
func (o Options) serverPrincipal(server, service, host string) (string, error) {
	name, realm, hasRealm := strings.Cut(o.ServerPrincipal, "@")
	wantedService, _, _ := strings.Cut(name, "/")
	if name != "" && wantedService != service {
		return "", fault.New(fault.Unauthenticated, "check the address, and dfs.namenode.kerberos.principal",
			"%s says that it is %s/%s, and the settings expect %s", server, service, host, o.ServerPrincipal)
	}
	if hasRealm {
		return service + "/" + host + "@" + realm, nil
	}
	return service + "/" + host, nil
}

func (c *connection) prove(session *kerberos.Session, method wire.Message) error {
	token, err := session.Open()
	if err != nil {
		return err
	}
	message := saslMessage(stateInitiate, token).WithBytes(4, method)
	for {
		reply, err := c.saslStep(message, func(header wire.Message) error { return session.Refused(c.Name, header.Text(5)) })
		switch state := reply.Number(2); {
		case err != nil:
			return err
		case state == stateSuccess && session.Complete():
			return nil
		case state != stateChallenge:
			return errors.New("it ended authentication too early")
		}
		if token, err = session.Answer(reply.Part(3)); err != nil {
			return err
		}
		message = saslMessage(stateResponse, token)
	}
}
