package lowlevel_test

import (
	"errors"
	"fmt"
	"image"
	"reflect"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// modelScreen has a button (1), a field (2), a switch that is on (3), and rows of text.
func modelScreen(t testing.TB, rows ...string) perception.Screen {
	t.Helper()
	xml := `<hierarchy rotation="0"><node class="android.widget.FrameLayout" package="app" bounds="[0,0][1000,2000]">
<node class="android.widget.Button" text="Save" clickable="true" enabled="true" bounds="[0,100][1000,200]"/>
<node class="android.widget.EditText" hint="Name" clickable="true" enabled="true" bounds="[0,200][1000,300]"/>
<node class="android.widget.Switch" text="Wi-Fi" clickable="true" checkable="true" checked="true" enabled="true" bounds="[0,300][1000,400]"/>`
	for i, row := range rows {
		xml += fmt.Sprintf(`<node class="android.widget.TextView" text="%s" enabled="true" bounds="[0,%d][1000,%d]"/>`, row, 400+i*20, 420+i*20)
	}
	screen, err := perception.Parse([]byte(xml + "</node></hierarchy>"))
	if err != nil {
		t.Fatal(err)
	}
	return screen
}

func modelActor(t testing.TB, o lowlevel.ModelOptions, replies ...string) *lowlevel.ModelActor {
	t.Helper()
	o.Model = modeltest.Say(replies...)
	actor, err := lowlevel.NewModelActor(o)
	if err != nil {
		t.Fatal(err)
	}
	return actor
}

// modelOutcome words a move, or the kind of its error.
func modelOutcome(move lowlevel.Move, err error) string {
	if _, ok := errors.AsType[lowlevel.Failure](err); ok && problem.ClassOf(err) == problem.Unknown {
		return "failure"
	} else if problem.ClassOf(err) == problem.Model {
		return "model error"
	} else if err != nil {
		return err.Error()
	}
	var words []string
	if a := move.Action; a != nil {
		words = append(words, string(a.Verb), a.At.String(), a.Text)
	}
	if move.Last {
		words = append(words, "last", move.Value)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestAModelsActionMustFitItsSubgoal(t *testing.T) {
	const (
		tapSave = `{"action":"tap","element":1}`
		swipeUp = `{"action":"swipe","x":500,"y":700,"x2":500,"y2":300}`
		done    = `{"action":"none","text":"done"}`
	)
	screen := modelScreen(t, "Battery 85%")
	for _, c := range [][3]string{
		{`tap "Keep"`, tapSave, "tap (500,150) last"},
		{`tap "Keep"`, `{"action":"tap","x":250,"y":900}`, "tap (250,1800) last"},
		{`tap "Keep"`, swipeUp, "swipe (500,1400)"},
		{`tap "Keep"`, `{"action":"type","element":2,"text":"x"}`, "failure"},
		{`tap "Keep"`, `{"action":"open","text":"Bank"}`, "failure"},
		{`tap "Keep"`, `{"action":"none"}`, "failure"},
		{`tap "Keep"`, done, "failure"},
		{`tap "Keep"`, `{"action":"tap","element":99}`, "model error"},
		{`tap "Keep"`, `{"action":"swipe","x":5,"y":5,"x2":5,"y2":5}`, "model error"},
		{`tap "Keep"`, "I tapped it.", "model error"},
		{`long-press "Keep"`, tapSave, "failure"},
		{`type "Ada" into "Who"`, `{"action":"type","element":2,"text":"Ada"}`, "type (500,250) Ada last"},
		{`type "Ada" into "Who"`, `{"action":"tap","element":2}`, "tap (500,250)"},
		{`type "Ada" into "Who"`, `{"action":"type","element":2,"text":"ada"}`, "failure"},
		{`type "Ada" into "Who"`, `{"action":"type","element":1,"text":"Ada"}`, "failure"},
		{`turn off "WLAN"`, `{"action":"tap","element":3}`, "tap (500,350) last"},
		{`turn on "WLAN"`, `{"action":"tap","element":3}`, "last"},
		{`turn on "WLAN"`, tapSave, "tap (500,150)"},
		{`turn on "WLAN"`, done, "failure"},
		{`set "Volume" to "5"`, done, "failure"},
		{`open Bank`, done, "failure"},
		{`scroll down`, swipeUp, "swipe (500,1400) last"},
		{`scroll up`, swipeUp, "failure"},
		{`drag "A" to "B"`, swipeUp, "drag (500,1400) last"},
		{`press back`, `{"action":"key","text":"enter"}`, "failure"},
		{`open the shop`, `{"action":"open","text":"https://example.com/x"}`, "failure"},
		{`read "Charge"`, `{"action":"none","text":"done: 85%"}`, "last 85%"},
		{`read "Charge"`, `{"action":"none","text":"done: 8"}`, "failure"},
		{`read "Charge"`, tapSave, "failure"},
		{`expect "Saved"`, done, "failure"},
		{`dismiss the card`, swipeUp, "swipe (500,1400) last"},
		{`dismiss the card`, done, "failure"},
		{`choose the newest photo`, swipeUp, "swipe (500,1400)"},
		{`fill in a name`, `{"action":"tap","element":2}`, "tap (500,250)"},
	} {
		move, err := modelActor(t, lowlevel.ModelOptions{}, c[1]).Ground(t.Context(), lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: c[0]}, Screen: screen})
		if got := modelOutcome(move, err); got != c[2] {
			t.Errorf("%s, answered %s: got %s (%v), want %s", c[0], c[1], got, err, c[2])
		}
	}
}

func TestAModelThatIsToldOfItsMisfitMayMendIt(t *testing.T) {
	actor := modelActor(t, lowlevel.ModelOptions{}, `{"action":"key","text":"home"}`, `{"action":"tap","x":100,"y":70}`)
	move, err := actor.Ground(t.Context(), lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: `tap "Keep"`}, Screen: modelScreen(t)})
	if err != nil || move.Target.Label != "Save" || !move.ByModel || move.Action.Purpose != `tap "Keep"` {
		t.Errorf("got %+v, %v", move, err)
	}
}

