// Package sop is procedures that need no model: it has them written from verified runs
// and proves them, matches instructions to them, and replays and repairs them.
package sop

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// SOP is an instruction pattern with parameters, and its subgoals. Its JSON has
// the same shape as its YAML.
type SOP struct {
	Format      int              `json:"format"` // 1; 0 is read as 1
	Name        string           `json:"name"`
	Instruction string           `json:"instruction"`          // {name} is a parameter, and \{ a brace
	Also        []string         `json:"also,omitempty"`       // other wordings, with the same parameters
	Parameters  map[string]Param `json:"parameters,omitempty"` // one that isn't listed is text

	// These are for "tapir sop run", which runs a file as an app's test.
	Tags []string `json:"tags,omitempty" yamlfile:"keywords"`
	Data string   `json:"data,omitempty" yamlfile:"filled"` // a table of values, by its path from the file

	// GuideOnly says why the steps may only guide a planner. Empty: they may be replayed.
	GuideOnly string `json:"guide_only,omitempty"`

	Steps []Step `json:"steps"`
	End   Screen `json:"end,omitzero" yaml:"end,omitempty"` // the last screen, if there are no blocks
}

// Param limits what an instruction may put in a parameter.
type Param struct {
	// Type is text (the default), name, title, number, amount, time, clock, date, email, link or choice.
	Type  string   `json:"type,omitempty" yamlfile:"scalar,keywords"`
	Words int      `json:"words,omitempty"`  // the most that a name without quotes may have; 0 for 4
	Unit  string   `json:"unit,omitempty"`   // the only one that an amount may have
	OneOf []string `json:"one_of,omitempty"` // accepted whatever the type; a choice has no others

	Default *string `json:"default,omitempty"` // for a run by name that gives no value
}

// Step is one subgoal. One that has only Do is written as a plain string.
type Step struct {
	Do       string              `json:"do" yamlfile:"scalar"`
	Optional bool                `json:"optional,omitempty"`
	Kinds    []lowlevel.Kind     `json:"kinds,omitempty" yamlfile:"keywords"`     // how it was sensitive: a warning, never an approval
	Find     perception.Selector `json:"find,omitzero" yaml:"find,omitempty"`     // how its target was known
	Screen   Screen              `json:"screen,omitzero" yaml:"screen,omitempty"` // where it is done
	Then     Screen              `json:"then,omitzero" yaml:"then,omitempty"`     // the app that its link opens; with blocks, the last screen if it acts last
	Empty    bool                `json:"empty,omitempty"`                         // its field held no text, and so must hold none

	// Untried says that it acts, in a branch that no run has taken. A planner takes over there.
	Untried bool `json:"untried,omitempty"`

	// By is [ByModel] if a model wrote or grounded the step, and empty if it is the user's.
	By string `json:"by,omitempty"`

	// Reviewed says that a reviewer judged its touches, and found no more than Kinds.
	Reviewed bool `json:"reviewed,omitempty"`

	// Control says, where a value chooses the target, which targets the review holds for:
	// it is a digest of one control's name, or names a list whose rows only open pages.
	Control string `json:"control,omitempty"`

	// Replaces says that its field held text, which the user meant it to type over.
	Replaces bool `json:"replaces,omitempty"`
}

// Screen is enough of a screen to know it again. The zero value fits any.
type Screen struct {
	App   string   `json:"app,omitempty"`
	Tab   string   `json:"tab,omitempty"`   // the selected one
	About []string `json:"about,omitempty"` // whom or what it is about: all must be there
	Shows []string `json:"shows,omitempty"` // labels and #ids: most must be there

	Dialog string `json:"dialog,omitempty"` // a digest of its words, if it is a dialog
}

// Names lists the parameters that need a value, in order of first use.
func (s SOP) Names() []string {
	names := paramsOf(s.Instruction)
	known := slices.Clone(names)
	for _, st := range s.Steps {
		for _, name := range st.uses() {
			if !slices.Contains(known, name) {
				names, known = append(names, name), append(known, name)
			}
		}
		known = append(known, st.parsed(nil).Defines()...)
	}
	return names
}

// WithDefaults returns values, and the default of each parameter that they lack.
func (s SOP) WithDefaults(values map[string]string) map[string]string {
	all := map[string]string{}
	for name, p := range s.Parameters {
		if p.Default != nil {
			all[name], _ = p.accept(*p.Default)
		}
	}
	maps.Copy(all, values)
	return all
}

