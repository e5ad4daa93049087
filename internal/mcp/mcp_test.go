package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/ocr"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
)

// TestMain is also the server that the Python client starts.
func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == "serve" {
		o := agent.Options{Server: os.Args[2], Device: os.Args[3], Home: os.Args[4], Model: "builtin", Own: agent.Parts{WrapPhone: target.AsVirtual}}
		if err := Serve(context.Background(), Lines(os.Stdin, os.Stdout), o, "test"); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return
	}
	m.Run()
}

const (
	older  = "2025-11-25"
	number = "202-555-0110" // Alice's
)

var buy = steps("open Shop", `tap "Desk lamp"`, `tap "Buy now"`)

type arguments = map[string]any

func steps(all ...string) arguments { return arguments{"subgoals": all} }

// caller is a client of a server on a virtual phone.
type caller struct {
	*simtest.Phone
	t       *testing.T
	options agent.Options
	session *sdk.ClientSession
	stop    func() // ends the server, and waits for it

	mu    sync.Mutex
	heard []string // all that its model could read
	asked []string
}

type setup struct {
	agent.Options
	phone    *simtest.Phone
	asReal   bool // the phone doesn't pass for a demo, so a caller's touch needs a reviewer or a yes
	unnamed  bool // the server is to find the phone
	protocol string
	manual   bool // round trips are left to the test
	answer   func(context.Context) *sdk.ElicitResult
}

func says(action, answer string) func(context.Context) *sdk.ElicitResult {
	return func(context.Context) *sdk.ElicitResult {
		if answer == "" {
			return &sdk.ElicitResult{Action: action}
		}
		return &sdk.ElicitResult{Action: action, Content: map[string]any{"answer": answer}}
	}
}

func connect(t *testing.T, s setup) *caller {
	t.Helper()
	c := &caller{Phone: s.phone, t: t}
	if c.Phone == nil {
		c.Phone = simtest.New(t)
	}
	s.Server, s.Device, s.Home, s.Model = c.Addr, c.Serial, cmp.Or(s.Home, t.TempDir()), "builtin"
	c.options = s.Options
	if !s.asReal {
		s.Own.WrapPhone = target.AsVirtual
	}
	if s.unnamed {
		t.Setenv("ANDROID_SERIAL", "")
		s.Device = ""
	}
	near, far := sdk.NewInMemoryTransports()
	var serving sync.WaitGroup
	ctx, cancel := context.WithCancel(t.Context())
	serving.Go(func() { _ = Serve(ctx, far, s.Options, "test") })
	c.stop = func() { cancel(); serving.Wait() }
	t.Cleanup(c.stop)

	options := &sdk.ClientOptions{
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: s.manual},
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			c.note(&c.heard, r.Params.Message)
		},
	}
	if s.answer != nil {
		options.ElicitationHandler = func(ctx context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			c.note(&c.asked, r.Params.Message)
			return s.answer(ctx), nil
		}
	}
	var err error
	c.session, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), near, &sdk.ClientSessionOptions{ProtocolVersion: s.protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.session.Close() })
	return c
}

func (c *caller) note(in *[]string, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*in = append(*in, text)
}

func (c *caller) all(in *[]string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(*in, "\n")
}

func (c *caller) send(params *sdk.CallToolParams) *sdk.CallToolResult {
	c.t.Helper()
	params.SetProgressToken("token")
	result, err := c.session.CallTool(c.t.Context(), params)
	if err != nil {
		c.t.Fatal(err)
	}
	return result
}

// gets calls a tool, and returns what the pattern matches in its text.
func (c *caller) gets(pattern, tool string, in arguments) string {
	c.t.Helper()
	text := c.send(&sdk.CallToolParams{Name: tool, Arguments: in}).Content[0].(*sdk.TextContent).Text
	c.note(&c.heard, text)
	found := regexp.MustCompile(pattern).FindString(text)
	if found == "" {
		c.t.Fatalf("%s %v gave no %s:\n%s", tool, in, pattern, text)
	}
	return found
}

