package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/internal/text/fold"
)

type appsReply struct {
	Apps []string `json:"apps"`
}

func (r appsReply) result() *sdk.CallToolResult {
	return say(rewrite.Each(r.Apps, func(app string) string { return fold.Quote(app, 0) })...)
}

func (s *server) apps(ctx context.Context, _ struct{}) (appsReply, error) {
	apps, err := s.guest.Apps(ctx)
	return appsReply{append([]string{}, apps...)}, err
}

type devicesReply struct {
	Devices []device `json:"devices"`
}

type device struct {
	Model  string `json:"model"`
	State  string `json:"state" jsonschema:"ready, or what adb says of it"`
	Remedy string `json:"remedy,omitempty" jsonschema:"what the user has to do"`
}

func (r devicesReply) result() *sdk.CallToolResult {
	if len(r.Devices) == 0 {
		return say("No phone is connected. The user can plug one in with USB debugging on, and check it with `tapir doctor`.")
	}
	var lines []string
	for _, d := range r.Devices {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%q: %s. %s", d.Model, d.State, d.Remedy), ". "))
	}
	return say(lines...)
}

// devices leaves out serials, which identify the user and are of no use to the caller.
func (s *server) devices(ctx context.Context, _ struct{}) (devicesReply, error) {
	const ready = "ready"
	if sim.IsVirtual(s.options.Device) {
		return devicesReply{[]device{{Model: "A virtual phone", State: ready}}}, nil
	}
	if s.options.Device == phone.Local {
		return devicesReply{[]device{{Model: "The phone that Tapir runs on", State: ready}}}, nil
	}
	out := devicesReply{Devices: []device{}}
	found, err := phone.Devices(ctx, s.options.Server)
	for _, d := range found {
		listed := device{Model: cmp.Or(d.Model, "A phone"), State: ready}
		if d.Remedy != "" {
			listed.State, listed.Remedy = d.State, strings.ReplaceAll(d.Remedy, d.Serial, "SERIAL")
		}
		out.Devices = append(out.Devices, listed)
	}
	return out, err
}
