// Package doctor tries each thing that a run depends on.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/doctor/calibrate"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/models/provider"
)

// Options name what to check, as they would for a run.
type Options struct {
	Device, Helper, Model, Planner, Actor, Reviewer string

	Full    bool   // also make the trial in the phone's Settings
	Report  string // the file that a full check writes
	Version string // Tapir's, for that file
}

// Check is the result of trying one thing.
type Check struct {
	Name    string  `json:"name"`
	By      string  `json:"by,omitempty"` // in the trial: the helper, or stock commands
	OK      bool    `json:"ok"`
	Skipped bool    `json:"skipped,omitempty"` // it couldn't be tried, which is no failure
	Detail  string  `json:"detail"`            // what was found, or the cause of the failure
	Remedy  string  `json:"remedy,omitempty"`
	Seconds float64 `json:"seconds"`
	Err     error   `json:"-"`

	finding string // the part of Detail that may be published
}

type reporter func(Check)

func (report reporter) result(name, detail string, took time.Duration, err error) {
	c := Check{Name: name, OK: err == nil, Detail: detail, Seconds: took.Seconds(), Err: err}
	if err != nil {
		c.Detail, c.Remedy, _ = strings.Cut(err.Error(), "\n  ")
	}
	report(c)
}

// try reports one check, and whether it passed.
func (report reporter) try(name string, check func() (detail string, err error)) bool {
	started := time.Now()
	detail, err := check()
	report.result(name, detail, time.Since(started), err)
	return err == nil
}

// Run reports each check as it ends. Its error is for an unusable config.
func Run(ctx context.Context, o Options, each func(Check)) error {
	dir, settings, err := home.Load("")
	if err != nil {
		return err
	}
	var file bugReport
	report := reporter(func(c Check) {
		file.add(c)
		each(c)
	})
	device := phone.Options{Serial: settings.Serial(o.Device), Helper: cmp.Or(o.Helper, settings.Helper), Home: dir}
	info, reached := report.phone(ctx, device)
	if o.Full && reached {
		report.fullTrial(ctx, device)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	choice := modelchoice.Choose(settings, modelchoice.Flags{Model: o.Model, Planner: o.Planner, Actor: o.Actor, Reviewer: o.Reviewer}).Picked(ctx)
	report.models(ctx, choice)
	report.reviewer(ctx, choice, func() (*journal.Store, error) { return journal.Open(ctx, dir, settings.Screenshots) })
	if o.Full && ctx.Err() == nil {
		report.try("report", func() (string, error) {
			return o.Report + " has these results, and nothing from your screen, accounts or network", file.write(o.Report, o.Version, info)
		})
	}
	return ctx.Err()
}

func (report reporter) phone(ctx context.Context, o phone.Options) (info phone.Info, reached bool) {
	if !report.try("adb", func() (string, error) {
		if sim.IsVirtual(o.Serial) {
			return "not needed for a virtual phone", nil
		}
		if phone.IsLocal(o.Serial) {
			return "needed only without a shell's rights or Shizuku", nil
		}
		devices, err := phone.Devices(ctx, "")
		return fmt.Sprintf("the server answers; phones listed: %d", len(devices)), err
	}) {
		return info, false
	}
	var p *target.Phone
	end := func() {}
	defer func() {
		end()
		if p != nil {
			_ = p.Close() // the checks changed nothing that would need saving
		}
	}()
	if !report.try("phone", func() (_ string, err error) {
		if p, err = target.Open(ctx, o); err != nil {
			return "", err
		}
		ended, err := p.Begin(ctx)
		if err != nil {
			return "", err
		}
		end = ended
		info, err = p.Info(ctx)
		return fmt.Sprintf("%s: %s, API %d", info.Serial, info.Model, info.API), err
	}) {
		return info, false
	}
	checks, err := p.Checks(ctx)
	for _, c := range checks {
		report.result(c.Name, c.Detail, c.Took, c.Err)
	}
	if err != nil {
		report.result("phone", "", 0, err)
	}
	return info, err == nil
}

func (report reporter) models(ctx context.Context, choice modelchoice.Choice) {
	if choice.Planner != choice.Actor && choice.Planner != config.None {
		if report.model(ctx, choice, choice.Planner); choice.Actor == config.Builtin {
			return
		}
	}
	if o, ok := report.model(ctx, choice, choice.Actor); ok {
		report.try("calibration", func() (string, error) {
			result, err := calibrate.Run(ctx, o)
			if err == nil && result.Verdict != calibrate.Good {
				err = &problem.Error{Class: problem.Model, Cause: errors.New(result.String())}
			}
			return result.String(), err
		})
	}
}

// model times one short request, after the model has been loaded.
func (report reporter) model(ctx context.Context, choice modelchoice.Choice, name string) (o lowlevel.ModelOptions, ok bool) {
	if name == config.Builtin || name == config.None {
		report.result("model", "builtin: it follows spelled-out steps and finds single settings.\n"+
			"For anything else, install Ollama and run: ollama pull "+provider.Recommended, 0, nil)
		return o, false
	}
	model, err := choice.Open(ctx, name)
	if err == nil {
		err = model.Warm(ctx)
	}
	if err != nil {
		report.result("model", "", 0, err)
		return o, false
	}
	ok = report.try("model", func() (_ string, err error) {
		if o, err = model.Actor(); err == nil {
			o.Traits.Vision, err = greet(ctx, model)
		}
		return name + ": " + describe(o.Traits), err
	})
	return o, ok
}

// greet sends one short request. A model that is taken to see gets a small blank image, which it may refuse.
func greet(ctx context.Context, model modelchoice.Client) (sees bool, err error) {
	request := models.Request{Prompt: "Reply with the one word OK."}
	if model.Traits.Vision {
		pictured := request
		pictured.Image = image.NewRGBA(image.Rect(0, 0, 112, 112))
		if _, err = model.Generate(ctx, pictured); !errors.Is(err, models.ErrBlind) {
			return true, err
		}
	}
	_, err = model.Generate(ctx, request)
	return false, err
}

func describe(t models.Traits) string {
	place, sight := "remote, so it gets personal data as placeholders", "text only"
	if t.Local {
		place = "local"
	}
	if t.Vision {
		sight = "can see"
	}
	return sight + "; " + place
}
