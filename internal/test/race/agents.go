package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const midsceneVersion, mobilerunVersion = "1.7.3", "0.7.4"

var (
	//go:embed midscene.cjs
	midsceneDriver string
	//go:embed drive_mobilerun.py
	mobilerunDriver string
)

// An agent is a program that carries out the instruction given as its last
// argument, finding the phone and the model in its environment.
type agent struct {
	command []string
	env     []string
	script  script
	asides  []aside
}

// with returns the agent with more in its environment.
func (a agent) with(env ...string) agent {
	a.env = slices.Concat(a.env, env)
	return a
}

// quick has a peer's driver use its quicker settings.
const quick = "RACE_QUICK=1"

func tapir(program, helper string, plansAhead bool) agent {
	var subgoals []string
	for _, m := range course() {
		switch {
		case m.label == "":
			subgoals = append(subgoals, "press home")
		case m.text != "":
			subgoals = append(subgoals, fmt.Sprintf("type %q into %q", m.text, m.label))
		case m.label == "Dark theme":
			subgoals = append(subgoals, fmt.Sprintf("turn on %q", m.label))
		default:
			subgoals = append(subgoals, fmt.Sprintf("tap %q", m.label))
		}
	}
	plans := slices.Collect(slices.Chunk(subgoals, 1))
	if plansAhead {
		plans = slices.Collect(slices.Chunk(subgoals, lookAhead))
	}
	return agent{
		command: []string{program, "run", "--model", "openai:scripted", "--reviewer", "openai:scripted", "--helper", helper},
		script: func(n int, _, _ string) (string, error) {
			if n >= len(plans) {
				return "", errors.New("the course has no more moves")
			}
			reply := map[string]any{"thought": thought, "status": "act", "subgoals": plans[n]}
			if n == len(plans)-1 {
				reply["evidence"] = contact // the last steps carry the claim
			}
			return asJSON(reply), nil
		},
		asides: []aside{
			{key: "unsure", reply: `{"pay":[],"send":[],"delete":[],"grant":[],"unsure":[]}`},
			{key: "outcome", reply: `{"outcome":"met","reason":""}`},
			{key: "pattern", learning: true, reply: asJSON(map[string]any{"pattern": instruction, "types": []string{}, "reason": "", "steps": subgoals})},
		},
	}
}

func asJSON(reply map[string]any) string {
	text, _ := json.Marshal(reply) // it holds only strings
	return string(text)
}

const (
	// thought is every model's reasoning, which some agents send back to it.
	thought = "The screen is as expected, so on to the next step."
	// lookAhead is how many subgoals a model that plans ahead gives at once.
	lookAhead = 5
)