func TestAModelCanTypeOnlyTheSecretsThatTheSubgoalWrote(t *testing.T) {
	actor := modelActor(t, lowlevel.ModelOptions{}, `{"action":"type","element":2,"text":"{{secret:PIN}}"}`)
	for text, want := range map[string][][2]int{
		`type "{{secret:PIN}}" into "Code"`: {{0, 14}},
		`enter {{secret:PIN}} as the code`:  {{0, 14}},
		`type "{seen}" into "Code"`:         nil,
		`enter {seen} as the code`:          nil,
		`enter \{{secret:PIN}} as the code`: nil,
		`fill in the form`:                  nil,
	} {
		subgoal := lowlevel.Subgoal{Text: text, Values: map[string]string{"seen": "{{secret:PIN}}"}}
		move, err := actor.Ground(t.Context(), lowlevel.Attempt{Subgoal: subgoal, Screen: modelScreen(t)})
		if err != nil || !reflect.DeepEqual(move.Action.Secrets, want) {
			t.Errorf("%s: got %+v, %v", text, move.Action, err)
		}
	}
}

func TestPixelsFromAModelSetToTheGridNameTheSetting(t *testing.T) {
	screen := modelScreen(t)
	screen.Width, screen.Height = 1080, 2400
	_, err := modelActor(t, lowlevel.ModelOptions{}, `{"action":"tap","x":1050,"y":2200}`).
		Ground(t.Context(), lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: "tap it"}, Screen: screen})
	if problem.ClassOf(err) != problem.Model || !strings.Contains(err.Error(), "space: pixels") {
		t.Error(err)
	}
}

func TestAModelIsShownWhatItCanUse(t *testing.T) {
	tree := modelScreen(t)
	both, secure := tree, tree
	both.Image, secure.Notes = image.NewRGBA(image.Rect(0, 0, 100, 200)), []string{"a secure window"}
	video := perception.Screen{Width: 1000, Height: 2000, Image: both.Image}
	blind, sees := models.Traits{}, models.Traits{Vision: true}
	qwen, tars := models.Traits{Name: "qwen3-vl", Vision: true}, models.Traits{Name: "ui-tars"}
	for i, c := range []struct {
		traits models.Traits
		screen perception.Screen
		want   string
	}{
		{blind, both, "list schema"}, {blind, video, "failure"},
		{sees, both, "list image schema"}, {sees, video, "image schema"}, {sees, secure, "list schema"}, {sees, tree, lowlevel.ErrNeedsImage.Error()},
		{qwen, both, "list image"}, {qwen, secure, "list schema"},
		{tars, both, "image"}, {tars, secure, "failure"},
	} {
		r, err := modelActor(t, lowlevel.ModelOptions{Traits: c.traits}).Request(lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: "go on"}, Screen: c.screen})
		var got []string
		if strings.Contains(r.Prompt, "Wi-Fi") {
			got = append(got, "list")
		}
		if r.Image != nil {
			got = append(got, "image")
		}
		if r.Schema != nil {
			got = append(got, "schema")
		}
		if err != nil {
			got = []string{modelOutcome(lowlevel.Move{}, err)}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("case %d: got %q, want %s", i, got, c.want)
		}
	}
}

func TestAModelsPromptIsBudgetedToItsContext(t *testing.T) {
	var rows []string
	for i := range 75 {
		rows = append(rows, fmt.Sprint("row ", i, strings.Repeat(" of many words", 4)))
	}
	attempt := lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: "go on"}, Screen: modelScreen(t, rows...)}
	r, err := modelActor(t, lowlevel.ModelOptions{Traits: models.Traits{Context: 2048}}).Request(attempt)
	if size := len(r.System) + len(r.Prompt); err != nil || size > 2*2048 || !strings.Contains(r.Prompt, "Save") {
		t.Errorf("%d bytes, %v", size, err)
	}
	if _, err = modelActor(t, lowlevel.ModelOptions{Traits: models.Traits{Context: 512}}).Request(attempt); problem.ClassOf(err) != problem.Model {
		t.Errorf("in 512 tokens: %v", err)
	}
}

