package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/placeholder"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// notKept stands where the journal has a placeholder for a credential. The placeholder
// itself won't do: this run may give the same one to another value.
const notKept = "(not kept)"

// history is what the journal has of the runs that this one carries on. It is zero for any other run.
type history struct {
	id          string // of the latest of them
	device      string
	instruction string
	task        storedTask
	planned     bool // a planner chose some of its steps

	notes   string
	said    []string
	steps   []earlierStep
	screens []perception.Screen
	secure  []string // apps that a remote model sees only after a yes

	toSkip        []earlierStep // those that written steps have yet to catch up with
	missedAct     bool          // written steps went on without skipping one that made a sensitive action
	added         int           // how many of this run's steps are copied from these runs
	appChecked    bool          // the phone was found in the app where written steps left it
	screenChanged bool          // but it showed something else, and no irreversible action has been approved since
}

// earlierStep is a step as the journal has it. Its Line is its place in an SOP, or -1.
type earlierStep struct {
	highlevel.Step
	depth int                // how many run steps it is inside
	acts  []privacy.Decision // its sensitive actions that were made, or may have been
}

// inDoubt reports whether the step failed or was cut off after an act that matters.
func (s earlierStep) inDoubt() bool {
	return s.Failure != "" && slices.ContainsFunc(s.acts, func(d privacy.Decision) bool { return slices.ContainsFunc(d.Kinds, hasEffect) })
}

// hasEffect is false of the kinds that only put text in a field, or give leave.
func hasEffect(kind lowlevel.Kind) bool {
	return kind != lowlevel.Secret && kind != lowlevel.Leak && kind != lowlevel.Unreviewed
}

// mayMeetAct reports whether written steps may yet come to a sensitive action that was already made.
func (p *history) mayMeetAct() bool {
	return p.missedAct || slices.ContainsFunc(p.toSkip, func(s earlierStep) bool { return len(s.acts) > 0 })
}

// apps lists those that its screens showed.
func (p *history) apps() (apps []string) {
	for _, s := range p.screens {
		if s.App != "" && !platform.IsLauncher(s.App) && !slices.Contains(apps, s.App) {
			apps = append(apps, s.App)
		}
	}
	return apps
}

// wrote returns, by app, the texts that its steps typed and that hold nothing that a field had before.
func (p *history) wrote() map[string][]string {
	texts := map[string][]string{}
	for _, s := range p.steps {
		did := s.Subgoal.Step()
		kept := func(e perception.Element) bool {
			return e.Role == perception.Field && e.Value != "" && fold.Contains(did.Text, e.Value)
		}
		if did.Verb == step.Type && did.Text != "" && s.Failure == "" && !slices.ContainsFunc(s.Before.Elements, kept) {
			texts[s.Before.App] = append(texts[s.Before.App], did.Text)
		}
	}
	return texts
}

// storedRun is one run with its entries.
type storedRun struct {
	journal.Run
	lines       []journalLine
	task        *storedTask // nil if it was stored without checkpoints
	carriedOnBy string
}

type journalLine struct {
	Event
	checkpoint checkpoint
	tree       []byte
}

func forgetCredentials(text string) string {
	return placeholder.Any().ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "[") {
			return notKept
		}
		return found
	})
}

func readJournal(ctx context.Context, store *journal.Store, ref string) (j storedRun, err error) {
	if j.Run, err = store.Run(ctx, ref); err != nil {
		return j, err
	}
	entries, err := store.Entries(ctx, j.ID)
	for _, entry := range entries {
		var stored struct {
			Event
			Checkpoint checkpoint `json:"memo"`
		}
		if err := json.Unmarshal(rewrite.Func(forgetCredentials).JSON(entry.Data), &stored); err != nil {
			return j, cannotResume(j.ID, fmt.Sprintf("entry %d of its journal is damaged", entry.Seq))
		}
		j.lines = append(j.lines, journalLine{stored.Event, stored.Checkpoint, entry.Tree})
		j.task, j.carriedOnBy = cmp.Or(j.task, stored.Checkpoint.Task), cmp.Or(stored.Checkpoint.CarriedOnBy.ID, j.carriedOnBy)
	}
	return j, err
}

func cannotResume(id, why string) *problem.Error {
	return problem.New(problem.Usage, "the run %s can't be carried on: %s", id, why).Try("See on the phone what is left to do, and ask for that.")
}