func midscene(ctx context.Context, cache, adb string) (agent, error) {
	dir := filepath.Join(cache, "midscene-"+midsceneVersion)
	err := install(ctx, dir, []string{"npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "@midscene/android@" + midsceneVersion})
	return agent{
		command: []string{"node", "--eval", midsceneDriver},
		env: []string{"NODE_PATH=" + filepath.Join(dir, "node_modules"), "MIDSCENE_ADB_PATH=" + adb,
			"MIDSCENE_MODEL_NAME=scripted", "MIDSCENE_MODEL_FAMILY=qwen3-vl"},
		script: midsceneScript,
	}, err
}

// midsceneSearch is what Midscene asks as it follows a cached plan, which on Android has no places in it.
var midsceneSearch = regexp.MustCompile(`Find: ([^\n]+)$`)

func midsceneScript(n int, prompt, tree string) (string, error) {
	if m := midsceneSearch.FindStringSubmatch(prompt); m != nil {
		box, err := locate(tree, m[1])
		return fmt.Sprintf(`{"bbox":[%d,%d,%d,%d]}`, box.Min.X, box.Min.Y, box.Max.X, box.Max.Y), err
	}
	const reply = "<thought>" + thought + "</thought><log>Next step</log><action-type>%s</action-type><action-param-json>%s</action-param-json>"
	if n >= len(course()) {
		return "<thought>" + thought + `</thought><complete success="true">Done</complete>`, nil
	}
	m := course()[n]
	if m.label == "" {
		return fmt.Sprintf(reply, "AndroidHomeButton", ""), nil
	}
	box, err := locate(tree, m.label)
	target := fmt.Sprintf(`"locate":{"prompt":%q,"bbox":[%d,%d,%d,%d]}`, m.label, box.Min.X, box.Min.Y, box.Max.X, box.Max.Y)
	if m.text != "" {
		return fmt.Sprintf(reply, "Input", fmt.Sprintf(`{"value":%q,%s}`, m.text, target)), err
	}
	return fmt.Sprintf(reply, "Tap", "{"+target+"}"), err
}

func mobilerun(ctx context.Context, cache string) (agent, error) {
	dir := filepath.Join(cache, "mobilerun-"+mobilerunVersion)
	python := filepath.Join(dir, "bin", "python")
	err := install(ctx, dir, []string{"python3", "-m", "venv", dir}, []string{python, "-m", "pip", "install", "--quiet", "mobilerun==" + mobilerunVersion})
	return agent{command: []string{python, "-c", mobilerunDriver}, env: []string{"MOBILERUN_TELEMETRY_ENABLED=false"}, script: mobilerunScript(oneByOne())}, err
}

// mobilerunScript answers each request with a batch of moves. The move after the course's last is to say that it is done.
func mobilerunScript(batches [][]int) script {
	return func(n int, prompt, _ string) (string, error) {
		if n >= len(batches) {
			return "", errors.New("the course has no more moves")
		}
		text := thought + "\n<function_calls>\n"
		for _, i := range batches[n] {
			call, err := mobilerunCall(i, prompt)
			if err != nil {
				return "", err
			}
			text += call
		}
		return text + "</function_calls>", nil
	}
}

func oneByOne() (batches [][]int) {
	for i := range len(course()) + 1 {
		batches = append(batches, []int{i})
	}
	return batches
}

// byScreen batches the moves whose targets are on the screen that the model sees, since Mobilerun names a target by its number there.
func byScreen() [][]int { return [][]int{{0}, {1}, {2, 3}, {4, 5}, {6}, {7}, {8, 9, 10}} }

func mobilerunCall(i int, prompt string) (string, error) {
	invoke := func(tool string, parameters ...string) (string, error) {
		text := "<invoke name=\"" + tool + "\">\n"
		for pair := range slices.Chunk(parameters, 2) {
			text += fmt.Sprintf("<parameter name=%q>%s</parameter>\n", pair[0], pair[1])
		}
		return text + "</invoke>\n", nil
	}
	if i == len(course()) {
		return invoke("complete", "success", "true", "message", "Done")
	}
	m := course()[i]
	if m.label == "" {
		return invoke("system_button", "button", "home")
	}
	screen := prompt[max(0, strings.LastIndex(prompt, "Current Clickable UI elements")):]
	rows := regexp.MustCompile(`(?m)^ *(\d+)\. .*"`+regexp.QuoteMeta(m.label)+`"`).FindAllStringSubmatch(screen, -1)
	if rows == nil {
		return "", fmt.Errorf("%q is not in the prompt", m.label)
	}
	if m.text != "" {
		return invoke("type", "text", m.text, "index", rows[len(rows)-1][1])
	}
	return invoke("click", "index", rows[len(rows)-1][1])
}

// install runs its commands unless they have already succeeded.
func install(ctx context.Context, dir string, commands ...[]string) error {
	done := filepath.Join(dir, ".installed")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	fmt.Fprintln(os.Stderr, "installing", dir)
	for _, args := range commands {
		if out, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, out)
		}
	}
	return os.WriteFile(done, nil, 0o600)
}
