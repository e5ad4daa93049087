package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/console"
	"github.com/tapir/tapir/internal/problem"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Watch and steer the phone in a browser",
		Long:    "Serve the console and its JSON API to this machine. The link that it prints holds the token, which is new each time.",
		Example: "  tapir serve -d demo\n  tapir serve --port 0 --json",
		Args:    cobra.NoArgs,
	}
	flags := addAgentFlags(cmd)
	port := cmd.Flags().Uint16("port", 8274, "the `port` on 127.0.0.1; 0 for any that is free")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := flags.options(a.device)
		if err != nil {
			return err
		}
		listener, err := listenOnLoopback(*port, cmd.Flags().Changed("port"))
		if err != nil {
			return err
		}
		defer listener.Close()
		c, err := console.Open(cmd.Context(), options)
		if err != nil {
			return err
		}
		return cmp.Or(a.serve(cmd.Context(), listener, c), c.Close())
	}
	return cmd
}

// listenOnLoopback moves to a free port if the default one is taken.
func listenOnLoopback(port uint16, chosen bool) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil && !chosen {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, problem.New(problem.Usage, "the console can't start: %w", err).Try("Choose another --port, or 0 for any that is free.")
	}
	return listener, nil
}

func (a *app) serve(ctx context.Context, listener net.Listener, c *console.Console) error {
	address := "http://" + listener.Addr().String()
	link := address + "/#token=" + c.Token // a browser sends no fragment, to this server or any other
	if a.json {
		if err := a.printJSON(map[string]string{"url": address, "token": c.Token, "link": link}); err != nil {
			return err
		}
	} else {
		fmt.Fprintf(a.out, "The console is at\n\n  %s\n\n%s\n", paint(a.out, strong, link),
			paint(a.out, faint, "Anyone on this machine who has the link can operate the phone. Ctrl-C stops it."))
	}
	server := &http.Server{Handler: c, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Close()
	}
}
