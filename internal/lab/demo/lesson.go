package demo

import (
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
)

// A model wrote these.
var (
	//go:embed lesson_wordings.txt
	lessonWordings string
	//go:embed lesson_values.txt
	lessonValues string
	//go:embed lesson_elsewhere.txt
	lessonsElsewhere string
)

// Lesson is a task and its whole plan, in a wording and with values that no
// [Case] has, so that a planner trained on lessons can still be scored on cases.
type Lesson struct {
	Task        string
	Apps        []string // those that its steps use
	Instruction string
	Steps       []string // they end on their own evidence
	Message     string
}

// Lessons gives n of each task that can be planned without seeing the screen.
func Lessons(n int, seed uint64) []Lesson {
	t := teacher{rand.New(rand.NewPCG(seed, 0)), sections(lessonValues)} //nolint:gosec // made-up values
	wordings, tested := sections(lessonWordings), map[string]bool{}
	for _, task := range Tasks() {
		for _, wording := range task.Wordings {
			tested[bare(wording)] = true
		}
	}
	var lessons []Lesson
	for _, task := range Tasks() {
		fresh := slices.DeleteFunc(wordings[task.Name], func(wording string) bool { return tested[bare(wording)] })
		if len(fresh) == 0 {
			continue
		}
		taken := task.testValues()
		t.Shuffle(len(fresh), func(i, j int) { fresh[i], fresh[j] = fresh[j], fresh[i] })
		for i := range n {
			lessons = append(lessons, t.lesson(task, t.padded(fresh[i%len(fresh)]), taken))
		}
	}
	return lessons
}

// Joined gives up to n lessons that each ask for two of those given, in different apps.
func Joined(lessons []Lesson, n int, seed uint64) (joined []Lesson) {
	random := rand.New(rand.NewPCG(seed, 1)) //nolint:gosec // made-up instructions
	joints := []string{" and ", ", and ", ", then ", " and then ", ". Also "}
	for _, i := range random.Perm(len(lessons)) {
		a, b := lessons[i], lessons[random.IntN(len(lessons))]
		if len(joined) < n && a.Message+b.Message == "" && a.Apps[len(a.Apps)-1] != b.Apps[0] {
			joined = append(joined, Lesson{
				Task: "joined", Apps: slices.Concat(a.Apps, b.Apps), Steps: slices.Concat(a.Steps, b.Steps),
				Instruction: strings.TrimRight(a.Instruction, ".?!") + joints[random.IntN(len(joints))] + b.Instruction,
			})
		}
	}
	return joined
}

// Elsewhere gives instructions for apps that the virtual phone lacks, whose plans only
// open the app. Without them, a tuned model takes every instruction to an app that it knows.
func Elsewhere() (lessons []Lesson) {
	byApp := sections(lessonsElsewhere)
	for _, app := range slices.Sorted(maps.Keys(byApp)) {
		for _, instruction := range byApp[app] {
			lessons = append(lessons, Lesson{Task: "elsewhere", Apps: []string{app}, Instruction: instruction, Steps: []string{step.Opening(app)}})
		}
	}
	return lessons
}

// bare is a wording without its case, its punctuation and the names of its placeholders.
func bare(wording string) string {
	return strings.Join(word.FindAllString(fold.Text(placeholder.ReplaceAllString(wording, "x")), -1), " ")
}

// testValues is what the task's cases can draw. No choice has more than 100 options.
func (t Task) testValues() map[string]bool {
	taken := map[string]bool{}
	for seed := range uint64(100) {
		for _, value := range t.draw(seed, time.Now()).values {
			taken[value] = true
		}
	}
	return taken
}

type teacher struct {
	*rand.Rand
	lists map[string][]string
}

// padded puts small talk around some wordings. A model that never met any takes it for part of a name.
func (t teacher) padded(wording string) string {
	if t.IntN(5) == 0 {
		wording = t.value("", "opening") + " " + wording
	}
	if t.IntN(4) == 0 {
		wording = strings.TrimRight(wording, ".?!") + strings.TrimPrefix(t.value("", "closing"), "…")
	}
	return wording
}

func (t teacher) lesson(task Task, wording string, taken map[string]bool) Lesson {
	values := map[string]string{}
	var drawn []string
	for _, mark := range placeholder.FindAllString(wording, -1) {
		key := mark[1 : len(mark)-1]
		value := t.value(task.Name, key)
		for taken[value] || slices.Contains(drawn, value) {
			value = t.value(task.Name, key)
		}
		values[key], drawn = value, append(drawn, value)
	}
	if link, ok := values["link"]; ok {
		values["path"] = link[strings.LastIndex(link, "/"):]
	}
	plain := func(value string) string { return value }
	l := Lesson{Task: task.Name, Instruction: substitute(wording, values, plain), Message: task.answer}
	read := ""
	for line := range strings.Lines(task.steps) {
		l.Steps = append(l.Steps, substitute(strings.TrimSpace(line), values, step.Escape))
		switch s, _ := step.Parse(l.Steps[len(l.Steps)-1], nil); {
		case s.As != "":
			read = s.As
		case s.Verb == step.Open && strings.Contains(s.Text, ":"):
			l.Apps = append(l.Apps, "Browser")
		case s.Verb == step.Open:
			l.Apps = append(l.Apps, s.Text)
		}
	}
	if task.evidence == "" {
		return l
	}
	// What the instruction doesn't give, a plan knows only as the value that it read.
	evidence := placeholder.ReplaceAllString(substitute(task.evidence, values, step.Escape), "{"+read+"}")
	if !strings.HasPrefix(task.evidence, `"`) {
		evidence = `"` + evidence + `"`
	}
	l.Steps = append(l.Steps, "expect "+evidence)
	return l
}

func (t teacher) value(task, key string) string {
	for _, name := range []string{task + "." + key, key} {
		if list := t.lists[name]; list != nil {
			return list[t.IntN(len(list))]
		}
	}
	between := func(low, high int) int { return low + t.IntN(high-low+1) }
	switch key {
	case "friend", "first", "second", "third":
		if task == "shopping-list" {
			return t.value(task, "product")
		}
		return t.value(task, "name")
	case "old", "new":
		return t.value(task, "title")
	case "time":
		return time.Date(0, 1, 1, between(0, 23), between(0, 59), 0, 0, time.UTC).Format("3:04 PM")
	case "date":
		return time.Date(between(1950, 2035), time.Month(between(1, 12)), between(1, 28), 0, 0, 0, 0, time.UTC).Format("January 2, 2006")
	case "number", "one", "two", "three": // from the ranges kept for fiction
		if t.IntN(5) == 0 {
			return fmt.Sprintf("07700 900%03d", t.IntN(1000))
		}
		return fmt.Sprintf("%d-555-01%02d", between(201, 989), t.IntN(100))
	case "email":
		return email(t.value(task, "name"))
	case "minutes":
		return strconv.Itoa(between(1, 59))
	}
	return strconv.Itoa(between(1, 199) / 2)
}