// readChain returns a run with all that it carried on and all that carried it on, in order.
func readChain(ctx context.Context, store *journal.Store, ref string) ([]storedRun, error) {
	named, err := readJournal(ctx, store, ref)
	chain := []storedRun{named}
	for err == nil {
		var more storedRun
		switch first, last := chain[0], chain[len(chain)-1]; {
		case first.task != nil && first.task.Resumes.ID != "":
			more, err = readJournal(ctx, store, first.task.Resumes.ID)
			chain = slices.Insert(chain, 0, more)
		case last.carriedOnBy != "":
			more, err = readJournal(ctx, store, last.carriedOnBy)
			chain = append(chain, more)
		default:
			return chain, nil
		}
		if errors.Is(err, database.ErrNotFound) {
			err = cannotResume(named.ID, "a part of it was erased, so what has been done is not known")
		}
	}
	return nil, err
}

// add takes in the next run of a chain. The planner is the name of the one that is to carry it on.
func (p *history) add(j storedRun, planner string) {
	var open []earlierStep // begun and not ended, the innermost last
	var screen perception.Screen
	var sopStep int
	for _, line := range j.lines {
		if parsed, err := perception.Parse(line.tree); len(line.tree) > 0 && err == nil {
			screen = rewrite.Func(forgetCredentials).Screen(parsed)
			p.screens = append(p.screens, screen)
		}
		m := line.checkpoint
		p.planned = p.planned || m.Planned || line.Type == EventModel && line.Role == "planner"
		p.notes, p.said, p.secure = cmp.Or(m.Notes, p.notes), append(p.said, m.Said...), append(p.secure, m.Secure...)
		sopStep = cmp.Or(m.SOPStep, sopStep)
		switch last := len(open) - 1; {
		case line.Type == EventSubgoal:
			begun := highlevel.Step{Subgoal: lowlevel.Subgoal{Text: line.Subgoal}.Bind(nil), Line: sopStep - 1, Before: screen}
			open, sopStep = append(open, earlierStep{Step: begun, depth: len(open)}), 0
		case last < 0:
		case line.Type == EventStep:
			if j.task != nil && len(line.Made) == 0 { // what was allowed was then dropped
				open[last].acts = nil
			}
			p.steps, open = append(p.steps, open[last].ended(line, screen)), open[:last]
		default:
			open[last].addEvent(line.Event)
		}
	}
	for _, s := range slices.Backward(open) { // its process was killed
		p.steps = append(p.steps, s.ended(journalLine{Event: Event{Failure: "the run was stopped during this step"}}, screen))
	}
	wasSent := j.task == nil && j.Planner == planner && j.ModelCalls > 0
	if lookedOut := j.task != nil && j.task.Remote; !lookedOut && !wasSent {
		p.secure = append(p.secure, p.apps()...) // any of them may be
	}
	p.id, p.device = j.ID, j.Device
}

func (s *earlierStep) addEvent(e Event) {
	switch {
	case e.Type == EventAction:
		verb, _, _ := strings.Cut(e.Action, " ")
		s.Actions = append(s.Actions, lowlevel.Action{Verb: lowlevel.Verb(strings.ReplaceAll(verb, "-", "_"))})
	case e.Gate != nil && len(s.Actions) > 0 && (e.Gate.Allowed || e.Gate.ByHand):
		s.acts = append(s.acts, *e.Gate)
	}
}

// ended completes a step from its last event.
func (s earlierStep) ended(end journalLine, after perception.Screen) earlierStep {
	s.After, s.Change = after, perception.Compare(s.Before, after)
	s.Failure, s.Subgoal.Optional = end.Failure, end.Skipped
	s.Value, s.ByModel, s.Unseen = end.Value, end.ByModel, end.ByModel || end.checkpoint.Unseen
	if s.Subgoal.Step().Condition != nil {
		s.Held, s.Value = s.Value == "true", ""
	}
	for _, act := range s.acts {
		s.Kinds = append(s.Kinds, act.Kinds...)
	}
	if end.Change == "" && len(s.acts) == 0 { // none of them is known to have reached the phone
		s.Actions = nil
	}
	if s.inDoubt() {
		s.Failure = "it may or may not have gone through, and must not be repeated: " + s.Failure
	}
	return s
}