// Fill returns the instruction with values put in. It is an error if a
// parameter has no value and no default, or a value no parameter.
func (s SOP) Fill(values map[string]string) (string, error) {
	names, values := s.Names(), s.WithDefaults(values)
	remedy := "It takes no values."
	if len(names) > 0 {
		remedy = "Give it: " + strings.Join(names, "=... ") + "=..."
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			return "", problem.New(problem.Usage, "the SOP %s has no parameter %q", s.Name, name).Try("%s", remedy)
		}
	}
	for _, name := range names {
		if _, ok := values[name]; !ok {
			return "", problem.New(problem.Usage, "the SOP %s needs a value for {%s}", s.Name, name).Try("%s", remedy)
		}
	}
	return fill(s.Instruction, values), nil
}

// Take checks the values that a step gives the SOP, and returns them as its own steps are to get them.
func (s SOP) Take(values map[string]string) (map[string]string, error) {
	if _, err := s.Fill(values); err != nil {
		return nil, err
	}
	values = s.WithDefaults(values)
	var reading []binding
	for _, name := range s.Names() {
		reading = append(reading, binding{name: name, text: values[name]})
	}
	taken, odd := s.accept(reading)
	if odd != nil {
		return nil, problem.New(problem.Usage, "the SOP %s can't take %q for {%s}, which is: %s", s.Name, odd.text, odd.name, s.Parameters[odd.name].describe())
	}
	return taken, nil
}

// Approved is the SOP once the user has read and accepted it: all of it may be replayed.
func (s SOP) Approved() SOP {
	s.GuideOnly, s.Steps = "", slices.Clone(s.Steps)
	for i := range s.Steps {
		s.Steps[i].Untried = false
	}
	return s
}

func (s SOP) cursor() (*step.Cursor, error) {
	lines := make([]string, len(s.Steps))
	for i, st := range s.Steps {
		lines[i] = st.Do
	}
	return step.NewCursor(lines)
}

func (s SOP) required() []Step {
	return slices.DeleteFunc(slices.Clone(s.Steps), func(st Step) bool { return st.Optional })
}

// branches reports whether the SOP has blocks.
func (s SOP) branches() bool {
	return slices.ContainsFunc(s.Steps, func(st Step) bool { return st.parsed(nil).Steers() })
}

func (s SOP) wordings() []string { return append([]string{s.Instruction}, s.Also...) }

// paramsOf lists a pattern's distinct parameters.
func paramsOf(pattern string) []string {
	var names []string
	for _, t := range wording.SplitPattern(pattern) {
		if t.Kind == wording.Slot && !slices.Contains(names, t.Text) {
			names = append(names, t.Text)
		}
	}
	return names
}

// fill puts values in a pattern, in one pass.
func fill(pattern string, values map[string]string) string {
	if !strings.Contains(pattern, "{") {
		return pattern
	}
	var b strings.Builder
	last := 0
	for _, t := range wording.SplitPattern(pattern) {
		text, replaced := "{", t.Text == "{"
		if t.Kind == wording.Slot {
			text, replaced = values[t.Text]
		}
		if replaced {
			b.WriteString(pattern[last:t.Start] + text)
			last = t.End
		}
	}
	return b.String() + pattern[last:]
}

// literal writes text as a pattern that stands for itself.
func literal(text string) string { return strings.ReplaceAll(text, "{", `\{`) }

// parsed is the step in the step language; it has no verb if it is in other words.
func (s Step) parsed(values map[string]string) step.Step {
	parsed, _ := step.Parse(s.Do, values)
	return parsed
}

// uses lists the values that the step needs.
func (s Step) uses() []string { return step.Uses(s.Do) }

// byTree reports whether the step names its target exactly. One that was learned
// with a screen but no way to find its target was grounded on the image.
func (s Step) byTree() bool {
	did := s.parsed(nil)
	byImage := s.Find.Role == "" && s.Screen.App != "" && did.Target != ""
	return did.Verb != "" && !did.Loose && !byImage
}

func (s Step) subgoal(values map[string]string) lowlevel.Subgoal {
	hint := s.Find
	hint.Label, hint.Near = fill(hint.Label, values), nil
	for _, near := range s.Find.Near {
		hint.Near = append(hint.Near, fill(near, values))
	}
	return lowlevel.Subgoal{Text: s.Do, Values: maps.Clone(values), Hint: hint, Optional: s.Optional}
}

var wordRuns = lazy.Regexp(`[\pL\pN\pM]+`)

// slug makes a name of a text's first words.
func slug(tokens wording.Tokens, separator string, most int) string {
	var b strings.Builder
	for _, t := range tokens {
		word := strings.Join(wordRuns().FindAllString(t.Text, -1), separator)
		if word == "" || t.Text == "'s" {
			continue
		}
		if b.Len() > 0 && b.Len()+len(word) >= most {
			break
		}
		if b.Len() > 0 && !strings.ContainsFunc(word, fold.MayEndWord) {
			b.WriteString(separator)
		}
		b.WriteString(word)
	}
	runes := []rune(b.String())
	return string(runes[:min(len(runes), most)])
}
