// Package digirl is Android in the Wild played live, by DigiRL's protocol: a model
// looks at the screen after every action, and one yes within the horizon is success.
package digirl

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/meter"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/privacy"
)

// The protocol's numbers.
const (
	TestSize = 96               // the lines of a list that make the test
	Settle   = 5 * time.Second  // before each screenshot
	Rest     = 30 * time.Second // after an emulator has booted
)

// List reads the first lines of one of DigiRL's lists, duplicates included, or all
// if first is 0. An empty subset is taken from the file's name.
func List(path, subset string, first int) (tasks []farm.Task, err error) {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	prefix, _, _ := strings.Cut(name, "_")
	subset = cmp.Or(subset, prefix)
	horizon := map[string]int{"general": 10, "webshop": 20}[subset]
	if horizon == 0 {
		return nil, problem.New(problem.Usage, "the subset of %s is not known, and its horizon depends on it", path).Try("Give --subset general or --subset webshop.")
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, problem.New(problem.Usage, "%w", err)
	}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line != "" && (first == 0 || len(tasks) < first) {
			tasks = append(tasks, farm.Task{ID: fmt.Sprintf("%s-%d", name, i+1), Category: subset, Instruction: line, MaxActions: horizon})
		}
	}
	if len(tasks) == 0 {
		return nil, problem.New(problem.Usage, "%s has no tasks", path)
	}
	return tasks, nil
}

// Suite judges any task from [List].
type Suite struct {
	Judge        string // a model's name, as for --model
	Settle, Rest time.Duration
}

// Start refuses a real phone, since the judge sees screens beneath the gate.
func (s Suite) Start(ctx context.Context, task farm.Task, device farm.Device) (farm.Trial, error) {
	address := device.Address()
	if emulator, err := farm.IsEmulator(ctx, address); err != nil {
		return farm.Trial{}, err
	} else if !emulator {
		return farm.Trial{}, problem.New(problem.Usage, "%s is a real phone, and the judge would see its screens unmasked", cmp.Or(address.Serial, "this")).Try("Use an emulator.")
	}
	if err := pause.For(ctx, s.Rest); err != nil {
		return farm.Trial{}, err
	}
	if address.Server != "" || !sim.IsVirtual(address.Serial) {
		if _, err := (adb.Client{Addr: address.Server}).Device(address.Serial).Shell(ctx, "input keyevent KEYCODE_HOME"); err != nil {
			return farm.Trial{}, problem.New(problem.Device, "the phone can't be sent to its home screen: %w", err)
		}
	}
	e := &episode{task: task, settle: s.Settle}
	return farm.Trial{Judge: e.verdict, Options: func(o *agent.Options) {
		e.open = func(ctx context.Context) (*meter.Model, error) { return s.openJudge(ctx, *o) }
		o.Own.WrapPhone = func(p privacy.Phone) privacy.Phone {
			e.phone = p
			return e
		}
	}}, nil
}

func (s Suite) openJudge(ctx context.Context, o agent.Options) (*meter.Model, error) {
	choice, err := meter.Choose(o)
	if err != nil {
		return nil, err
	}
	judge, err := meter.Open(ctx, choice, s.Judge, o.Own)
	if err == nil && (judge == nil || !judge.Traits.Vision) {
		err = problem.New(problem.Usage, "the judge %s can't see", s.Judge).Try("Name a vision model with --judge, or set vision: true for it in config.yaml.")
	}
	return judge, err
}
