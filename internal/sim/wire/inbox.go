package wire

import (
	"bytes"
	"io"
	"sync"
)

// inboxSize is that of a pipe on Linux.
const inboxSize = 64 << 10

// An inbox is a command's standard input. It is a pipe kept in memory, since a
// read of one of the system's would keep a test's virtual clock from moving.
type inbox struct {
	changed *sync.Cond
	data    bytes.Buffer
	closed  bool
}

func newInbox() *inbox { return &inbox{changed: sync.NewCond(new(sync.Mutex))} }

// when waits until the inbox is ready or closed, then uses it.
func (b *inbox) when(ready func() bool, use func()) {
	b.changed.L.Lock()
	defer b.changed.L.Unlock()
	for !b.closed && !ready() {
		b.changed.Wait()
	}
	use()
	b.changed.Broadcast()
}

func (b *inbox) Read(p []byte) (n int, err error) {
	b.when(func() bool { return b.data.Len() > 0 }, func() { n, err = b.data.Read(p) })
	return n, err
}

func (b *inbox) Write(p []byte) (n int, err error) {
	b.when(func() bool { return b.data.Len() < inboxSize }, func() {
		if err = io.ErrClosedPipe; !b.closed {
			n, err = b.data.Write(p)
		}
	})
	return n, err
}

// Close lets readers have what is left, and then the end.
func (b *inbox) Close() error {
	b.when(func() bool { return true }, func() { b.closed = true })
	return nil
}
