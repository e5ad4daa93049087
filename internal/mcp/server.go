// Package mcp lets another model operate a phone, by the Model Context Protocol.
// The caller reaches the phone only as an [agent.Guest], and chooses nothing about the agent.
package mcp

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/memory"
)

//go:embed instructions.txt
var instructions string

// server serves one client, one job at a time.
type server struct {
	options agent.Options
	store   *memory.Store
	life    context.Context // a job may outlast the request that began it

	turn  chan struct{} // full while a job runs; guards the three fields below
	agent *agent.Agent  // nil until a phone is found
	guest *agent.Guest
	told  []string // the lines of the last screen that the caller was given

	mu     sync.Mutex
	parked *job // it waits for the client to come back with the user's answer
}

// Serve answers one client until it leaves. Bad options are an error at once,
// but a missing phone is not: clients start their servers long before they use them.
func Serve(ctx context.Context, transport sdk.Transport, o agent.Options, version string) (err error) {
	dir, settings, err := home.Load(o.Home)
	if err != nil {
		return err
	}
	o.User, o.Ask, o.Pull, o.Benchmark = user{refused: map[effect]time.Time{}}, askForPlanner, nil, false
	o.Device = settings.Serial(o.Device)
	life, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{options: o, life: life, turn: make(chan struct{}, 1)}
	if s.store, err = memory.Open(ctx, dir); err != nil {
		return err
	}
	defer func() {
		stop()
		err = cmp.Or(err, s.close())
	}()
	if err := s.open(ctx); err != nil && problem.ClassOf(err) != problem.Device {
		return err
	}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "tapir", Title: "Tapir", Version: version}, &sdk.ServerOptions{Instructions: instructions})
	s.addTools(protocol)
	return protocol.Run(ctx, transport)
}

func (s *server) open(ctx context.Context) error {
	if s.guest != nil {
		return nil
	}
	a, err := agent.Open(ctx, s.options)
	if err != nil {
		return err
	}
	if s.guest, err = a.Guest(); err != nil {
		return errors.Join(err, a.Close())
	}
	s.agent = a
	return nil
}

func (s *server) close() error {
	s.turn <- struct{}{}
	if s.agent == nil {
		return s.store.Close()
	}
	return errors.Join(s.agent.Close(), s.store.Close())
}