func (c *caller) effects(want int) {
	c.t.Helper()
	if got := c.Apps.State().Effects; len(got) != want {
		c.t.Fatalf("the phone has the effects %+v; want %d", got, want)
	}
}

func TestARunIsFollowedAndBecomesAnSOP(t *testing.T) {
	c := connect(t, setup{})
	c.gets(`Outcome: done`, "run", arguments{"instruction": "turn on dark theme"})
	c.gets(`turn-on-dark-theme`, "sops", nil)
	c.gets(`Outcome: done`, "do", steps(`turn off "Dark theme"`))
	c.gets(`Outcome: done`, "run_sop", arguments{"name": "turn-on-dark-theme"})
	c.gets(`"Clock"`, "apps", nil)
	c.gets(`ready`, "devices", nil)
	if !c.Apps.State().Settings.DarkTheme {
		t.Error("dark theme is off")
	}
	if !slices.Contains(strings.Split(c.all(&c.heard), "\n")[:4], `2. tap "Display"`) {
		t.Errorf("no progress came before the result:\n%s", c.all(&c.heard))
	}
}

func TestEveryToolsSchemaIsOneThatTheModelsAPIsTake(t *testing.T) {
	listed, err := connect(t, setup{}).session.ListTools(t.Context(), nil)
	if err != nil || len(listed.Tools) == 0 {
		t.Fatal(listed, err)
	}
	for _, tool := range listed.Tools {
		properties, ok := tool.InputSchema.(map[string]any)["properties"].(map[string]any)
		for _, property := range properties {
			_, plain := property.(map[string]any)["type"].(string)
			ok = ok && plain
		}
		if !ok {
			t.Errorf("%s: %v", tool.Name, tool.InputSchema)
		}
	}
}

func TestOnlyTheUsersYesPays(t *testing.T) {
	for _, protocol := range []string{older, roundTrips} {
		for name, answer := range map[string]func(context.Context) *sdk.ElicitResult{
			"yes": says("accept", "yes"), "no": says("accept", "no"), "empty form": says("accept", ""),
			"dismissed": says("cancel", "yes"), "nobody": nil,
		} {
			t.Run(protocol+"/"+name, func(t *testing.T) {
				c := connect(t, setup{protocol: protocol, answer: answer})
				outcome, effects := "declined", 0
				if name == "yes" {
					outcome, effects = "done", 1
				}
				c.gets("Outcome: "+outcome, "do", buy)
				c.effects(effects)
				if answer != nil && !strings.Contains(c.all(&c.asked), "$24.99") {
					t.Errorf("the user was asked %q", c.all(&c.asked))
				}
			})
		}
	}
}

func TestAfterANoTheSameIsNotAskedAgainButAnotherThingIs(t *testing.T) {
	for _, no := range []func(context.Context) *sdk.ElicitResult{says("accept", "no"), says("decline", "")} {
		c := connect(t, setup{answer: no})
		c.gets("Outcome: declined", "do", buy)
		c.gets(`(?s)Outcome: declined.*just said no`, "do", steps(`double-tap "Buy now"`))
		c.gets("Outcome: declined", "do", steps("open Messages", `tap "Alice Martin"`, `type "Hi" into "Message"`, `tap "Send SMS"`))
		if asked := c.all(&c.asked); strings.Count(asked, "(pay)") != 1 || strings.Count(asked, "(send)") != 1 {
			t.Errorf("the user was asked %q", asked)
		}
	}
}

func TestAnAnswerCountsOnceAndOnlyForItsOpenQuestion(t *testing.T) {
	c := connect(t, setup{manual: true, answer: says("decline", "")})
	yes := sdk.InputResponseMap{answerKey: says("accept", "yes")(t.Context())}
	answer := func(ticket string) *sdk.CallToolResult {
		return c.send(&sdk.CallToolParams{Name: "do", Arguments: buy, InputResponses: yes, RequestState: ticket})
	}
	dropped := answer("") // a yes in advance
	if !dropped.NeedsInput() || !answer("made up").IsError {
		t.Fatal("an answer was taken for a question that wasn't asked")
	}
	c.gets("Buy now", "screen", nil)
	if !answer(dropped.RequestState).IsError {
		t.Error("a dropped question stayed open")
	}
	c.effects(0)
	open := c.send(&sdk.CallToolParams{Name: "do", Arguments: steps(`tap "Buy now"`)})
	if answer(open.RequestState).IsError || !answer(open.RequestState).IsError {
		t.Error("an answer didn't count exactly once")
	}
	c.effects(1)
}

