package highlevel

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

//go:embed reasoner.txt
var systemPrompt string

// lookStep is the part of the prompt that offers the image.
const lookStep = "look (last: you get the image) | "

// Claude refuses a prompt that asks for its reasoning, or for private notes of it. So the
// prompt asks of "thought" only a summary for the owner, and of "notes" only facts.
const schema = `{"type":"object","properties":{"thought":{"type":"string"},` +
	`"status":{"type":"string","enum":["act","done","ask","give_up"]},` +
	`"subgoals":{"type":"array","items":{"type":"string"}},` +
	`"notes":{"type":"string"},"evidence":{"type":"string"},"message":{"type":"string"}},` +
	`"required":["thought","status","subgoals","notes","evidence","message"],"additionalProperties":false}`

const (
	maxPlanned    = 40   // subgoals in one reply
	imageSide     = 1092 // the longer side, in pixels; no server shrinks it further
	imageTokens   = 1100
	replyTokens   = 1024
	bytesPerToken = 2.5 // low, since screens are full of digits, ids and other scripts
)

// ReasonerOptions set up the planner that asks a model.
type ReasonerOptions struct {
	Model  models.Model
	Traits models.Traits

	// Edge suits a model that runs on the phone. It writes a whole plan at once in
	// the apps that it Knows from being tuned, and elsewhere chooses a step on each screen.
	Edge     bool
	Knows    []string     // the apps' labels
	OnScreen models.Model // chooses those steps in Model's place, if it isn't nil
}

// NewReasoner returns the planner that asks a model.
func NewReasoner(o ReasonerOptions) Planner {
	if o.Edge {
		return &edge{ReasonerOptions: o}
	}
	return &reasoner{ReasonerOptions: o}
}

type reasoner struct {
	ReasonerOptions
	refusedImage atomic.Bool
}

func (r *reasoner) Next(ctx context.Context, s State) (Plan, error) {
	if r.Traits.Constrained && s.Screen.Readable() { // with no elements there is nothing to choose from
		return choose(ctx, r.Model, s)
	}
	plan, err := r.ask(ctx, s, r.Traits.Vision && !r.refusedImage.Load())
	if !errors.Is(err, models.ErrBlind) {
		return plan, err
	}
	r.refusedImage.Store(true)
	if s.Look {
		s.Objection = strings.TrimSpace(s.Objection + " Your look showed you nothing: you can't be shown images.")
	}
	return r.ask(ctx, s, false)
}

func (r *reasoner) ask(ctx context.Context, s State, sees bool) (Plan, error) {
	request := models.Request{System: systemPrompt, Schema: json.RawMessage(schema)}
	if !sees {
		request.System = strings.Replace(systemPrompt, lookStep, "", 1)
	}
	spare := r.Traits.Context - replyTokens
	if sees && wordsFallShort(s) {
		if s.Screen.Image == nil && len(s.Screen.Notes) == 0 {
			return Plan{}, lowlevel.ErrNeedsImage
		}
		if s.Screen.Image != nil {
			request.Image = s.Screen.Picture(perception.PictureOptions{MaxSide: imageSide})
			spare -= imageTokens
		}
	}
	room := 1 << 20
	if r.Traits.Context > 0 {
		room = int(float64(spare)*bytesPerToken) - len(systemPrompt)
	}
	request.Prompt, request.Stable = prompt(s, room)
	plan, err := reply.Ask(ctx, r.Model, request, readPlan)
	for i, evidence := range plan.Evidence {
		plan.Evidence[i] = asSwitch(evidence, s.Screen)
	}
	return plan, err
}

// asSwitch reads the bare text `Wi-Fi on` as `"Wi-Fi" on` where only that is so.
func asSwitch(evidence lowlevel.Subgoal, screen perception.Screen) lowlevel.Subgoal {
	bare := evidence.Step()
	unquoted := lowlevel.Subgoal{Text: "expect " + bare.Target}
	read := unquoted.Step()
	stands := bare.State == "" && (read.State == step.On || read.State == step.Off)
	if stands && lowlevel.Check(evidence, screen) != nil && lowlevel.Check(unquoted, screen) == nil {
		return unquoted
	}
	return evidence
}

// wordsFallShort reports whether the image is worth its tokens: it was asked for, the
// tree is missing or mostly nameless, or planning from it has just gone wrong.
func wordsFallShort(s State) bool {
	if s.Look || !s.Screen.Readable() || s.Objection != "" {
		return true
	}
	if n := len(s.Steps); n > 0 && s.Steps[n-1].Failure != "" {
		return true
	}
	nameless := 0
	for _, e := range s.Screen.Elements {
		if e.Label == "" && e.ID == "" && e.Role != perception.List {
			nameless++
		}
	}
	return 3*nameless > len(s.Screen.Elements)
}

// texts is a string, a number or a list of them. A model that no schema binds
// writes any of these for any key.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	*t = nil
	for _, item := range items {
		var text string
		var number json.Number
		if json.Unmarshal(item, &text) != nil && json.Unmarshal(item, &number) != nil {
			return errors.New("a value in it is neither text nor a list of texts")
		}
		*t = append(*t, text+number.String())
	}
	return nil
}

func (t texts) String() string { return strings.TrimSpace(strings.Join(t, "\n")) }

// readPlan words its errors for the model, which is asked again.
func readPlan(text string) (Plan, error) {
	var said struct {
		Status                                      Status
		Subgoals, Thought, Notes, Evidence, Message texts
	}
	if err := reply.Object(text, "status", &said); err != nil {
		return Plan{}, err
	}
	plan := Plan{
		Status:  Status(strings.ToLower(strings.TrimSpace(string(said.Status)))),
		Thought: said.Thought.String(), Notes: said.Notes.String(), Message: said.Message.String(),
	}
	for line := range strings.Lines(said.Evidence.String()) {
		if line = strings.TrimSpace(line); line != "" {
			plan.Evidence = append(plan.Evidence, evidence(line))
		}
	}
	switch plan.Status {
	case Act:
		steps := slices.DeleteFunc(said.Subgoals, func(s string) bool { return strings.TrimSpace(s) == "" })
		if len(steps) == 0 {
			return Plan{}, errors.New(`"act" needs a step in "subgoals"`)
		}
		if len(steps) > maxPlanned {
			return Plan{}, fmt.Errorf("it has more than %d steps", maxPlanned)
		}
		for _, text := range steps {
			plan.Subgoals = append(plan.Subgoals, lowlevel.Subgoal{Text: strings.TrimSpace(text)})
		}
	case Ask:
		if plan.Message == "" {
			return Plan{}, errors.New(`"ask" needs the question in "message"`)
		}
	case Done, GiveUp:
	default:
		return Plan{}, fmt.Errorf(`"status" must be act, done, ask or give_up, not %q`, clip(string(said.Status), 40))
	}
	return plan, nil
}

// evidence turns a line of a reply's evidence into an expect step.
func evidence(text string) lowlevel.Subgoal {
	for _, form := range []string{"expect " + text, text} {
		if s, err := step.Parse(form, nil); err == nil && s.Verb == step.Expect && !s.Loose {
			return lowlevel.Subgoal{Text: form}
		}
	}
	withNames := strings.ReplaceAll(step.Quote(text), `\{`, "{")
	return lowlevel.Subgoal{Text: "expect " + withNames}
}
