package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/suite"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/memory"
)

// testFlags are those of "sop run".
type testFlags struct {
	suite.Selection
	agent            *agentFlags
	devices          *[]string
	emulators        *emulatorFlags
	virtual, retries int
	junit            string
	list             bool
}

func (a *app) sopRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run NAME|FILE|FOLDER... [PARAMETER=VALUE...]",
		Short: "Run an SOP, or files and folders of them as an app's tests",
		Example: `  tapir sop run add-contact name=Ada number=123
  tapir sop run tests/ --strict --junit report.xml
  tapir sop run tests/ --tag smoke --retries 2 -d all`,
		Args: cobra.MinimumNArgs(1),
	}
	f := &testFlags{agent: addAgentFlags(cmd), devices: addDeviceList(cmd), emulators: addEmulatorFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.junit, "junit", "", "write a JUnit report to this `file`, and failures' screenshots beside it")
	flags.BoolVar(&f.Strict, "strict", false, "fail at a step that no longer fits, instead of repairing it")
	flags.StringSliceVar(&f.Tags, "tag", nil, "run only the tests that have one of these `tags`")
	flags.StringSliceVar(&f.Skip, "skip-tag", nil, "leave out the tests that have one of these `tags`")
	flags.IntVar(&f.retries, "retries", 0, "run a test that fails up to `N` more times; if it then passes, it is flaky")
	flags.Uint64Var(&f.Shuffle, "shuffle", 0, "run the tests in the order that this `seed` gives")
	flags.IntVar(&f.virtual, "virtual", 0, "use this many virtual phones")
	flags.BoolVar(&f.list, "list", false, "list the tests, and run nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.retries < 0 || f.virtual < 0 {
			return problem.New(problem.Usage, "--retries and --virtual can't be negative")
		}
		if err := f.choose(cmd.Context(), args); err != nil {
			return err
		}
		tests, err := suite.Load(f.Selection)
		if err != nil {
			return err
		}
		if f.list {
			return printList(a, tests, "TEST\tFILE\tTAGS", "", func(t suite.Test) []string { return []string{t.Name, t.File, strings.Join(t.Tags, ", ")} })
		}
		// An empty report goes first: a bad path is found before the phone is touched, and no old report survives a crash.
		if err := f.report(nil); err != nil {
			return err
		}
		verdicts := suite.Pending(tests)
		err = a.runTests(cmd.Context(), f, verdicts)
		return cmp.Or(f.report(verdicts), err, exitForTests(verdicts))
	}
	return cmd
}

