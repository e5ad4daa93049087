package demo

import (
	"cmp"
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/farm"
	hidden "github.com/tapir/tapir/internal/redact/placeholder"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

// decoder learns which value each placeholder stands for, by laying a masked prompt beside the plain one.
type decoder map[string]string

func (d decoder) learn(masked, plain string) {
	for line := range strings.Lines(masked) {
		names := hidden.Any().FindAllString(line, -1)
		if len(names) == 0 {
			continue
		}
		between := hidden.Any().Split(strings.TrimSuffix(line, "\n"), -1)
		for i, text := range between {
			between[i] = regexp.QuoteMeta(text)
		}
		match := regexp.MustCompile(`(?m)^` + strings.Join(between, `([^"\n]+?)`) + `$`).FindStringSubmatch(plain)
		for i := 1; i < len(match); i++ {
			d[match[i]] = cmp.Or(d[match[i]], names[i-1])
		}
	}
}

// encode words a reply as a model would that has seen only placeholders.
func (d decoder) encode(reply string) string {
	values := slices.SortedFunc(maps.Keys(d), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, value := range values {
		reply = regexp.MustCompile(`(^|[^\pL\pN_])`+regexp.QuoteMeta(value)+`([^\pL\pN]|$)`).ReplaceAllString(reply, "${1}"+d[value]+"${2}")
	}
	return reply
}

var showsPeople = regexp.MustCompile(`Contacts|Messages|Bank|Phone|sms:|tel:`)

// Each task is played twice. The local run shows what the remote run's placeholders
// stand for, so that the remote planner can give the same answers without any hidden value.
func TestEveryTaskIsSolvedThroughTheMask(t *testing.T) {
	var aboutPeople atomic.Int32
	tasks, least := Tasks(), int32(10)
	if os.Getenv("TAPIR_TEST_ALL") == "" { // each task is played twice, so CI alone plays them all
		tasks = slices.DeleteFunc(tasks, func(task Task) bool { return !showsPeople.MatchString(task.steps) })
		tasks, least = tasks[:6], 1
	}
	t.Cleanup(func() {
		if n := aboutPeople.Load(); n < least && !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
			t.Errorf("only %d tasks were solved with a name's placeholder", n)
		}
		t.Logf("%d tasks were solved with a name's placeholder", aboutPeople.Load())
	})
	for _, task := range tasks {
		t.Run(task.Name, func(t *testing.T) {
			t.Parallel()
			c := task.Case(1, time.Now())
			replies, values := c.Solution.Replies(), decoder{}
			var plain, masked, said []string
			playWith(t, c, true, func(r modeltest.Request) modeltest.Reply {
				plain = append(plain, r.Prompt)
				return modeltest.Reply{Text: replies[min(len(plain), len(replies))-1]}
			})
			result := playWith(t, c, false, func(r modeltest.Request) modeltest.Reply {
				masked = append(masked, r.Prompt)
				values.learn(r.Prompt, plain[min(len(masked), len(plain))-1])
				said = append(said, values.encode(replies[min(len(masked), len(replies))-1]))
				return modeltest.Reply{Text: said[len(said)-1]}
			})
			if !result.Success || result.Outcome != agent.Done && !c.Solution.GiveUp {
				t.Errorf("%s: %s %s, after\n%s\n%s", result.Outcome, result.Reason, result.Fault, strings.Join(said, "\n"), masked[len(masked)-1])
			}
			for _, contact := range c.Start.Contacts {
				given, _, _ := strings.Cut(contact.Name, " ")
				if all := strings.Join(masked, "\n"); regexp.MustCompile(`\b` + regexp.QuoteMeta(given) + `\b`).MatchString(all) {
					t.Errorf("%s was sent", given)
				}
			}
			if strings.Contains(strings.Join(said, ""), "[NAME_") {
				aboutPeople.Add(1)
			}
		})
	}
}

func playWith(t *testing.T, c Case, local bool, planner modeltest.Script) farm.Result {
	device, err := farm.Virtuals(1)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	own := agent.Parts{Model: planner, Traits: models.Traits{Name: "scripted", Local: local}}
	runner := farm.Runner{Suite: Suite{}, Agent: agent.Options{Home: t.TempDir(), Own: own, Reviewer: "none", Allow: policy.AllKinds(), Memory: "off"}}
	result, err := runner.Run(t.Context(), farm.Attempt{Task: farm.Task{ID: c.Name, Ref: c.Name, Seed: c.Seed}, Device: device})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
