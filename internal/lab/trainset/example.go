package trainset

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

// Level is whose examples they are, and the name of their file.
type Level string

// The levels.
const (
	Planner Level = "planner"
	Actor   Level = "actor"
	Edge    Level = "edge"
)

// Levels lists them all.
func Levels() []Level { return []Level{Planner, Actor, Edge} }

// Split is the part of the data that an example is in.
type Split string

// The splits.
const (
	Train    Split = "train"
	TestTask Split = "test-task" // another task of an app that is trained on
	TestApp  Split = "test-app"
)

// Splits lists them all.
func Splits() []Split { return []Split{Train, TestTask, TestApp} }

// Example is one line of a level's file.
type Example struct {
	ID         string    `json:"id"`
	Prompt     []Message `json:"prompt"`
	Completion []Message `json:"completion"`
	Split      Split     `json:"split"`
	Task       string    `json:"task"`
	App        string    `json:"app"`
	Source     string    `json:"source"`
	Images     []string  `json:"images,omitzero"`   // the writer's, from image
	Choices    []string  `json:"choices,omitempty"` // every reply that a constrained model can give

	image image.Image
}

// Message is one turn of a chat.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// newExample is a request of a trajectory's with its answer. Its number is from 1.
func newExample(t Trajectory, level Level, number string, r models.Request, completion string) Example {
	return Example{
		ID: t.key() + "/" + string(level) + "/" + number, Task: t.Task, App: t.App, Source: t.Source, image: r.Image,
		Choices: reply.Allowed(r.Schema),
		Prompt:  []Message{{"system", r.System}, {"user", r.Prompt}}, Completion: []Message{{"assistant", completion}},
	}
}

func (t Trajectory) key() string { return t.Source + "/" + t.Name }

// place is what an id says: "SOURCE/NAME/planner/TURN" or "SOURCE/NAME/actor/TURN.ACTION".
type place struct {
	key       string
	level     Level
	turn, act int // from 0
}

func parseID(id string) (p place, ok bool) {
	parts := strings.Split(id, "/")
	n := len(parts) - 2
	if n < 2 {
		return p, false
	}
	turn, act, _ := strings.Cut(parts[n+1], ".")
	p = place{key: strings.Join(parts[:n], "/"), level: Level(parts[n])}
	t, turnErr := strconv.Atoi(turn)
	a, actErr := strconv.Atoi(cmp.Or(act, "1"))
	p.turn, p.act = t-1, a-1
	return p, turnErr == nil && actErr == nil && t > 0 && a > 0
}

// plannerExample reports false if the reward would not take the reply for right,
// as can be once it is redacted.
func (t Trajectory) plannerExample(ctx context.Context, turn int, traits models.Traits) (Example, bool) {
	completion := t.Turns[turn].Reply.text()
	plan, e, err := askPlanner(ctx, saying(completion), traits, t.state(turn))
	if err != nil {
		return Example{}, false
	}
	if example := newExample(t, Planner, fmt.Sprint(turn+1), e.request, completion); example.Choices != nil {
		return t.withRightChoice(ctx, turn, example)
	}
	perfect := lowlevel.ActorFunc(func(context.Context, lowlevel.Attempt) (lowlevel.Move, error) {
		if acts := t.Turns[turn].Acts; len(acts) > 0 {
			return lowlevel.Move{Action: &acts[0].Action, Last: true}, nil
		}
		return lowlevel.Move{}, lowlevel.Failure("nothing was done")
	})
	right, _ := t.executes(ctx, turn, plan, lowlevel.NewActor(lowlevel.ActorOptions{Fallback: perfect}), SourceDistance)
	return newExample(t, Planner, fmt.Sprint(turn+1), e.request, completion), right
}

// withRightChoice answers an example with the recorded reply if that is on offer,
// and otherwise with the first choice that does the same.
func (t Trajectory) withRightChoice(ctx context.Context, turn int, e Example) (Example, bool) {
	choices := e.Choices
	if recorded := e.Completion[0].Content; slices.Contains(choices, recorded) {
		choices = append([]string{recorded}, choices...)
	}
	for _, choice := range choices {
		plan, _, err := askPlanner(ctx, saying(choice), models.Traits{}, t.state(turn))
		if right, _ := t.executes(ctx, turn, plan, lowlevel.NewActor(lowlevel.ActorOptions{}), SourceDistance); right && err == nil {
			e.Completion[0].Content = choice
			return e, true
		}
	}
	return e, false
}

// actorExample reports false if the standard reply can't give the action, or production would refuse it.
func (t Trajectory) actorExample(ctx context.Context, turn, act int, traits models.Traits) (Example, bool) {
	made := t.Turns[turn].Acts[act]
	completion := made.text()
	move, e, err := askActor(ctx, lowlevel.ModelOptions{Model: saying(completion), Traits: traits}, t.Turns[turn].attempt(act))
	right := err == nil && move.Action != nil && made.matches(*move.Action, SourceDistance)
	example := newExample(t, Actor, fmt.Sprintf("%d.%d", turn+1, act+1), e.request, completion)
	return example, right && (example.Choices == nil || slices.Contains(example.Choices, completion))
}

// text is the action as the standard reply, by its element's number if it has one.
func (a Act) text() string {
	r := struct {
		Action  lowlevel.Verb `json:"action"`
		Element int           `json:"element"`
		X       int           `json:"x"`
		Y       int           `json:"y"`
		X2      int           `json:"x2"`
		Y2      int           `json:"y2"`
		Text    string        `json:"text"`
	}{Action: a.Action.Verb, Text: a.Action.Text}
	if r.Action == lowlevel.Drag {
		r.Action = lowlevel.Swipe
	}
	size := image.Pt(a.Screen.Width, a.Screen.Height)
	express := func(p image.Point) (x, y int) {
		p = dialect.ForModel("").Space.Express(p, dialect.View{Screen: size, Sent: size})
		return p.X, p.Y
	}
	if e, ok := aimedAt(a.Action.At, a.Screen); ok && a.Action.Verb != lowlevel.Swipe {
		r.Element = e.N
	} else {
		r.X, r.Y = express(a.Action.At)
	}
	r.X2, r.Y2 = express(a.Action.To)
	return compact(r)
}