func TestNoArgumentReachesTheAgentsOptions(t *testing.T) {
	c := connect(t, setup{})
	listed, err := c.session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range listed.Tools {
		var schema struct{ Properties map[string]any }
		data, _ := json.Marshal(tool.InputSchema)
		_ = json.Unmarshal(data, &schema)
		for name := range schema.Properties {
			names = append(names, name)
		}
	}
	if slices.Sort(names); !slices.Equal(names, []string{"image", "instruction", "instruction", "name", "name", "runs", "subgoals", "values", "values"}) {
		t.Errorf("the tools take %v", names)
	}
	file := filepath.Join(t.TempDir(), "a.yaml")
	if err := os.WriteFile(file, []byte("format: 1\nname: a\ninstruction: a\nsteps: [open Shop]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c.gets("no SOP named", "run_sop", arguments{"name": file})
	c.gets("allow", "do", arguments{"subgoals": buy["subgoals"], "allow": "all"})
	c.gets("at least one", "do", arguments{"subgoals": []string{}})
	c.gets("empty", "run", arguments{"instruction": " "})
	c.gets("over", "run", arguments{"instruction": strings.Repeat("a", mostArguments)})
	c.effects(0)
}

func TestPlaceholdersLastAndCarryingOneIsALeak(t *testing.T) {
	for name, carry := range map[string]func(string) (string, arguments){
		"step": func(p string) (string, arguments) { return "do", steps(`type "` + p + `" into "Note"`) },
		"instruction": func(p string) (string, arguments) {
			return "run", arguments{"instruction": `type "` + p + `" into "Note"`}
		},
		"spelled out": func(string) (string, arguments) { return "do", steps(`type "` + number + `" into "Note"`) },
	} {
		t.Run(name, func(t *testing.T) {
			choice := make(chan string, 2)
			choice <- "" // the form is left empty
			choice <- "yes"
			c := connect(t, setup{answer: func(ctx context.Context) *sdk.ElicitResult { return says("accept", <-choice)(ctx) }})
			placeholder := c.gets(`\[PHONE_\d+\]`, "do", steps("open Contacts", `tap "Alice Martin"`, `read "Mobile"`))
			c.gets(regexp.QuoteMeta(placeholder), "screen", nil)
			c.gets("Outcome: done", "do", steps("open Notes", `tap "New note"`))
			tool, in := carry(placeholder)
			c.gets("Outcome: declined", tool, in)
			c.gets("Outcome: done", tool, in)
			c.gets("Outcome: failed", "do", steps(`tap "Save"`, `expect "no `+placeholder+`"`))
			c.gets("Outcome: done", "do", steps("press home"))
			if notes, _ := json.Marshal(c.Apps.State().Notes); !bytes.Contains(notes, []byte(number)) {
				t.Errorf("the number is in no note: %s", notes)
			}
			if asked := c.all(&c.asked); !strings.Contains(asked, "(leak)") || !strings.Contains(asked, number) {
				t.Errorf("the user was asked %q", asked)
			}
			if heard := c.all(&c.heard); strings.Contains(heard, "0110") || strings.Contains(heard, "alice@") {
				t.Errorf("the caller was told:\n%s", heard)
			}
		})
	}
}

// readsAs allows for one letter that OCR got wrong.
func readsAs(read, word string) bool {
	var spellings []string
	for i := range word {
		spellings = append(spellings, word[:i]+`\S`+word[i+1:])
	}
	return regexp.MustCompile(strings.Join(spellings, "|")).MatchString(read)
}

func TestAnImageIsPaintedOverOrWithheld(t *testing.T) {
	testenv.Program(t, "tesseract")
	c := connect(t, setup{})
	c.gets("Outcome: done", "do", steps("open Contacts", `tap "Alice Martin"`))
	img, err := jpeg.Decode(bytes.NewReader(c.send(&sdk.CallToolParams{Name: "screen", Arguments: arguments{"image": true}}).Content[1].(*sdk.ImageContent).Data))
	if err != nil {
		t.Fatal(err)
	}
	lines, err := new(ocr.Reader).Read(t.Context(), img)
	read := fmt.Sprint(lines)
	if err != nil || !readsAs(read, "Mobile") {
		t.Errorf("the caption is painted over too: the image reads %s, %v", read, err)
	}
	if strings.Contains(read, "555-") || slices.ContainsFunc([]string{"Alice", "Martin", "-0110", "example"}, func(word string) bool { return readsAs(read, word) }) {
		t.Errorf("personal data shows: the image reads %s", read)
	}
	t.Setenv("PATH", "") // no OCR
	c.gets("Outcome", "do", steps("open Video", `tap "Night trains"`))
	c.gets("needs the user's approval", "screen", arguments{"image": true})
}

func TestCancellingStopsTheRunAndFreesThePhone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := connect(t, setup{protocol: older, answer: func(asking context.Context) *sdk.ElicitResult {
		cancel()
		<-asking.Done()
		return says("accept", "yes")(asking)
	}})
	if _, err := c.session.CallTool(ctx, &sdk.CallToolParams{Name: "do", Arguments: buy}); err == nil {
		t.Error("the call wasn't cancelled")
	}
	c.gets("Buy now", "screen", nil)
	c.effects(0)
}

func TestTheServerStopsWithAQuestionOpen(t *testing.T) {
	asked := make(chan struct{})
	c := connect(t, setup{protocol: older, answer: func(asking context.Context) *sdk.ElicitResult {
		close(asked)
		<-asking.Done()
		return says("accept", "yes")(asking)
	}})
	go func() { _, _ = c.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "do", Arguments: buy}) }()
	<-asked
	c.stop()
	c.effects(0)
}

