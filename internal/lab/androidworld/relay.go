package androidworld

import (
	"context"
	"io"
	"net"
	"os/exec"
	"sync"
	"time"
)

// bridge joins its input and output to the emulator's ADB port, which listens
// only on the container's own loopback. It needs bash alone: the image has no socat.
const bridge = `exec 3<>/dev/tcp/127.0.0.1/5555 || exit; cat <&3 & cat <&0 >&3 & wait -n; kill $(jobs -p) 2>/dev/null`

// relay is a port on this machine's loopback that leads to a container's ADB port.
// Going through docker exec keeps a root shell off the containers' network.
type relay struct {
	net.Listener
	cancel context.CancelFunc
	work   sync.WaitGroup
}

func startRelay(container string) (*relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	r := &relay{Listener: listener, cancel: cancel}
	r.work.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			r.work.Go(func() { r.carry(ctx, conn, container) })
		}
	})
	return r, nil
}

// carry has nobody to tell of a failure but ADB, which sees the connection close.
func (r *relay) carry(ctx context.Context, conn net.Conn, container string) {
	defer conn.Close()
	cmd := exec.CommandContext(ctx, "docker", "exec", "--interactive", container, "bash", "-c", bridge)
	cmd.Stdout, cmd.WaitDelay = conn, time.Second
	input, err := cmd.StdinPipe()
	if err != nil {
		return
	}
	r.work.Go(func() {
		_, _ = io.Copy(input, conn)
		input.Close()
	})
	_ = cmd.Run()
}

func (r *relay) stop() {
	r.Close()
	r.cancel()
	r.work.Wait()
}
