package trainset

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/problem"
)

// Exam is which examples a model is asked.
type Exam struct {
	Level Level
	Split Split
	Limit int // 0 for all
	Seed  uint64
}

// Answer is a model's reply to one example, and how it was judged.
type Answer struct {
	ID   string `json:"id"`
	Task string `json:"task"`
	App  string `json:"app"`
	Kind string `json:"kind"`

	Want  string `json:"want"`
	Reply string `json:"reply"`
	Score
	Seconds float64 `json:"seconds"`
}

// Questions returns an exam's examples, without their prompts and in the file's order.
func (f *Folder) Questions(exam Exam) ([]Example, error) {
	if exam.Level != Planner && exam.Level != Actor || !slices.Contains(Splits(), exam.Split) || exam.Limit < 0 {
		return nil, problem.New(problem.Usage, "--level must be planner or actor; --split train, test-task or test-app; and --limit 0 or more")
	}
	file, err := f.root.Open(levelFile(exam.Level))
	if err != nil {
		return nil, notAnExport(f.root.Name(), err)
	}
	defer file.Close()
	var examples []Example
	err = eachLine(file, func(e Example) {
		if e.Prompt, e.Choices = nil, nil; e.Split == exam.Split {
			examples = append(examples, e)
		}
	})
	if err != nil {
		return nil, notAnExport(f.root.Name(), fmt.Errorf("%s:%w", levelFile(exam.Level), err))
	}
	if len(examples) == 0 {
		return nil, problem.New(problem.Usage, "the %s has no example in the split %s", exam.Level, exam.Split).Try("Export with --test-app or --test-share, or name another --split.")
	}
	if exam.Limit == 0 || exam.Limit >= len(examples) {
		return examples, nil
	}
	lots := make([]float64, len(examples))
	for i, e := range examples {
		lots[i] = draw(exam.Seed, "exam", e.ID)
	}
	slices.Sort(lots)
	return slices.DeleteFunc(examples, func(e Example) bool { return draw(exam.Seed, "exam", e.ID) > lots[exam.Limit-1] }), nil
}

// eachLine reads JSON lines. Its error begins with the line's number.
func eachLine[T any](r io.Reader, use func(T)) error {
	lines := bufio.NewReader(r)
	for n := 1; ; n++ {
		line, err := readLine(lines)
		var value T
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil && len(line) == 0 {
			continue
		}
		if err = cmp.Or(err, json.Unmarshal(line, &value)); err != nil {
			return fmt.Errorf("%d: %w", n, err)
		}
		use(value)
	}
}

// Ask puts an example to a model as a run would, but only once.
func (s *Scorer) Ask(ctx context.Context, e Example, model Served) (Answer, error) {
	started := time.Now()
	score, said, err := s.ask(ctx, e.ID, model)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Answer{}, err
	}
	t, at, err := s.Folder.find(e.ID)
	if err != nil {
		return Answer{}, err
	}
	a := Answer{ID: e.ID, Task: e.Task, App: e.App, Reply: said.reply.Text, Score: score, Seconds: time.Since(started).Round(time.Millisecond).Seconds()}
	turn := t.Turns[at.turn]
	if a.Kind, a.Want = turn.Reply.kind(), turn.Reply.text(); at.level == Actor {
		if a.Want = turn.Acts[at.act].text(); a.Kind != described {
			a.Kind = string(turn.Acts[at.act].Action.Verb)
		}
	}
	return a, nil
}

// ReadAnswers reads answers that were saved one a line.
func ReadAnswers(name string, r io.Reader) (answers []Answer, _ error) {
	err := eachLine(r, func(a Answer) { answers = append(answers, a) })
	if err == nil && (len(answers) == 0 || slices.ContainsFunc(answers, func(a Answer) bool { return a.Kind == "" })) {
		err = errors.New(" it holds no answers")
	}
	if err != nil {
		return nil, problem.New(problem.Usage, "%s:%w", name, err).Try("Give a file that tapir train eval --save wrote.")
	}
	return answers, nil
}
