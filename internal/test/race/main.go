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
	"strings"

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
	add := func(name string, a agent, c conditions, helperScale float64) {
		reviewed := len(a.asides) > 0 && !strings.HasSuffix(name, unseen)
		all = append(all, heat{name, a, c, helperScale, filepath.Join(dir, fmt.Sprint(len(all))), reviewed})
	}
	for range max(o.rounds, 1) {
		add(midsceneName+instant, first, conditions{}, 0)
		add(mobilerunName+instant, second, conditions{}, 0)
		add(stock+instant, tapir(program, "off", false), conditions{}, 0)
	}
	add(midsceneName, first, typical(), 0)
	add(mobilerunName, second, typical(), 0)
	for _, way := range []struct {
		name, helper string
		scale        float64
	}{{stock, "off", 0}, {helper1, "on", 1}, {helper5, "on", 5}} {
		add(way.name+unseen, tapir(program, way.helper, false), typical(), way.scale)
		add(way.name+ahead+unseen, tapir(program, way.helper, true), typical(), way.scale)
		add(way.name, tapir(program, way.helper, false), typical(), way.scale)
		add(way.name+ahead, tapir(program, way.helper, true), typical(), way.scale)
		again := all[len(all)-1] // with what that run learned
		again.name, again.reviewed = way.name+repeated, false
		all = append(all, again)
	}
	return all, nil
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
		if h.reviewed {
			if err := t.review(ctx, h); err != nil {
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
	if printHeats(os.Stdout, names, results); o.only == "" {
		printRatios(os.Stdout, results)
	}
	return nil
}
