package trainset

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
)

// runs adds the journal's successes, oldest first. A run that the farm scored is
// one by that score, whatever it claimed; any other, if its done was verified.
func (x *exporter) runs(ctx context.Context) error {
	dir, settings, err := home.Load(x.Home)
	if err != nil {
		return err
	}
	scores, err := farmScores(ctx, dir)
	if err != nil {
		return err
	}
	store, err := journal.Open(ctx, dir, settings.Screenshots)
	if err != nil {
		return err
	}
	defer store.Close()
	tips, err := memory.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer tips.Close()
	runs, err := store.Runs(ctx, 0)
	if err != nil {
		return err
	}
	for _, run := range slices.Backward(runs) {
		t := Trajectory{Name: run.ID, Source: fromRuns}
		score, scored := scores[run.ID]
		switch {
		case scored && !score.success:
			t.doubt = "it was scored as a failure"
		case !scored && run.Outcome != string(agent.Done):
			t.doubt = "it did not end in a verified done"
		case run.Planner == config.None:
			t.doubt = "it has no subgoals"
		default:
			if t, err = x.readRun(ctx, store, tips, run); err != nil {
				return err
			}
			t.enter(score.suite, score.task)
		}
		if err := x.add(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// farmScore is what a batch says of one of its runs.
type farmScore struct {
	suite   string
	task    farm.Task
	success bool
}

// farmScores gives them by run.
func farmScores(ctx context.Context, dir string) (map[string]farmScore, error) {
	store, err := farm.OpenStore(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	batches, err := store.Batches(ctx)
	scores := map[string]farmScore{}
	for _, batch := range batches {
		err = cmp.Or(err, batch.Results(ctx, func(r farm.Result) error {
			scores[r.Run] = farmScore{batch.Setup["suite"], r.Task, r.Success}
			return nil
		}))
	}
	return scores, err
}

// reader rebuilds a run's states from its journal.
type reader struct {
	Trajectory
	state highlevel.State
	last  Reply // how the planner ended it
}

func (x *exporter) readRun(ctx context.Context, store *journal.Store, told *memory.Store, run journal.Run) (Trajectory, error) {
	r := &reader{Trajectory: Trajectory{Name: run.ID, Source: fromRuns, Labels: map[string]string{}}}
	audit, err := store.Audit(ctx, run.ID, 0)
	if err != nil {
		return r.Trajectory, err
	}
	r.state = highlevel.State{Instruction: run.Instruction, Phone: phoneOf(audit, run.Started), Values: map[string]string{}}
	entries, err := store.Entries(ctx, run.ID)
	if err != nil {
		return r.Trajectory, err
	}
	for _, entry := range entries {
		if err := r.read(entry, x.Images); err != nil {
			r.doubt = fmt.Sprintf("entry %d of its journal is damaged", entry.Seq)
		}
	}
	if len(r.Turns) == 0 {
		r.doubt = "it took no step"
	}
	r.Turns = append(r.Turns, Turn{State: r.state, Reply: r.last})
	first := r.Turns[0].State
	if apps := first.Phone.Apps; len(apps) == 1 && apps[0] != first.Screen.App && r.Labels[first.Screen.App] == "" {
		r.Labels[first.Screen.App] = apps[0] // a recording's phone has only that one
	}
	x.labels.fill(&r.Trajectory)
	for i := range r.Turns {
		s := &r.Turns[i].State
		tips, err := told.Tips(ctx, s.Screen.App, r.Labels[s.Screen.App])
		if err != nil {
			return r.Trajectory, err
		}
		for _, tip := range tips {
			s.Tips = append(s.Tips, tip.Text)
		}
	}
	if end := len(r.Turns) - 1; r.last.Status == highlevel.Done { // the journal has no evidence
		r.Turns[end].Reply = conclude(ctx, r.Trajectory.state(end), r.last.Message)
	}
	return r.Trajectory, nil
}

// phoneOf reads the lines about the phone from the first prompt that a planner was sent. Nothing else keeps them.
func phoneOf(audit []journal.Record, started time.Time) highlevel.Facts {
	phone := highlevel.Facts{Now: started}
	first := slices.IndexFunc(audit, func(r journal.Record) bool { return r.Sent != nil && r.Sent.Role == string(Planner) })
	if first < 0 {
		return phone
	}
	for line := range strings.Lines(audit[first].Sent.Text) {
		switch title, text, _ := strings.Cut(strings.TrimSpace(line), ": "); title {
		case "Apps":
			phone.Apps = strings.Split(text, ", ")
		case "Secrets":
			phone.Secrets = strings.Split(text, ", ")
		case "Locale":
			phone.Locale = text
		case "Now":
			if now, err := time.Parse("Monday 2006-01-02 15:04", text); err == nil {
				phone.Now = now
			}
		default:
			return phone
		}
	}
	return phone
}

func (r *reader) read(entry journal.Entry, images bool) (err error) {
	var e agent.Event
	if err := json.Unmarshal(entry.Data, &e); err != nil {
		return err
	}
	if len(entry.Tree) > 0 {
		if r.state.Screen, err = perception.Parse(entry.Tree); err != nil {
			return err
		}
		if images && len(entry.Image) > 0 {
			if r.state.Screen.Image, err = jpeg.Decode(bytes.NewReader(entry.Image)); err != nil {
				return err
			}
		}
	}
	switch {
	case e.Type == agent.EventPlan && e.Status == highlevel.Ask:
		r.doubt = "it rests on an answer that the journal doesn't keep"
	case e.Type == agent.EventPlan && e.Status != highlevel.Act:
		r.last = Reply{Status: e.Status, Message: e.Message}
	case e.Type == agent.EventSubgoal:
		r.last = Reply{}
		r.Turns = append(r.Turns, Turn{State: r.state, Reply: Reply{Status: highlevel.Act, Subgoal: e.Subgoal}})
	case len(r.Turns) > 0:
		r.follow(&r.Turns[len(r.Turns)-1], e)
	}
	return nil
}

func (r *reader) follow(turn *Turn, e agent.Event) {
	switch e.Type {
	case agent.EventAction:
		action := actionOf(e, turn.Reply.Subgoal)
		turn.Acts, turn.Step.Actions = append(turn.Acts, observed(action, r.state.Screen)), append(turn.Step.Actions, action)
	case agent.EventGate:
		if e.Gate != nil && (e.Gate.ByHand || e.Gate.Allowed) {
			turn.Step.Kinds = append(turn.Step.Kinds, e.Gate.Kinds...)
		}
	case agent.EventStep:
		s := &turn.Step
		s.Subgoal = lowlevel.Subgoal{Text: turn.Reply.Subgoal, Optional: e.Skipped}
		s.Value, s.Failure, s.Change = e.Value, e.Failure, perception.Compare(turn.State.Screen, r.state.Screen)
		s.Change.Moved = s.Change.Moved || s.Change.None() && e.Change != "" && e.Change != s.Change.String() // only its image did
		r.state.Values = maps.Clone(r.state.Values)
		maps.Copy(r.state.Values, evidence.ValuesOf(*s))
		delete(r.state.Values, "")
		did, _ := step.Parse(e.Subgoal, nil)
		if did.Verb == step.Open && s.Failure == "" && !strings.Contains(did.Text, ":") {
			r.Labels[r.state.Screen.App] = did.Text
		}
		from, to := turn.State.Screen.App, r.state.Screen.App
		if did.Verb == step.Tap && s.Failure == "" && platform.IsLauncher(from) && to != from && slices.Contains(r.state.Phone.Apps, did.Target) {
			r.Labels[to] = did.Target // its icon
		}
		if s.Failure != "" || evidence.Futile(*s) && did.Verb != step.Open {
			turn.Reply = Reply{} // it stays in the ledger, where it teaches recovery
		}
	}
}

// actionOf reads an action from an event's words for it, such as: type "Hi" at (540,300).
func actionOf(e agent.Event, subgoal string) lowlevel.Action {
	point := func(pair []int) image.Point {
		if len(pair) != 2 {
			return image.Point{}
		}
		return image.Pt(pair[0], pair[1])
	}
	verb, rest, _ := strings.Cut(e.Action, " ")
	a := lowlevel.Action{Verb: lowlevel.Verb(strings.ReplaceAll(verb, "-", "_")), At: point(e.At), To: point(e.To)}
	quoted, _ := strconv.QuotedPrefix(rest)
	text, _ := strconv.Unquote(quoted)
	did, _ := step.Parse(subgoal, nil)
	switch a.Verb {
	case "press":
		a.Verb, a.Text = lowlevel.Key, rest
	case lowlevel.Type:
		if a.Text = text; did.Text == text {
			a.Secrets = did.Secrets
		}
	case lowlevel.Open:
		if a.Text = cmp.Or(text, did.Text); quoted == "" {
			a.Intent = &lowlevel.Intent{Action: rest}
		}
	}
	return a
}