func TestAModelWithTheWholeInstructionGoesOnUntilItFinishes(t *testing.T) {
	options := lowlevel.ModelOptions{Profile: "ui-tars", Whole: true, Prompt: "Trained {words}. {width}x{height}. Task: {instruction}"}
	actor := modelActor(t, options, "Action: click(point='<point>100 900</point>')", "Action: type(content='x')", "Action: finished(content='42')")
	attempt := lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: "tap {width} twice"}, Screen: modelScreen(t)}
	attempt.Screen.Image = image.NewRGBA(image.Rect(0, 0, 56, 112))
	for _, want := range []string{"tap (100,1800)", "type (0,0) x", "last 42"} {
		move, err := actor.Ground(t.Context(), attempt)
		if got := modelOutcome(move, err); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		if move.Action != nil {
			attempt.Tried = append(attempt.Tried, lowlevel.Try{Action: *move.Action, Screen: attempt.Screen})
		}
	}
	r, _ := actor.Request(attempt)
	if want := "Trained {words}. 56x112. Task: tap {width} twice\n\nActions so far:\n1. tap at (100,900)\n2. type \"x\""; r.Prompt != want || r.System != "" {
		t.Errorf("got %q", r.Prompt)
	}
}

func TestAModelThatCallsForTheUserIsDeclinedIfNoPlannerCanAsk(t *testing.T) {
	for profile, reply := range map[string]string{
		"ui-tars": "Action: call_user(content='Which Bob?')",
		"autoglm": `do(action="Take_over", message="Which Bob?")`,
		"mai-ui":  `<tool_call>{"name":"mobile_use","arguments":{"action":"ask_user","text":"Which Bob?"}}</tool_call>`,
	} {
		attempt := lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: "text Bob"}, Screen: modelScreen(t)}
		attempt.Screen.Image = image.NewRGBA(image.Rect(0, 0, 56, 112))
		for whole, want := range map[bool]problem.Class{true: problem.Declined, false: problem.Unknown} {
			_, err := modelActor(t, lowlevel.ModelOptions{Profile: profile, Whole: whole}, reply).Ground(t.Context(), attempt)
			if err == nil || problem.ClassOf(err) != want || !strings.Contains(err.Error(), "Which Bob?") {
				t.Errorf("%s, whole %t: %v", profile, whole, err)
			}
		}
	}
}

func TestALocatingModelTakesItsVerbFromTheSubgoal(t *testing.T) {
	screen := perception.Screen{Width: 1344, Height: 2688, Image: image.NewRGBA(image.Rect(0, 0, 672, 1344))} // a size that is sent as it is
	move, err := modelActor(t, lowlevel.ModelOptions{Profile: "gta1"}, "(50,100)").
		Ground(t.Context(), lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: `type "Hi" into "To"`}, Screen: screen})
	if got := modelOutcome(move, err); got != "type (100,200) Hi last" {
		t.Error(got)
	}
}

func TestAModelThatNeverArrivesIsStopped(t *testing.T) {
	for profile, c := range map[string]struct {
		reply string
		want  int
	}{"standard": {`{"action":"tap","element":1}`, 10}, "gta1": {"(28,8)", 1}} {
		actor := modelActor(t, lowlevel.ModelOptions{Profile: profile}, c.reply)
		attempt := lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: `turn on "WLAN"`}, Screen: modelScreen(t)}
		attempt.Screen.Image = image.NewRGBA(image.Rect(0, 0, 56, 112))
		move, err := actor.Ground(t.Context(), attempt)
		for ; err == nil && len(attempt.Tried) < 50; move, err = actor.Ground(t.Context(), attempt) {
			attempt.Tried = append(attempt.Tried, lowlevel.Try{Action: *move.Action, Screen: attempt.Screen})
		}
		if got := modelOutcome(move, err); got != "failure" || len(attempt.Tried) != c.want {
			t.Errorf("%s: %s after %d actions", profile, got, len(attempt.Tried))
		}
	}
}

func TestAConstrainedActorCanNameOnlyWhatSuitsTheStep(t *testing.T) {
	actor := modelActor(t, lowlevel.ModelOptions{Traits: models.Traits{Constrained: true}})
	answer := func(action string, element int, text string) string {
		return fmt.Sprintf(`{"action":%q,"element":%d,"x":0,"y":0,"x2":0,"y2":0,"text":%q}`, action, element, text)
	}
	none := answer("none", 0, "")
	for _, c := range []struct {
		goal  string
		twins []int
		want  []string
	}{
		{`tap "Save"`, nil, []string{answer("tap", 1, ""), answer("tap", 2, ""), answer("tap", 3, ""), none}},
		{`long-press "It"`, []int{1, 3}, []string{answer("long_press", 1, ""), answer("long_press", 3, ""), none}},
		{`type "Ada" into "Who"`, nil, []string{answer("type", 2, "Ada"), none}},
		{`drag "A" to "B"`, nil, nil}, // it takes points, which no list can hold
	} {
		request, err := actor.Request(lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: c.goal}, Screen: modelScreen(t), Twins: c.twins})
		if got := reply.Allowed(request.Schema); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %q, %v", c.goal, got, err)
		}
	}
}