// choose sorts the arguments into values, stored SOPs and paths. A bare word is a
// stored SOP's name before it is a file's or a folder's.
func (f *testFlags) choose(ctx context.Context, args []string) error {
	f.Values = map[string]string{}
	for i, arg := range args {
		_, missing := os.Stat(arg)
		name, value, isPair := strings.Cut(arg, "=")
		_, twice := f.Values[name]
		switch isPair = isPair && i > 0 && missing != nil; {
		case isPair && (name == "" || twice):
			return problem.New(problem.Usage, "%q is not a value for a new parameter", arg).Try(`Give each once, as name=value or name="two words".`)
		case isPair:
			f.Values[name] = value
		case strings.ContainsAny(arg, `/\.`):
			f.Paths = append(f.Paths, arg)
		default:
			err := withMemory(ctx, func(store *memory.Store) error {
				s, _, err := findSOP(ctx, store, arg)
				if err == nil {
					f.Stored = append(f.Stored, s.SOP)
				}
				return err
			})
			if errors.Is(err, memory.ErrNotFound) && missing == nil {
				f.Paths = append(f.Paths, arg)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *testFlags) report(verdicts []suite.Verdict) error {
	if f.junit == "" {
		return nil
	}
	return suite.WriteJUnit(f.junit, verdicts)
}

// onFarm reports whether the flags may mean several phones.
func (f *testFlags) onFarm() bool {
	names := *f.devices
	return len(names) > 1 || slices.Contains(names, "all") || f.virtual > 0 || f.emulators.AVD != ""
}

func (a *app) runTests(ctx context.Context, f *testFlags, verdicts []suite.Verdict) error {
	pool, err := f.emulators.pool(ctx, *f.devices, f.virtual)
	if err != nil {
		return a.failedToStart(err)
	}
	view := &testView{liveView: liveView{app: a}, farm: f.onFarm(), several: len(verdicts) > 1 || f.retries > 0 || f.onFarm()}
	runner := suite.Runner{Retries: f.retries, OnTry: view.begin, OnEvent: view.hear, OnVerdict: view.end, OnNotice: a.notify}
	switch runnable := slices.IndexFunc(verdicts, func(v suite.Verdict) bool { return v.Broken == nil }); {
	case runnable < 0:
		runner.OnPhone(ctx, nil, verdicts) // which only says what is wrong with each
	case view.farm:
		options, usage := f.agent.options("")
		if usage != nil {
			return usage
		}
		err = runner.OnFarm(ctx, pool, options, deviceRest, verdicts)
	default:
		a.device = strings.Join(*f.devices, "")
		ag, unopened := a.openAgent(ctx, f.agent)
		if unopened != nil {
			verdicts[runnable].Tries = []suite.Try{{Result: present.Unstarted(unopened)}}
			return a.failedToStart(unopened)
		}
		runner.OnPhone(ctx, ag, verdicts)
		view.rest()
		err = ag.Close()
	}
	view.sum(verdicts)
	return err
}

// exitForTests is the highest of the tests' codes.
func exitForTests(verdicts []suite.Verdict) error {
	worst := 0
	for _, v := range verdicts {
		if v.Broken != nil {
			worst = max(worst, codeOf(v.Broken))
		} else {
			worst = max(worst, exitCode(v.Last().Outcome))
		}
	}
	if worst == 0 {
		return nil
	}
	return exit(worst)
}

// testView shows every step of tests on one phone, and a line for each test on several.
type testView struct {
	liveView
	farm, several bool
}

func (v *testView) begin(test suite.Verdict) {
	if !v.several || v.json {
		return
	}
	title := fold.Clean(test.Name)
	if n := len(test.Tries); n > 0 {
		title += fmt.Sprintf(" (try %d)", n+1)
	}
	fmt.Fprintln(v.out, paint(v.out, strong, title))
}

// hear holds results back from --json, where a test has one: that of the run that decided it.
func (v *testView) hear(e agent.Event) {
	if !v.json || e.Result == nil {
		v.show(e)
	}
}

func (v *testView) end(test suite.Verdict) {
	last := test.Last()
	if test.Broken != nil && (!v.json || !v.several) {
		v.notify(test.Reason())
	}
	switch {
	case !v.several && (!v.json || test.Broken != nil):
	case v.json:
		if test.Broken != nil {
			last.Result = present.Unstarted(test.Broken)
		}
		_ = v.printJSON(test) // Main stops a run whose reader has left
		v.show(agent.Event{Type: agent.EventResult, Run: last.Run, Result: &last.Result})
	case v.farm:
		fmt.Fprintln(v.out, v.headline(test), paint(v.out, faint, fmt.Sprintf("(%.1f s %s)", last.Seconds, fold.Clean(last.Device))))
	case test.Broken == nil:
		fmt.Fprintln(v.out)
	}
}

func (v *testView) headline(test suite.Verdict) string {
	tones := map[suite.Status]tone{suite.Passed: good, suite.Flaky: warning, suite.Failed: bad, suite.Error: bad}
	return paint(v.out, tones[test.Status()], fmt.Sprintf("%-7s", test.Status())) + " " + fold.Clean(test.Name)
}

// sum repeats what went wrong, since it may have scrolled away.
func (v *testView) sum(verdicts []suite.Verdict) {
	if !v.several || v.json {
		return
	}
	if v.farm {
		fmt.Fprintln(v.out)
	}
	counts := map[suite.Status]int{}
	for _, test := range verdicts {
		status := test.Status()
		if counts[status]++; status != suite.Passed && status != suite.Skipped {
			fmt.Fprintf(v.out, "%s: %s\n", v.headline(test), fold.Clean(farm.Cause(test.Reason())))
		}
	}
	fmt.Fprintf(v.out, "%d of %s passed.", counts[suite.Passed]+counts[suite.Flaky], present.Count(len(verdicts), "SOP"))
	if n := counts[suite.Flaky]; n > 0 {
		fmt.Fprintf(v.out, " Flaky: %d.", n)
	}
	fmt.Fprintln(v.out)
}
