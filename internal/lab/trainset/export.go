package trainset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/lab/demo"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/lowlevel"
)

// Options say what to export, and how.
type Options struct {
	Out        string
	Recordings []string // folders
	Runs       bool     // the journal in Home
	Demo       int      // draws of each demo task's values
	AitW       []string // shards, episodes of AITZ, or folders of them
	AitWLimit  int      // episodes; 0 for all

	Plans int // whole plans of each demo task

	Variants int // of each task that is trained on, with other labels, wordings and wrong steps

	TestApps  []string
	TestShare float64 // of the other apps' tasks
	Seed      uint64
	TestLists []string // benchmarks' files, for the report

	Images  bool // the model sees
	Context int  // the tokens that it is served with; 0 if ample

	Constrain bool // the model chooses among a screen's steps

	Unredacted bool         // leave personal data and passwords as they are
	Home       string       // the folder of the policy that says what else to hide; may be empty
	Secrets    secret.Store // to be taken out; may be nil
}

// Report is what an export made.
type Report struct {
	Trajectories int                     `json:"trajectories"`
	Variants     int                     `json:"variants"`
	Examples     map[Level]map[Split]int `json:"examples"`
	Described    int                     `json:"described"` // subgoals in plain words, which need an action model
	Overlaps     []Overlap               `json:"overlaps"`
	Skipped      []Skip                  `json:"skipped"`
}

// Skip is something that was left out.
type Skip struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

type exporter struct {
	Options
	writer   *writer
	manifest manifest
	names    map[string]int // how often each trajectory's has come up
	apps     map[string]bool
	labels   appLabels
	overlaps overlaps
	trained  []Trajectory // kept to be varied
}

// Export writes examples into a folder, in place of an earlier export. The same
// options and sources give the same bytes.
func Export(ctx context.Context, o Options) (Report, error) {
	x, err := newExporter(o)
	if err != nil {
		return Report{}, err
	}
	defer x.writer.discard()
	if err := x.gather(ctx); err != nil {
		return Report{}, err
	}
	return x.finish()
}

func newExporter(o Options) (_ *exporter, err error) {
	if !(o.TestShare >= 0 && o.TestShare <= 1) || min(o.Context, o.Demo, o.Plans, o.Variants, o.AitWLimit) < 0 {
		return nil, problem.New(problem.Usage, "--test-share must be from 0 to 1, and no count can be negative")
	}
	if o.Variants > 0 && o.Images {
		return nil, problem.New(problem.Usage, "--variants changes a screen's labels, which its image would contradict").Try("Leave out --variants or --images.")
	}
	x := &exporter{Options: o, names: map[string]int{}, apps: map[string]bool{}, overlaps: overlaps{suites: map[string]map[string]bool{}}}
	x.manifest = manifest{format, o.Context, o.Images, o.Constrain, Report{Examples: map[Level]map[Split]int{}, Skipped: []Skip{}}}
	for _, level := range Levels() {
		x.manifest.Examples[level] = map[Split]int{Train: 0, TestTask: 0, TestApp: 0}
	}
	for _, path := range o.TestLists {
		list, err := readTestList(path)
		if err != nil {
			return nil, err
		}
		x.overlaps.lists = append(x.overlaps.lists, list)
	}
	x.writer, err = newWriter(o.Out)
	return x, err
}

func (x *exporter) finish() (Report, error) {
	if err := x.check(); err != nil {
		return Report{}, err
	}
	x.manifest.Overlaps = x.overlaps.report()
	return x.manifest.Report, x.writer.commit(x.manifest)
}

func (x *exporter) gather(ctx context.Context) error {
	if err := x.learnLabels(ctx); err != nil {
		return err
	}
	if err := x.plans(ctx); err != nil {
		return err
	}
	for _, dir := range x.Recordings {
		if err := x.recordings(ctx, dir); err != nil {
			return err
		}
	}
	if x.Runs {
		if err := x.runs(ctx); err != nil {
			return err
		}
	}
	if err := x.demos(ctx, demo.Tasks(), x.Demo); err != nil {
		return err
	}
	if err := x.wild(ctx); err != nil {
		return err
	}
	return x.variants(ctx)
}

// atOnce is how many virtual phones play together. They spend most of their time waiting for screens to settle.
const atOnce = 8

