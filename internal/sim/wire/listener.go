package wire

import (
	"context"
	"net"
	"sync"
)

// A listener serves connections until it is closed.
type listener struct {
	net.Listener
	cancel context.CancelFunc
	busy   sync.WaitGroup
}

func listen(addr string, serve func(context.Context, net.Conn)) (*listener, error) {
	socket, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	l := &listener{Listener: socket, cancel: cancel}
	l.busy.Go(func() {
		for {
			conn, err := socket.Accept()
			if err != nil {
				return
			}
			l.busy.Go(func() {
				defer conn.Close()
				serving, hangUp := context.WithCancel(context.Background())
				defer hangUp()
				// In this order, or a command's exit could still reach its client.
				defer context.AfterFunc(ctx, func() { conn.Close(); hangUp() })()
				serve(serving, conn)
			})
		}
	})
	return l, nil
}

// Close drops every connection, and waits for their commands to end.
func (l *listener) Close() error {
	err := l.Listener.Close()
	l.cancel()
	l.busy.Wait()
	return err
}
