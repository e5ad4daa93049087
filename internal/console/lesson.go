package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/internal/teach"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
)

// lesson is a take-over that is being recorded.
type lesson struct {
	*teach.Recorder
	instruction string
	warnings    []string
	scrub       func(string) string // puts its name in place of a stored secret
}

// progress is a lesson so far.
type progress struct {
	Instruction string   `json:"instruction"`
	Steps       []string `json:"steps"`
	Warnings    []string `json:"warnings"`
}

func (c *Console) beginLesson(r *http.Request) (any, error) {
	given, err := decode[struct {
		Instruction string `json:"instruction"`
	}](r)
	if err != nil {
		return nil, err
	}
	l := &lesson{instruction: strings.TrimSpace(given.Instruction)}
	if l.instruction == "" {
		return nil, refuse(http.StatusBadRequest, "the instruction is empty")
	}
	if err := checkLength("instruction", l.instruction); err != nil {
		return nil, err
	}
	redactor, err := home.NewRedactor(c.options.Home, keyring.Store{Home: c.options.Home}, nil)
	if err != nil {
		return nil, err
	}
	c.phone.Lock()
	defer c.phone.Unlock()
	if c.snapshot().Running {
		return nil, errRunning()
	}
	if c.lesson != nil {
		return nil, errTeaching()
	}
	if err := c.borrow(); err != nil {
		return nil, err
	}
	labels := c.hand.Apps()
	l.scrub, l.instruction = redactor.Scrub, redactor.Scrub(l.instruction)
	l.Recorder = teach.NewRecorder(teach.Options{
		Instruction: l.instruction, Apps: labels, Warn: l.warn,
		OffLimits: func(pkg string) bool { return redactor.Policy.Bars(policy.App{Package: pkg, Label: labels[pkg]}) },
	})
	c.lesson = l
	c.showLesson()
	return c.snapshot(), nil
}

func errTeaching() error {
	return refuse(http.StatusConflict, "an SOP is being taught\n  Save it or discard it first.")
}

// add records an action. The screens have passed the gate, but its text is as the user typed it.
func (l *lesson) add(before perception.Screen, a lowlevel.Action, after perception.Screen) {
	if a.Text = l.scrub(a.Text); a.Verb == lowlevel.Type {
		a.Secrets = secret.References(a.Text)
	}
	l.Add(before, a, after)
}

func (l *lesson) warn(sentence string) {
	if !slices.Contains(l.warnings, sentence) {
		l.warnings = append(l.warnings, sentence)
	}
}

// showLesson publishes the steps so far. The caller holds phone.
func (c *Console) showLesson() {
	l := c.lesson
	now := &progress{l.instruction, l.Lines(), append([]string{}, l.warnings...)}
	for _, name := range l.Secrets() {
		now.Warnings = append(now.Warnings, "A replay needs the secret "+name+". Store it with: tapir secret set "+name)
	}
	c.update(func(s *state) { s.Lesson = now })
}

func (c *Console) saveLesson(r *http.Request) (any, error) {
	c.phone.Lock()
	defer c.phone.Unlock()
	if c.lesson == nil {
		return nil, refuse(http.StatusConflict, "nothing is being taught")
	}
	if len(c.lesson.Lines()) == 0 {
		return nil, refuse(http.StatusConflict, "there are no steps yet\n  Do the task on the picture of the phone: its own touchscreen isn't recorded.")
	}
	taught, err := c.lesson.SOP()
	if err != nil {
		return nil, refusal{http.StatusConflict, err}
	}
	saved, err := c.memory.SaveSOP(r.Context(), memory.Stored{SOP: taught, Origin: memory.Taught, Note: "taught in the console"}, memory.SaveOptions{})
	if err != nil {
		return nil, err
	}
	c.giveBack()
	return procedureOf(saved), nil
}
