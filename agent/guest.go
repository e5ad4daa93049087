package agent

import (
	"context"
	"maps"
	"strings"

	"github.com/tapir/tapir/agent/internal/device"
	"github.com/tapir/tapir/agent/internal/masking"
	"github.com/tapir/tapir/agent/internal/transcript"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/placeholder"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

// Guest is an agent as a remote model may use it. What it returns has
// placeholders for personal data, the same ones from call to call, and it takes
// them back. Its tasks are not the user's words, so what they carry from one app
// to another is a leak. It is not safe for concurrent use.
type Guest struct {
	agent *Agent
	gate  *privacy.Gate // the latest, which knows all that the guest has been shown

	redactor    home.Redactor // the latest
	hasContacts bool          // it knows the phone's contacts

	values map[string]string // what its earlier tasks read, for the steps of later ones

	shown   *perception.Screen  // the last that it was given, whose numbers its next steps use
	earlier []perception.Screen // those that its latest steps began on

	transcript transcript.Transcript // its subgoals, which it may save
}

// Guest starts a conversation with a remote model.
func (a *Agent) Guest() (*Guest, error) {
	if a.models.LocalOnly {
		return nil, problem.New(problem.Usage, "the caller counts as a remote model, and %w", modelchoice.ErrRemote).
			Try("Leave out --local-only and --edge, and local_only and edge in config.yaml.")
	}
	g := &Guest{agent: a, values: map[string]string{}}
	if _, err := g.openGate(nil); err != nil {
		return nil, err
	}
	return g, nil
}

// newRedactor is for the user's own run if g is nil. It reads the policy and the secrets afresh.
func (g *Guest) newRedactor(dir string) (home.Redactor, error) {
	if g == nil {
		return home.NewRedactor(dir, keyring.Store{Home: dir}, nil)
	}
	next, err := home.NewRedactor(dir, keyring.Store{Home: dir}, g.redactor.Redactor)
	if err == nil {
		g.redactor = next
	}
	return next, err
}

// openGate returns a gate for use between runs.
func (g *Guest) openGate(labels map[string]string) (*privacy.Gate, error) {
	o := g.agent.gateOptions()
	o.Apps = labels
	redactor, err := g.newRedactor(o.Home)
	if err != nil {
		return nil, err
	}
	o.Redactor = redactor.Redactor
	return g.newGate(o)
}

// readContacts reads the phone's contacts, until that has worked once.
func (g *Guest) readContacts(ctx context.Context, f device.Facts) {
	g.hasContacts = g.hasContacts || g.agent.device.AddPeopleTo(ctx, g.redactor.Redactor, f) == nil
}

// newGate is for the user's own run if g is nil. A guest's gate takes over from its last one.
func (g *Guest) newGate(o privacy.Options) (*privacy.Gate, error) {
	if g == nil {
		return privacy.NewGate(o)
	}
	o.After, o.Instruction, o.Unguarded = g.gate, "", false
	gate, err := privacy.NewGate(o)
	if err == nil {
		g.gate = gate
	}
	return gate, err
}

func (g *Guest) keep(values map[string]string) {
	if g != nil {
		maps.Copy(g.values, values)
	}
}

// guestMemory is how many screens are kept for `expect X gone`, which looks for where X used to be.
const guestMemory = 20

// addStep notes a step that the guest has been told of. Own is false of the steps inside an SOP that it ran.
func (g *Guest) addStep(s highlevel.Step, after perception.Screen, own bool) {
	if g == nil {
		return
	}
	g.shown, g.earlier = &after, append(g.earlier[max(len(g.earlier)-guestMemory+1, 0):], s.Before)
	if own {
		g.transcript.Add(s, g.Hide)
	}
}

// isWorkingIn reports whether the guest's subgoals carry on in an app that it was just shown.
func (g *Guest) isWorkingIn(app string) bool {
	if g == nil || g.shown == nil {
		return false
	}
	return g.transcript.InSubgoals() && g.shown.App == app && len(g.shown.Elements) > 0
}

// Hide masks any other text that the guest is to see.
func (g *Guest) Hide(text string) string { return g.redactor.Hide(text) }

// maskFor returns the mask under which an SOP is replayed, or nil. A guest's own SOP must
// not take apart for it what its subgoals couldn't, even once the user has approved it.
func (g *Guest) maskFor(stored memory.Stored) sop.Mask {
	if g == nil || stored.Origin != memory.Proposed {
		return nil
	}
	return g.redactor
}

// Run is [Agent.Run], masked. Its events have no images, replies or changes.
func (g *Guest) Run(ctx context.Context, task Task) (Result, error) {
	mask := g.gate.Mask()
	values := map[string]string{}
	if len(task.Subgoals) > 0 {
		maps.Copy(values, g.values)
	}
	maps.Copy(values, rewrite.Func(mask.Restore).Values(task.Values))
	g.transcript.Begin(task.Subgoals)
	task.Subgoals = rewrite.Each(task.Subgoals, func(text string) string {
		subgoal := masking.RestoreSubgoal(mask, lowlevel.Subgoal{Text: text}, values)
		maps.Copy(values, subgoal.Values)
		return subgoal.Text
	})
	task.Instruction, task.Earlier = mask.Restore(task.Instruction), rewrite.Each(task.Earlier, mask.Restore)
	task.Values, task.guest = values, g
	if hear := task.OnEvent; hear != nil {
		task.OnEvent = func(e Event) { hear(rewriteEvent(g.Hide, e)) }
	}
	result, err := g.agent.Run(ctx, task)
	g.transcript.End(result.Run, result.Outcome == Done, result.Actions > 0)
	if err != nil {
		return Result{}, rewrite.Func(g.Hide).Error(err)
	}
	return rewriteResult(g.Hide, result), nil
}

// Look is [Agent.Look], masked. A secure app, or an image in which nothing can be hidden, needs the user's yes.
func (g *Guest) Look(ctx context.Context, want perception.Want) (screen perception.Screen, err error) {
	err = g.betweenRuns(ctx, func(f device.Facts) error {
		gate, err := g.openGate(f.Labels)
		if err != nil {
			return err
		}
		seen, err := gate.Look(ctx, want)
		if err != nil {
			return err
		}
		unmasked := g.agent.device.SecureApps(ctx, seen)
		if !g.hasContacts {
			unmasked = append(unmasked, platform.ContactsStore)
		}
		for _, app := range unmasked {
			if err := gate.Mask().Admit(ctx, app); err != nil {
				return err
			}
		}
		if !want.Image {
			seen.Image = nil
		}
		screen, err = gate.Mask().Picture(ctx, seen)
		if err == nil {
			seen.Image, g.shown = nil, &seen
		}
		return err
	})
	return screen, err
}

// Apps lists the phone's apps, by label where that is known.
func (g *Guest) Apps(ctx context.Context) (apps []string, err error) {
	err = g.betweenRuns(ctx, func(f device.Facts) error {
		apps = rewrite.Each(f.Apps, g.Hide)
		return nil
	})
	return apps, err
}

func (g *Guest) betweenRuns(ctx context.Context, use func(device.Facts) error) error {
	a := g.agent
	if !a.busy.TryLock() {
		return errBusy()
	}
	defer a.busy.Unlock()
	end, err := a.device.Begin(ctx, "")
	if err != nil {
		return rewrite.Func(g.Hide).Error(err)
	}
	defer end()
	f, err := a.device.Facts(ctx)
	if err == nil {
		g.readContacts(ctx, f)
		err = use(f)
	}
	if err != nil {
		return rewrite.Func(g.Hide).Error(err)
	}
	return nil
}

// Proposal says which of a guest's subgoals are to become an SOP.
type Proposal struct {
	Name        string
	Instruction string // with a {name} for each parameter

	// Runs are the ids of the tasks whose subgoals it has. With none, they are all since
	// the last save, or since the last task that acted and wasn't subgoals.
	Runs []string

	// Values are, by parameter, quoted texts in those subgoals that it is to stand for.
	Values map[string]string
}

// Save stores subgoals that the guest has carried out as a new SOP. That runs by its name,
// but no instruction finds it until the user approves it. It can hold nothing that is hidden.
func (g *Guest) Save(ctx context.Context, p Proposal) (sop.SOP, error) {
	if mode := g.agent.options.Memory; mode != "on" {
		return sop.SOP{}, problem.New(problem.Usage, "the user has set memory to %s, so no SOP is saved", mode)
	}
	s := sop.SOP{Name: p.Name, Instruction: strings.TrimSpace(p.Instruction)}
	s, err := g.transcript.Draft(s, p.Runs, p.Values, g.holdsHidden)
	if err != nil {
		return sop.SOP{}, err
	}
	stored := memory.Stored{SOP: s, Origin: memory.Proposed, Unverified: true, Note: "saved by an MCP caller"}
	if stored, err = g.agent.memory.SaveSOP(ctx, stored, memory.SaveOptions{}); err != nil {
		return sop.SOP{}, rewrite.Func(g.Hide).Error(err)
	}
	g.transcript.MarkSaved()
	return stored.SOP, nil
}

// holdsHidden also refuses a placeholder. It would mean nothing in another session, and
// its value could there be typed into any app, with no sign of where it was read.
func (g *Guest) holdsHidden(text string) bool {
	return placeholder.Any().MatchString(text) || g.Hide(text) != text || g.redactor.Clean(text) != text
}
