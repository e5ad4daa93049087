package androidworld

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
)

// Containers starts emulators, each with its server, from the user's own image.
type Containers struct {
	Image string
	ADB   string // the ADB server's host:port; empty for the usual one

	Boot time.Duration // how long a server may take to answer; 0 for 30 minutes
	Poll time.Duration // between two looks at one that is starting; 0 for 3 seconds

	Notify func(string) // hears of slow starts and of ADB out of reach, from several goroutines
}

// Pool checks that the image is there, and starts nothing until a slot is called.
func (c Containers) Pool(ctx context.Context, n int) (pool farm.Pool, err error) {
	if n < 1 || c.Image == "" || strings.HasPrefix(c.Image, "-") {
		return nil, problem.New(problem.Usage, "--image needs an image's name, and --containers at least 1")
	}
	if _, err := exec.LookPath("docker"); err != nil {
		return nil, problem.New(problem.Device, "docker is not installed").Try("Install it, or start AndroidWorld yourself and give --server.")
	}
	if _, err := docker(ctx, "image", "inspect", "--format", "{{.Id}}", c.Image); err != nil {
		return nil, problem.New(problem.Device, "the image %s can't be used: %w", c.Image, err).Try("Build it as Tapir's docs/farm.md says. Tapir pulls none, since it runs privileged.")
	}
	for range n {
		pool = append(pool, c.start)
	}
	return pool, nil
}

func docker(ctx context.Context, args ...string) (string, error) {
	var out, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "docker", args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &complaint, time.Second
	if args[0] == "logs" {
		cmd.Stderr = &out
	}
	if err := cmd.Run(); err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("docker %s: %s", args[0], cmp.Or(brief(complaint.String()), err.Error())))
	}
	return strings.TrimSpace(out.String()), nil
}

func brief(text string) string {
	return fold.Clip(fold.Clean(strings.Join(strings.Fields(text), " ")), 400)
}

type container struct {
	Containers
	name  string
	relay *relay
}

func (c Containers) start(ctx context.Context) (farm.Device, error) {
	k := &container{Containers: c, name: "tapir-androidworld-" + strings.ToLower(rand.Text()[:8])}
	d := &device{adb: c.ADB, stop: k.remove}
	err := k.boot(ctx, d)
	if err == nil {
		if err = k.connect(ctx, d); err != nil && ctx.Err() == nil {
			c.Notify(fmt.Sprintf("ADB can't reach %s, so its phone is used through its server: %s", k.name, brief(err.Error())))
			err = nil
		}
	}
	if err != nil {
		return nil, errors.Join(problem.New(problem.Device, "%w", err), k.remove())
	}
	return d, nil
}

func (k *container) boot(ctx context.Context, d *device) error {
	// The server has no authentication, so it is published on loopback only.
	if _, err := docker(ctx, "run", "--detach", "--privileged", "--pull", "never", "--name", k.name, "--label", "tapir", "--publish", "127.0.0.1::5000", k.Image); err != nil {
		return err
	}
	k.Notify("Started " + k.name + ". AndroidWorld takes up to ten minutes to set up its apps.")
	limit := cmp.Or(k.Boot, 30*time.Minute)
	booting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		address, err := docker(booting, "port", k.name, "5000/tcp")
		if _, port, bad := net.SplitHostPort(address); err == nil && bad == nil {
			if d.server = client("http://127.0.0.1:" + port); d.server.health(booting) == nil {
				return nil
			}
		}
		if running, err := docker(booting, "inspect", "--format", "{{.State.Running}}", k.name); running != "true" && booting.Err() == nil {
			log, _ := docker(ctx, "logs", "--tail", "3", k.name)
			return errors.Join(fmt.Errorf("%s stopped as it started: %s", k.name, brief(log)), err)
		}
		if pause.For(booting, cmp.Or(k.Poll, 3*time.Second)) != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("the server in %s did not answer in %s", k.name, limit))
		}
	}
}

// connect leaves the device without a serial if it fails.
func (k *container) connect(ctx context.Context, d *device) (err error) {
	if k.relay, err = startRelay(k.name); err != nil {
		return err
	}
	d.serial = k.relay.Addr().String()
	if err = (adb.Client{Addr: k.ADB}).Connect(ctx, d.serial); err == nil {
		err = d.probe(ctx)
	}
	if err != nil {
		d.serial = ""
	}
	return err
}

func (k *container) remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if k.relay != nil {
		_ = adb.Client{Addr: k.ADB}.Disconnect(ctx, k.relay.Addr().String()) // it may never have connected
		k.relay.stop()
	}
	_, err := docker(ctx, "rm", "--force", "--volumes", k.name)
	return err
}