// addEach makes n trajectories, several at once, and adds them in order.
func (x *exporter) addEach(ctx context.Context, n int, produce func(context.Context, int) (Trajectory, error)) error {
	for first := 0; first < n; first += atOnce {
		made := make([]Trajectory, min(atOnce, n-first))
		errs := make([]error, len(made))
		var playing sync.WaitGroup
		for i := range made {
			playing.Go(func() { made[i], errs[i] = produce(ctx, first+i) })
		}
		playing.Wait()
		for i, t := range made {
			if errs[i] != nil {
				return errs[i]
			}
			if err := x.add(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// check refuses an empty export, and a mistyped test app, whose examples would be trained on.
func (x *exporter) check() error {
	if skipped := x.manifest.Skipped; len(x.apps) == 0 && len(skipped) > 0 {
		return problem.New(problem.Usage, "nothing could be exported: %d were left out, such as %s, as %s", len(skipped), skipped[0].Name, skipped[0].Reason)
	} else if len(x.apps) == 0 {
		return problem.New(problem.Usage, "there is nothing to export").Try("Name a source: --recordings DIR, --runs, --demo N or --aitw PATH.")
	}
	for _, app := range x.TestApps {
		if !x.apps[strings.ToLower(app)] {
			return problem.New(problem.Usage, "no example is of the app %q", app).Try("%s", spelling.Suggest(app, slices.Sorted(maps.Keys(x.apps))))
		}
	}
	return nil
}

func (x *exporter) skip(t Trajectory, reason string) {
	x.manifest.Skipped = append(x.manifest.Skipped, Skip{t.key(), reason})
}

// write adds an example to its level's file, in the split of its task and app.
func (x *exporter) write(level Level, e Example) error {
	e.Split = x.split(e.Task, e.App)
	if x.Images {
		e.Images = []string{}
	}
	x.manifest.Examples[level][e.Split]++
	x.apps[strings.ToLower(e.App)] = true
	return x.writer.line(level, e)
}

// add redacts a trajectory, and writes its examples for every level.
func (x *exporter) add(ctx context.Context, t Trajectory) error {
	if t.doubt != "" || !slices.ContainsFunc(t.Turns, func(turn Turn) bool { return turn.Reply.Status != "" }) {
		x.skip(t, cmp.Or(t.doubt, "none of its steps could be made"))
		return ctx.Err()
	}
	if x.names[t.key()]++; x.names[t.key()] > 1 {
		t.Name = fmt.Sprintf("%s+%d", t.Name, x.names[t.key()])
	}
	for _, screen := range t.screens() {
		if !x.Images {
			screen.Image = nil
		}
	}
	x.labels.fill(&t)
	t.App = x.appOf(t)
	instruction := t.Turns[0].State.Instruction
	if !x.Unredacted && t.Source != fromDemo { // whose people are made up
		if err := x.redact(ctx, t); errors.Is(err, errOffLimits) {
			x.skip(t, err.Error())
			return nil
		} else if err != nil {
			return err
		}
	}
	t.Task = cmp.Or(t.Task, taskOf(t.Turns[0].State.Instruction))
	trained := x.split(t.Task, t.App) == Train
	x.overlaps.note(t, instruction, trained)
	if trained && x.Variants > 0 && t.Source != fromAitW { // which has no labels
		x.trained = append(x.trained, t)
	}
	x.manifest.Trajectories++
	if err := x.addExamples(ctx, t); err != nil {
		return err
	}
	return x.addPlan(ctx, t)
}

// addExamples writes the planner's and the actor's, with what their reward needs.
func (x *exporter) addExamples(ctx context.Context, t Trajectory) error {
	kept, err := t.store(x.writer.saveImage)
	if err != nil {
		return err
	}
	if err := x.writer.save(keyFile(t.key()), []byte(compact(kept))); err != nil {
		return err
	}
	for turn := range t.Turns {
		if err := x.addTurn(ctx, t, turn); err != nil {
			return err
		}
	}
	return nil
}

func (x *exporter) addTurn(ctx context.Context, t Trajectory, turn int) error {
	reply, traits := t.Turns[turn].Reply, x.manifest.traits()
	switch {
	case t.Turns[turn].planted:
		return nil
	case reply.Status == "" && turn < len(t.Turns)-1:
		x.skip(t, fmt.Sprintf("step %d failed or changed nothing", turn+1))
		return nil
	case reply.Status == "":
		x.skip(t, fmt.Sprintf("from step %d on, no subgoal or evidence was found that the loop takes", turn+1))
		return nil
	}
	e, ok := t.plannerExample(ctx, turn, traits)
	if !ok {
		x.skip(t, fmt.Sprintf("the planner's step %d doesn't earn its own reward", turn+1))
	} else if err := x.write(Planner, e); err != nil {
		return err
	} else if reply.kind() == described {
		x.manifest.Described++
	}
	if did, _ := step.Parse(reply.Subgoal, nil); did.Observes() {
		return nil // checks and reads stay on the tree
	}
	for i, act := range t.Turns[turn].Acts {
		if act.Action.Verb == lowlevel.Wait || act.Action.Intent != nil {
			continue // no model is asked for these
		}
		if e, ok := t.actorExample(ctx, turn, i, traits); !ok {
			x.skip(t, fmt.Sprintf("a model's reply can't give action %d of step %d", i+1, turn+1))
		} else if err := x.write(Actor, e); err != nil {
			return err
		}
	}
	return nil
}

const described = "described"

// kind is a reply's status, or its subgoal's verb.
func (r Reply) kind() string {
	switch did, err := step.Parse(r.Subgoal, nil); {
	case r.Status != highlevel.Act:
		return string(r.Status)
	case err != nil, did.Loose && strings.HasPrefix(did.Target, "the "):
		return described
	default:
		return string(did.Verb)
	}
}
