package console

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/test/testenv"
)

func TestAWaitedRunGivesItsResultAndTheNextCanFollowAtOnce(t *testing.T) {
	r := newRig(t, agent.Options{})
	order := object{"subgoals": []string{"open settings:display", `turn on "Dark theme"`, "let {twice} = {n} * 2"}, "values": object{"n": "21"}}
	contains(t, r.call(200, "POST /api/run/wait", order), `"outcome":"done"`, `"values":{"twice":"42"}`)
	if !r.Apps.State().Settings.DarkTheme {
		t.Error("dark theme is off")
	}
	contains(t, r.call(200, "POST /api/run/wait", object{"subgoals": []string{`expect "Dark theme" off`}}), `"outcome":"failed"`, `"values":{}`)
	r.call(400, "POST /api/run/wait", object{})
}

func TestAClientThatStopsWaitingStopsItsRun(t *testing.T) {
	r := newRig(t, agent.Options{})
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	request := r.request("POST /api/run/wait", buyLamp).WithContext(ctx)
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			response.Body.Close()
		}
	}()
	answer := r.question()
	leave()
	r.ends(agent.Cancelled)
	r.call(409, answer, object{"choice": "yes"})
	r.effects(0)
}

// The TypeScript has no annotations, so any Node runs it.
func TestTheManualsProgramsReadAValue(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/apis.md")
	if err != nil {
		t.Fatal(err)
	}
	for language, command := range map[string][]string{"python": {"python3", "-"}, "ts": {"node", "--input-type=module"}} {
		t.Run(language, func(t *testing.T) {
			testenv.Program(t, command[0])
			_, program, _ := strings.Cut(string(page), "```"+language+"\n")
			program, _, _ = strings.Cut(program, "```")
			r := newRig(t, agent.Options{})
			run := exec.CommandContext(t.Context(), command[0], command[1:]...)
			run.Stdin, run.Env = strings.NewReader(program), append(os.Environ(), "TAPIR_URL="+r.url, "TAPIR_TOKEN="+r.console.Token, "no_proxy=*")
			if out, err := run.CombinedOutput(); err != nil || !strings.Contains(string(out), "done 60%\n") {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}
