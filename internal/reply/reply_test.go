package reply_test

import (
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

const good, bad = `{"action":"good","extra":{"a":1}}`, `{"action":"bad"}`

func read(text string) (string, error) {
	var v struct{ Action string }
	err := reply.Object(text, "action", &v)
	return v.Action, err
}

var usable = []string{
	good,
	"```json\n" + good + "\n```",
	"Sure, with {name} and {{secret:PIN}}: " + good + " Hope that helps.",
	good + "</tool_call>",
	"<think>" + bad + "</think>" + good,
	"maybe " + bad + "</think>\n" + good,
	good + "<think>or " + bad,
	"[THINK]" + bad + "[/THINK]" + good,
	"<|channel|>analysis<|message|>" + bad + "<|end|><|start|>assistant<|channel|>final<|message|>" + good,
	good + "<|end|>",
	good + good,
	`{"note":"x"} ` + good,
	`{"thought":"the page says </think> and <think>","action":"good"}`,
}

var unusable = []string{
	"", "done", "{}", `{"action":null}`, `{"action":7}`,
	"<think>" + bad + "</think>I give up.",
	"<thinking>" + bad,
	bad + "</think>",
	"[THINK]" + bad + "[/THINK]", "◁think▷" + bad + "◁/think▷", "<seed:think>" + bad, "<|channel>thought\n" + bad + "<channel|>",
	"<|channel|>analysis<|message|>" + bad + "<|end|>",
	good + bad,
	`{"example":` + bad + `}`,
	`{"example":` + bad + `,"action":"go`,
	`{"example":` + bad + `,,}`,
	strings.Repeat("{", 100000),
	strings.Repeat(`{"a":`, 20000),
}

func TestTheObjectIsFoundWhateverIsAroundIt(t *testing.T) {
	for _, text := range usable {
		if got, err := read(text); got != "good" || err != nil {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestThinkingFragmentsAndRivalsAreRefused(t *testing.T) {
	for _, text := range unusable {
		if got, err := read(text); err == nil {
			t.Errorf("%.60s: got %q", text, got)
		}
	}
}

func TestAskSaysWhyAndAsksAgain(t *testing.T) {
	var prompts []string
	script := modeltest.Say("no", `{"action":"go`, good)
	got, err := reply.Ask(t.Context(), modeltest.Script(func(r modeltest.Request) modeltest.Reply {
		prompts = append(prompts, r.Prompt)
		return script(r)
	}), models.Request{Prompt: "question"}, read)
	if got != "good" || err != nil || !strings.HasPrefix(prompts[2], "question") || !strings.Contains(prompts[2], "cut off") {
		t.Errorf("got %q, %v after %q", got, err, prompts)
	}
}

func TestAskGivesUpWithTheCause(t *testing.T) {
	for want, answer := range map[string]modeltest.Reply{
		"no JSON object": {Text: "All done!"},
		"cut off":        {Text: "Let me think. I could say " + good + " but then", Cut: true},
	} {
		asked := 0
		_, err := reply.Ask(t.Context(), modeltest.Script(func(modeltest.Request) modeltest.Reply { asked++; return answer }), models.Request{}, read)
		if problem.ClassOf(err) != problem.Model || !strings.Contains(err.Error(), want) || asked != reply.Tries {
			t.Errorf("after %d: got %v, want %s", asked, err, want)
		}
	}
}

func TestAReplyThatThinkingCutOffIsNotAskedForAgain(t *testing.T) {
	long := strings.Repeat("hm ", 500)
	for _, answer := range []modeltest.Reply{{Thinking: good}, {Text: "<think>" + good}, {Thinking: long, Text: good[:9]}} {
		asked := 0
		answer.Cut = true
		_, err := reply.Ask(t.Context(), modeltest.Script(func(modeltest.Request) modeltest.Reply { asked++; return answer }), models.Request{}, read)
		if problem.ClassOf(err) != problem.Model || !strings.Contains(err.Error(), "lower its effort") || asked != 1 {
			t.Errorf("%.20q: after %d, got %v", answer.Text, asked, err)
		}
	}
}

func FuzzThinkingNeverCounts(f *testing.F) {
	for _, text := range usable {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = read(text)
		if got, err := read("<think>" + strings.ReplaceAll(text, "</think>", " ") + "</think>"); err == nil {
			t.Errorf("got %q", got)
		}
	})
}
