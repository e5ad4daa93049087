package lowlevel

import (
	"errors"
	"maps"
	"path/filepath"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// Subgoal is one step, in words.
type Subgoal struct {
	Text     string
	Values   map[string]string   // what each {name} in Text stands for
	Hint     perception.Selector // how its target was known last time
	Optional bool                // a missing target is no failure, and isn't scrolled for
	Origin   Origin

	parsed *parsed
}

// Origin says who chose a step or an action. The zero value is the user.
type Origin struct {
	Model bool // a model did, so its touches need a reviewer

	// Reviewed says that a reviewer judged this very control when the step was
	// learned, and Kinds what the step was then held for. Those hold on another control too.
	Reviewed bool
	Kinds    []Kind

	KeepsText bool // to type over a field's text is a deletion, as it is for a model
}

// parsed is the reading of a subgoal's text.
type parsed struct {
	text string
	step step.Step
	err  error
}

// Bind gives a subgoal a run's values beside its own, and parses it if that is
// still to do or depends on them.
func (s Subgoal) Bind(values map[string]string) Subgoal {
	all := map[string]string{}
	maps.Copy(all, values)
	maps.Copy(all, s.Values)
	if s.Values = all; strings.Contains(s.Text, "{") { // or else values can't change how it reads
		s.parsed = nil
	}
	s.parsed = s.read()
	return s
}

// Step is the subgoal in the step language, with its values put in. It has no
// verb if the subgoal is in other words, which are for a model.
func (s Subgoal) Step() step.Step { return s.read().step }

// Err is the [Failure] of a subgoal that can't be tried, by the tree or by a model:
// it has a value or a point that makes no sense, a {name} with no value, or a
// file on the computer that the user didn't name.
func (s Subgoal) Err() error {
	read := s.read()
	if s.Origin.Model && read.step.NamesFile() {
		return Failure(string(read.step.Verb) + " names a file on the computer, which only the user's own steps may do")
	}
	return read.err
}

func (s Subgoal) read() *parsed {
	if s.parsed != nil && s.parsed.text == s.Text {
		return s.parsed
	}
	read, err := step.Parse(s.Text, s.Values)
	if err == nil || errors.Is(err, step.ErrNotAStep) {
		err = step.Missing(s.Text, s.Values)
	}
	if err == nil && !s.writesWhereItSays(read) {
		err = errors.New("a value may not lead a file out of the folder that the step names; write that folder in the step itself")
	}
	if err != nil {
		err = Failure(err.Error())
	}
	return &parsed{s.Text, read, err}
}

// writesWhereItSays reports whether a file that the step writes on the computer stays in
// the folder that its own words name. A value may be any app's text, such as "../.profile".
func (s Subgoal) writesWhereItSays(read step.Step) bool {
	file := func(s step.Step) string {
		if s.Verb == step.Pull {
			return s.Files[0]
		}
		return s.Text
	}
	if read.Verb != step.Pull && read.Verb != step.Screenshot {
		return true
	}
	const mark = "\ufffc"
	marks := map[string]string{}
	for name := range s.Values {
		marks[name] = mark
	}
	marked, err := step.Parse(s.Text, marks)
	if err != nil {
		return false
	}
	own, _, hasValue := strings.Cut(file(marked), mark)
	rest, err := filepath.Rel(filepath.Dir(own+mark), file(read))
	return !hasValue || err == nil && filepath.IsLocal(rest)
}

// String is the subgoal with its values put in, for a person or a model to read.
func (s Subgoal) String() string {
	if len(s.Values) == 0 || len(step.Names(s.Text)) == 0 {
		return s.Text
	}
	if read := s.Step(); read.Verb != "" && s.Err() == nil {
		return read.String()
	}
	return step.Fill(s.Text, s.Values)
}
