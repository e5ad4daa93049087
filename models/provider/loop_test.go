package provider_test

import (
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/perception"
)

func runOn(t *testing.T, phone *simtest.Phone, o agent.Options, task agent.Task) agent.Result {
	t.Helper()
	o.Server, o.Device, o.Home, o.Memory, o.Timeout = phone.Addr, phone.Serial, t.TempDir(), "off", time.Minute
	a, err := agent.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	result, _ := a.Run(t.Context(), task) // the outcome says what the error does
	return result
}

func TestASpecialistsPixelsReachTheirTargetOnATurnedPhone(t *testing.T) {
	phone := simtest.New(t)
	phone.Apps.Edit(func(s *apps.State) { s.UI.Rotation = 1 })
	frame := phone.Apps.Frame(time.Now())
	screen, err := perception.Parse(frame.XML(false))
	if err != nil {
		t.Fatal(err)
	}
	icon := screen.Find(perception.Selector{Label: "Clock"})[0].Point
	var sent image.Point
	modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if sent != (image.Point{}) {
			return modeltest.Reply{Text: "Action: finished(content='there')"}
		}
		sent = r.Image.Bounds().Size()
		return modeltest.Reply{Text: fmt.Sprintf("Thought: Go.\nAction: click(start_box='(%d,%d)')", icon.X*sent.X/frame.Size.X, icon.Y*sent.Y/frame.Size.Y)}
	}, modeltest.Tag{Name: "ui-tars-1.5", Capabilities: []string{"completion", "vision"}}).Setenv(t)

	result := runOn(t, phone, agent.Options{Planner: "none", Actor: "ollama:ui-tars-1.5"}, agent.Task{Instruction: "show me the clock"})
	if inputs := phone.Inputs(); sent != image.Pt(1484, 672) || result.ModelCalls != 2 || result.Answer != "there" || phone.Apps.State().UI.Front == "" {
		t.Errorf("sent %v, made %+v, got %+v", sent, inputs, result)
	}
}

func TestRepliesThatStayUnusableEndARunWithThePhoneUntouched(t *testing.T) {
	const action = `{"status":"done","evidence":"Clock","action":"tap","element":3}`
	phone := simtest.New(t)
	for _, reply := range []modeltest.Reply{{Text: "Done!"}, {Thinking: action}, {Text: "<think>" + action}, {Text: action[:len(action)-1], Cut: true}} {
		server := modeltest.Start(t, modeltest.Play(reply))
		server.Setenv(t)
		for _, o := range []agent.Options{{Model: "anthropic:m"}, {Planner: "none", Actor: "openai:m"}} {
			result := runOn(t, phone, o, agent.Task{Instruction: "I want the dark theme"})
			if result.Outcome != agent.ModelError || result.ModelCalls != 3 || result.Actions != 0 {
				t.Errorf("%+v: got %+v", reply, result)
			}
		}
	}
}
