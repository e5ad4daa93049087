package transcript

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/sop"
)

// Draft gives an SOP the steps of some runs, or with none of all since the last save. Values are, by parameter,
// the quoted texts that it stands for. The errors quote only what the guest wrote or was shown.
func (t *Transcript) Draft(s sop.SOP, runs []string, values map[string]string, holdsHidden func(string) bool) (sop.SOP, error) {
	lines, err := t.linesOf(runs)
	if err != nil {
		return s, err
	}
	if lines, err = withParameters(lines, step.Names(s.Instruction), values); err != nil {
		return s, err
	}
	for _, text := range []string{s.Name, s.Instruction} {
		if holdsHidden(text) {
			return s, problem.New(problem.Usage, "the name or the instruction has personal data in it").Try("Put a {parameter} in its place.")
		}
	}
	for _, line := range slices.Concat(opening(lines), lines) {
		switch did := line.step; {
		case holdsHidden(line.text):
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

// linesOf joins the scripts of some runs.
func (t *Transcript) linesOf(runs []string) (all []scriptLine, err error) {
	scripts := t.done[t.saved:]
	if len(runs) > 0 {
		scripts = nil
	}
	for _, id := range runs {
		at := slices.IndexFunc(t.done, func(s script) bool { return s.run == id })
		if at < 0 {
			return nil, problem.New(problem.Usage, "the run %q has no subgoals of yours that worked", id).Try("Give the ids of your own runs of subgoals, from this session.")
		}
		scripts = append(scripts, t.done[at])
	}
	for i, s := range scripts {
		for n, line := range s.lines {
			verb := line.step.Verb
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
		did := line.step
		if slices.Contains(parameters, did.As) {
			if did.Verb == step.Let && len(step.Uses(line.text)) == 0 {
				continue
			}
			return nil, problem.New(problem.Usage, "the parameter {%s} would be overwritten by: %s", did.As, line.text).Try("Give the parameter another name.")
		}
		line = line.reworded(naming.Replace(line.text))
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
		did := line.step
		goesThere := slices.Contains([]step.Verb{step.Open, step.RestartApp, step.Run, step.OpenNotifications}, did.Verb) || did.GoesHome()
		switch {
		case goesThere:
			return nil
		case line.app == "" || did.Computes() || did.Screenless():
		case platform.IsLauncher(line.app):
			return []scriptLine{scriptLine{tried: true}.reworded("press home")}
		default:
			return []scriptLine{scriptLine{tried: true}.reworded("open " + step.Quote(line.app))}
		}
	}
	return nil
}

// MarkSaved leaves the tasks so far out of the next draft, unless it names them.
func (t *Transcript) MarkSaved() { t.saved = len(t.done) }
