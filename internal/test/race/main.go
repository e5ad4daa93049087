// Race runs Tapir and two other phone agents over one course: the same virtual
// phone behind the real adb server, the same scripted moves, and the same model
// delay. Its figures are in docs/evaluation.md.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tapir/tapir/internal/sim/realadb"
)

type options struct {
	program, cache, only string
	rounds               int
	trace                bool
}

func main() {
	var o options
	cache, _ := os.UserCacheDir()
	flag.StringVar(&o.program, "tapir", "bin/tapir", "the `program` to race")
	flag.StringVar(&o.cache, "cache", filepath.Join(cache, "tapir-race"), "the `folder` to install the other agents in")
	flag.StringVar(&o.only, "only", "", "run only the heats whose names match this `pattern`")
	flag.IntVar(&o.rounds, "rounds", 3, "how often to run each heat that has no delays")
	flag.BoolVar(&o.trace, "trace", false, "print what the phone and the model are asked, and when")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := race(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "race:", err)
		os.Exit(1)
	}
}

// The heats' names are these, joined by commas.
const (
	midsceneName, mobilerunName = "Midscene " + midsceneVersion, "Mobilerun " + mobilerunVersion
	stock, helper1, helper5     = "Tapir on stock commands", "Tapir with the modelled helper", "Tapir with it 5 times slower"
	instant, ahead, repeated    = ", no delays", ", planning ahead", ", repeated"
	unseen                      = ", on new screens"
	quicker                     = ", quicker settings"
)

func heats(ctx context.Context, o options, adb, dir string) ([]heat, error) {
	program, err := filepath.Abs(o.program)
	if err != nil {
		return nil, err
	}
	first, err := midscene(ctx, o.cache, adb)
	if err != nil {
		return nil, err
	}
	second, err := mobilerun(ctx, o.cache)
	if err != nil {
		return nil, err
	}
	var all []heat
	add := func(h heat) {
		h.home = cmp.Or(h.home, filepath.Join(dir, fmt.Sprint(len(all))))
		all = append(all, h)
	}
	for range max(o.rounds, 1) {
		add(heat{name: midsceneName + instant, agent: first})
		add(heat{name: mobilerunName + instant, agent: second})
		add(reviewed(heat{name: stock + instant, agent: tapir(program, "off", false)}))
	}
	batching := second.with(quick)
	batching.script = mobilerunScript(byScreen())
	for _, h := range []heat{
		{name: midsceneName, agent: first},
		{name: midsceneName + quicker, agent: first.with(quick)},
		{name: midsceneName + quicker + repeated, agent: first.with(quick), rehearsal: new(first.with(quick))},
		{name: mobilerunName, agent: second},
		{name: mobilerunName + quicker, agent: second.with(quick)},
		{name: mobilerunName + quicker + ahead, agent: batching},
		{name: mobilerunName + quicker + repeated, agent: second.with("RACE_MACRO=replay"), rehearsal: new(second.with(quick, "RACE_MACRO=record"))},
	} {
		h.conditions = typical()
		add(h)
	}
	for _, way := range []struct {
		name, helper string
		scale        float64
	}{{stock, "off", 0}, {helper1, "auto", 1}, {helper5, "auto", 5}} {
		run := func(kind string, plansAhead bool) heat {
			return heat{name: way.name + kind, agent: tapir(program, way.helper, plansAhead), conditions: typical(), helperScale: way.scale}
		}
		if way.name != helper5 { // to keep the race short
			add(run(unseen, false))
			add(run(ahead+unseen, true))
		}
		add(reviewed(run("", false)))
		add(reviewed(run(ahead, true)))
		again := run(repeated, true)
		again.home = all[len(all)-1].home // with what that run learned
		add(again)
	}
	return all, nil
}

// reviewed has Tapir's reviewer see a heat's screens beforehand, with no SOP learned on them.
func reviewed(h heat) heat {
	h.rehearsal = new(h.agent)
	h.rehearsal.command = slices.Concat(h.command, []string{"--memory", "off"})
	return h
}

func race(ctx context.Context, o options) error {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	adb, err := exec.LookPath("adb")
	if err != nil {
		return fmt.Errorf("the race needs Android's platform tools: %w", err)
	}
	dir, err := os.MkdirTemp("", "tapir-race-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	all, err := heats(ctx, o, adb, dir)
	if err != nil {
		return err
	}
	server, err := realadb.Start(adb, dir)
	if err != nil {
		return err
	}
	defer server.Close()

	t := &track{adb: server, trace: o.trace}
	var names []string
	runs := map[string][]result{}
	for _, h := range slices.DeleteFunc(all, func(h heat) bool { return !only.MatchString(h.name) }) {
		fmt.Fprintln(os.Stderr, h.name)
		if err := os.MkdirAll(h.home, 0o700); err != nil {
			return err
		}
		if h.rehearsal != nil {
			if err := t.rehearse(ctx, h); err != nil {
				return err
			}
		}
		r, err := t.run(ctx, h)
		if err != nil {
			return err
		}
		if runs[h.name] = append(runs[h.name], r); len(runs[h.name]) == 1 {
			names = append(names, h.name)
		}
	}
	results := map[string]result{}
	for name, rounds := range runs {
		slices.SortFunc(rounds, func(a, b result) int { return cmp.Compare(a.Startup, b.Startup) })
		results[name] = rounds[len(rounds)/2]
	}
	printHeats(os.Stdout, names, results)
	printRatios(os.Stdout, results)
	return nil
}