func TestThePlannersQuestionGoesToTheUser(t *testing.T) {
	var prompt string
	model := modeltest.Script(func(r modeltest.Request) modeltest.Reply {
		if prompt = r.Prompt; strings.Contains(prompt, "the blue one") {
			return modeltest.Reply{Text: `{"status":"give_up","message":"sold out"}`}
		}
		return modeltest.Reply{Text: `{"status":"ask","message":"Which lamp?"}`}
	})
	c := connect(t, setup{Options: agent.Options{Own: agent.Parts{Model: model}}, answer: says("accept", "the blue one")})
	c.gets("sold out", "run", arguments{"instruction": "find a lamp"})
	if !strings.Contains(c.all(&c.asked), "Which lamp?") {
		t.Errorf("the user was asked %q", c.all(&c.asked))
	}
}

func TestThePhoneMayComeAfterTheServer(t *testing.T) {
	p := simtest.Direct(t, android.Options{})
	p.Server.SetState(p.Serial, "unauthorized")
	c := connect(t, setup{phone: p})
	if got := c.gets("USB debugging", "screen", nil); strings.Contains(got, p.Serial) {
		t.Errorf("the caller is told the serial: %s", got)
	}
	p.Server.SetState(p.Serial, "device")
	c.gets("Clock", "screen", nil)
}

func TestAnUnnamedPhoneIsFoundAgainUnderAnotherSerial(t *testing.T) {
	p := simtest.Direct(t, android.Options{Serial: "192.0.2.1:41234"})
	c := connect(t, setup{phone: p, unnamed: true})
	placeholder := c.gets(`\[PHONE_\d+\]`, "do", steps("open Contacts", `tap "Alice Martin"`, `read "Mobile"`))

	p.Another(android.Options{Serial: "cabled"})
	p.Another(android.Options{Serial: "spare"})
	c.gets("Edit contact", "screen", nil) // others don't displace a phone that is there
	p.Server.SetState(p.Serial, "offline")
	c.gets("more than one phone", "screen", nil)

	p.Server.Unplug("spare")
	c.gets("Clock", "screen", nil)
	c.gets("Outcome: done", "do", steps("open Contacts", `tap "Alice Martin"`, `expect "`+placeholder+`"`))
}

