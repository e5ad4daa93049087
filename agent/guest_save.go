package agent

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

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
	s, err := g.draft(p)
	if err != nil {
		return sop.SOP{}, err
	}
	stored := memory.Stored{SOP: s, Origin: memory.Proposed, Unverified: true, Note: "saved by an MCP caller"}
	if stored, err = g.agent.store.SaveSOP(ctx, stored, memory.SaveOptions{}); err != nil {
		return sop.SOP{}, rewrite.Func(g.Hide).Error(err)
	}
	g.saved = len(g.done)
	return stored.SOP, nil
}

// draft makes the SOP. Its errors quote only what the guest wrote or was shown.
func (g *Guest) draft(p Proposal) (sop.SOP, error) {
	s := sop.SOP{Name: p.Name, Instruction: strings.TrimSpace(p.Instruction)}
	lines, err := g.linesOf(p.Runs)
	if err != nil {
		return s, err
	}
	if lines, err = withParameters(lines, step.Names(s.Instruction), p.Values); err != nil {
		return s, err
	}
	for _, text := range []string{s.Name, s.Instruction} {
		if g.holdsHidden(text) {
			return s, problem.New(problem.Usage, "the name or the instruction has personal data in it").Try("Put a {parameter} in its place.")
		}
	}
	for _, line := range slices.Concat(opening(lines), lines) {
		switch did := line.step(); {
		case g.holdsHidden(line.text):
			return s, problem.New(problem.Usage, "an SOP can't keep personal data or a credential, as in: %s", line.text).
				Try("Make it a parameter, with a {name} in the instruction and its text in values. For a password, type {{secret:NAME}}.")
		case did.Element != 0 || did.Condition != nil && did.Condition.Element != 0:
			return s, problem.New(problem.Usage, "an element's number changes from day to day, as in: %s", line.text).
				Try("Make that step again by a label, and list the runs to keep.")
		}
		s.Steps = append(s.Steps, line.asStep())
	}
	return s, s.Check()
}

// holdsHidden also refuses a placeholder. It would mean nothing in another session, and
// its value could there be typed into any app, with no sign of where it was read.
func (g *Guest) holdsHidden(text string) bool {
	return personal.Placeholder().MatchString(text) || g.Hide(text) != text || g.redactor.Clean(text) != text
}

// linesOf joins the scripts of some runs.
func (g *Guest) linesOf(runs []string) (all []scriptLine, err error) {
	scripts := g.done[g.saved:]
	if len(runs) > 0 {
		scripts = nil
	}
	for _, id := range runs {
		at := slices.IndexFunc(g.done, func(s script) bool { return s.run == id })
		if at < 0 {
			return nil, problem.New(problem.Usage, "the run %q has no subgoals of yours that worked", id).Try("Give the ids of your own runs of subgoals, from this session.")
		}
		scripts = append(scripts, g.done[at])
	}
	for i, s := range scripts {
		for n, line := range s.lines {
			verb := line.step().Verb
			endsEarly := verb == step.Finish && line.tried && i < len(scripts)-1
			switch {
			case endsEarly && n < len(s.lines)-1:
				return nil, problem.New(problem.Usage, "the SOP would end before its later steps, at: %s", line.text).Try("List the runs to keep, with that one last or left out.")
			case !endsEarly && verb != step.Look:
				all = append(all, line)
			}
		}
	}
	if len(all) == 0 {
		return nil, problem.New(problem.Usage, "there are no steps to save").Try("Carry the task out with subgoals first.")
	}
	return all, nil
}

// withParameters puts each parameter's name in place of its quoted text, and
// leaves out a let that only gave it its value for the day.
func withParameters(lines []scriptLine, parameters []string, values map[string]string) ([]scriptLine, error) {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(parameters, name) {
			return nil, problem.New(problem.Usage, "the instruction has no {%s}", name).Try("Put it in the instruction, or take it out of values.")
		}
		pairs = append(pairs, step.Quote(values[name]), `"{`+name+`}"`)
	}
	naming := strings.NewReplacer(pairs...)
	var kept []scriptLine
	var used []string
	for _, line := range lines {
		did := line.step()
		if slices.Contains(parameters, did.As) {
			if did.Verb == step.Let && len(step.Uses(line.text)) == 0 {
				continue
			}
			return nil, problem.New(problem.Usage, "the parameter {%s} would be overwritten by: %s", did.As, line.text).Try("Give the parameter another name.")
		}
		line.text = naming.Replace(line.text)
		kept, used = append(kept, line), append(used, step.Uses(line.text)...)
	}
	for _, name := range parameters {
		if !slices.Contains(used, name) {
			return nil, problem.New(problem.Usage, "no step uses {%s}, so its value would be ignored", name).
				Try("In values, give it the whole of a text that a step has in double quotes.")
		}
	}
	return kept, nil
}

// opening brings a replay to the app that the lines happened to begin in.
func opening(lines []scriptLine) []scriptLine {
	for _, line := range lines {
		did := line.step()
		goesThere := slices.Contains([]step.Verb{step.Open, step.RestartApp, step.Run, step.OpenNotifications}, did.Verb) ||
			did.Verb == step.Press && did.Text == "home"
		switch {
		case goesThere:
			return nil
		case line.app == "" || did.Computes() || slices.Contains(screenless, did.Verb):
		case platform.IsLauncher(line.app):
			return []scriptLine{{text: "press home", tried: true}}
		default:
			return []scriptLine{{text: "open " + step.Quote(line.app), tried: true}}
		}
	}
	return nil
}
