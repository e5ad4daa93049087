package suite

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/internal/text/yamlfile"
	"github.com/tapir/tapir/sop"
)

// Finding is something that is wrong in a file, or may be.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"` // from 1; 0 if it is about the whole file
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`

	// NeedsModel marks a step in free wording, which is no mistake if a model is there to make it.
	NeedsModel bool `json:"needs_model,omitempty"`
}

func (f Finding) String() string {
	text := f.File
	if f.Line > 0 {
		text += ":" + strconv.Itoa(f.Line)
	}
	if text += ": " + f.Message; f.Remedy != "" {
		text += "\n  " + f.Remedy
	}
	return text
}

// checker gathers findings, each once.
type checker struct {
	stored   []*file
	accepted []sop.Step // are not checked again
	findings []Finding
}

func newChecker(stored []sop.SOP) *checker {
	c := new(checker)
	for _, s := range stored {
		c.stored = append(c.stored, &file{SOP: s})
	}
	return c
}

// Check checks files and folders, with their suite files, data and procedures. It also returns how many were named.
func Check(paths []string, stored []sop.SOP) (findings []Finding, files int, err error) {
	s, err := newShelf(paths)
	if err != nil {
		return nil, 0, err
	}
	c, seen := newChecker(stored), map[*folder]bool{}
	for _, f := range s.named {
		neighbours := func() []*file { return s.neighbours(f.path) }
		for _, folder := range s.suiteOf(f.path) {
			if c.fault(folder.path, folder.err); !seen[folder] && folder.err == nil {
				c.steps(folder.path, folder.text, setUp, folder.Setup, neighbours)
				c.steps(folder.path, folder.text, tearDown, folder.Teardown, neighbours)
			}
			seen[folder] = true
		}
		c.file(f, neighbours)
		rows, err := f.rows()
		c.fault(f.path, err)
		for _, r := range rows {
			c.fault(f.path, r.err)
		}
	}
	return c.findings, len(s.named), nil
}

// CheckEdit checks the steps that an edit has added to an SOP. Text is the edited file, and path its name.
func CheckEdit(path, text string, edited, old sop.SOP, stored []sop.SOP) []Finding {
	c := newChecker(stored)
	c.accepted = old.Steps
	f := &file{SOP: edited, path: path, text: text}
	c.file(f, func() []*file { return []*file{f} })
	return c.findings
}

func (c *checker) add(f Finding) {
	if !slices.Contains(c.findings, f) {
		c.findings = append(c.findings, f)
	}
}

// placed matches the two ways in which the readers of files say where a mistake is.
var placed = lazy.Regexp(`^(.+?):(\d+): (.*)|^(.+?): (line (\d+).*)`)

// fault adds an error about a file, or about another that it leads to.
func (c *checker) fault(path string, err error) {
	if err == nil {
		return
	}
	f := Finding{File: path}
	f.Message, f.Remedy, _ = strings.Cut(err.Error(), "\n  ")
	if m := placed().FindStringSubmatch(f.Message); m != nil {
		f.File, f.Message = m[1]+m[4], m[3]+m[5]
		f.Line, _ = strconv.Atoi(m[2] + m[6])
	}
	c.add(f)
}

func (c *checker) file(f *file, neighbours func() []*file) {
	c.fault(f.path, f.err)
	c.steps(f.path, f.text, "steps", f.Steps, neighbours)
}

func (c *checker) steps(path, text, key string, steps []sop.Step, neighbours func() []*file) {
	for i, st := range steps {
		var found Finding
		switch did, err := step.Parse(st.Do, nil); {
		case slices.ContainsFunc(c.accepted, func(old sop.Step) bool { return old.Do == st.Do }):
		case err != nil:
			found = freeWording(st.Do)
		case did.Verb == step.Run:
			found = c.call(did, path, neighbours())
		}
		if found.Message != "" {
			found.File, found.Line = path, yamlfile.LinesOf(text).Of(key, strconv.Itoa(i))
			c.add(found)
		}
	}
}

func freeWording(line string) Finding {
	if meant, ok := step.Respell(line); ok {
		return Finding{Message: line + " is not a step", Remedy: "Did you mean: " + meant}
	}
	return Finding{Message: line + " is not in the step language, so it needs a model", NeedsModel: true}
}

// call checks that a run step names an SOP, and gives it the values that it needs.
func (c *checker) call(did step.Step, path string, neighbours []*file) Finding {
	f, err := pick(did.Text, neighbours)
	if errors.Is(err, errNoFile) {
		f, err = pick(did.Text, c.stored)
	}
	switch {
	case errors.Is(err, errNoFile) && len(step.Names(did.Text)) > 0:
		return Finding{} // a stored one, whose name is a value
	case errors.Is(err, errNoFile):
		found := Finding{Message: fmt.Sprintf("there is no SOP %q to run", did.Text)}
		var names []string
		for _, f := range slices.Concat(neighbours, c.stored) {
			names = append(names, f.Name)
		}
		if len(names) > 0 {
			found.Remedy = spelling.Suggest(did.Text, names)
		}
		return found
	case f != nil && f.err != nil:
		c.fault(f.path, f.err)
		return Finding{}
	case f != nil && f.path == path:
		return Finding{Message: "an SOP can't run itself"}
	case err == nil:
		_, err = f.Fill(did.Args)
	}
	if err == nil {
		return Finding{}
	}
	message, remedy, _ := strings.Cut(err.Error(), "\n  ")
	return Finding{Message: message, Remedy: remedy}
}