func TestLocalOnlyRefusesTheCaller(t *testing.T) {
	_, far := sdk.NewInMemoryTransports()
	err := Serve(t.Context(), far, agent.Options{Device: "demo", Home: t.TempDir(), Model: "builtin", LocalOnly: new(true)}, "test")
	if problem.ClassOf(err) != problem.Usage {
		t.Errorf("got %v", err)
	}
}

func TestValuesAreKeptBetweenCallsAndAMissingOneIsAnError(t *testing.T) {
	c := connect(t, setup{})
	c.gets(`\{t\} has no value`, "do", steps("open Notes", `tap "New note"`, `type "{t}" into "Title"`))
	c.gets(`Outcome: done`, "do", steps(`let {t} = 6 * 7`))
	c.gets(`Outcome: done`, "do", steps("if {t} > 40", `type "{t}" into "Title"`, `tap "Save"`, "end"))
	if !slices.ContainsFunc(c.Apps.State().Notes, func(n apps.Note) bool { return n.Title == "42" }) {
		t.Errorf("notes: %+v", c.Apps.State().Notes)
	}
}

func TestACallersFinishIsOnlyAClaim(t *testing.T) {
	c := connect(t, setup{})
	c.gets(`Outcome: unverified`, "do", steps("open Clock", `finish "Paid"`))
	c.gets(`Outcome: done\nAnswer: "Found"`, "do", steps("open Settings", `expect "Display"`, `finish "Found"`))
}

func TestACallerNamesNoFileOnTheComputer(t *testing.T) {
	c := connect(t, setup{})
	dir := t.TempDir()
	file := step.Quote(filepath.Join(dir, "a"))
	for _, line := range []string{`pull "Download/a.pdf" to ` + file, "push " + file + ` to "Pictures"`, "install app " + file, "screenshot " + file} {
		c.gets(`only the user's own steps`, "do", steps(line))
	}
	if written, _ := os.ReadDir(dir); len(written) > 0 {
		t.Errorf("it wrote %v", written)
	}
}

func TestWithNoReviewerACallerIsLetIntoAnAppOnceASession(t *testing.T) {
	c := connect(t, setup{asReal: true, answer: says("decline", "")})
	c.gets("unreviewed", "do", steps("open Settings", `tap "Display"`, `turn on "Dark theme"`))
	if c.Apps.State().Settings.DarkTheme {
		t.Error("it touched the app after a no")
	}

	c = connect(t, setup{asReal: true, answer: says("accept", "yes")})
	c.gets("Dark theme", "do", steps("open Settings", `tap "Display"`))
	c.gets("Dark theme", "do", steps(`turn on "Dark theme"`))
	if !c.Apps.State().Settings.DarkTheme || len(c.asked) != 1 {
		t.Errorf("the user was asked %q", c.asked)
	}
}

func TestALookSaysWhyAnImageIsWithheld(t *testing.T) {
	t.Setenv("PATH", "") // no OCR, so nothing can be hidden on a screen with no tree
	result := connect(t, setup{}).send(&sdk.CallToolParams{Name: "do", Arguments: steps("open Blocks", "look")})
	if said, _ := result.Content[len(result.Content)-1].(*sdk.TextContent); result.IsError || said == nil || !strings.Contains(said.Text, "needs the user's approval") {
		t.Errorf("got %+v", result.Content)
	}
}

func TestALookAddsTheImage(t *testing.T) {
	testenv.Program(t, "tesseract")
	result := connect(t, setup{}).send(&sdk.CallToolParams{Name: "do", Arguments: steps("open Clock", "look")})
	if _, pictured := result.Content[len(result.Content)-1].(*sdk.ImageContent); !pictured {
		t.Errorf("got %+v", result.Content)
	}
}
