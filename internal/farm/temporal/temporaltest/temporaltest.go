// Package temporaltest runs a real Temporal server for tests, in memory and on loopback ports of its own.
package temporaltest

import (
	"context"
	"log/slog"
	"net"
	"os/exec"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/tapir/tapir/internal/test/daemon"
)

// Start runs "temporal server start-dev", and returns once the default namespace can be used.
func Start(program string) (*daemon.Server, error) {
	return daemon.Start(daemon.Options{Ready: ready, Command: func(addr string) *exec.Cmd {
		host, port, _ := net.SplitHostPort(addr)
		cmd := exec.Command(program, "server", "start-dev", "--headless", "--ip", host, "--port", port)
		cmd.Env = []string{} // with no home it reads none of the user's settings, and shares no file with another server
		return cmd
	}})
}

func ready(ctx context.Context, addr string) error {
	c, err := client.DialContext(ctx, client.Options{HostPort: addr, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = c.DescribeTaskQueue(ctx, "ready", enums.TASK_QUEUE_TYPE_WORKFLOW)
	return err
}
