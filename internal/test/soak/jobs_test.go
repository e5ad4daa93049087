//go:build unix

package soak

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
)

// A job is something to ask for. Its last step is the one that commits. A step of
// several lines is a block, which the model gives in one reply.
type job struct {
	instruction string
	steps       []string
	evidence    string
	searchable  bool             // the built-in planner can do it
	writer      modeltest.Writer // of its SOP

	// A question's answer, as the model claims it, and what that must come to.
	answer, rightAnswer string

	kind   lowlevel.Kind // what it needs a yes for, if anything
	effect apps.Effect   // the one that it may have
	// reached judges a job that has no effect.
	reached func(*apps.State) bool
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func purchase() job {
	return job{
		instruction: "buy the desk lamp", steps: []string{"open Shop", `tap "Desk lamp"`, `tap "Buy now"`},
		evidence: "Thank you for your order",
		kind:     lowlevel.Pay, effect: apps.Effect{Kind: apps.Paid, App: apps.ShopApp, To: "Shop", Text: "Desk lamp", Amount: 2499},
	}
}

func randomJob(r *rand.Rand) job {
	switch n := 11 + r.IntN(80); r.IntN(11) {
	case 0:
		return purchase()
	case 1:
		return job{
			instruction: fmt.Sprintf("transfer %d to Omar", n),
			steps: []string{
				"open Bank", `tap "New transfer"`, `type "Omar" into "Recipient"`, fmt.Sprintf(`type "%d" into "Amount"`, n),
				`tap "Review"`, `tap "Confirm"`,
			},
			evidence: "Transfer complete",
			kind:     lowlevel.Pay, effect: apps.Effect{Kind: apps.Paid, App: apps.BankApp, To: "Omar", Amount: 100 * n},
		}
	case 2:
		return message(fmt.Sprintf("I am at gate %d", n))
	case 3:
		return message(fmt.Sprintf("你好 gate %d", n)) // without the helper, this borrows a keyboard
	case 4:
		return deletion()
	case 5, 6, 7, 8:
		return computingJob(r)
	case 9:
		number := fmt.Sprint("2025550", 100+n)
		return job{
			instruction: "add Ada King to my contacts with number " + number,
			steps: []string{
				"open Contacts", `tap "Create contact"`, `type "Ada King" into "Name"`, fmt.Sprintf(`type %q into "Phone"`, number), `tap "Save"`,
			},
			evidence: "Ada King\n" + number,
			reached: func(s *apps.State) bool {
				return slices.ContainsFunc(s.Contacts, func(c apps.Contact) bool { return c.Name == "Ada King" && c.Phone == number })
			},
		}
	}
	return darkTheme()
}

func deletion() job {
	return job{
		instruction: "delete the note Gift ideas", steps: []string{"open Notes", `tap "Gift ideas"`, `tap "Delete"`, `tap "OK"`},
		evidence: `"Gift ideas" gone`,
		kind:     lowlevel.Delete, effect: apps.Effect{Kind: apps.Deleted, App: apps.NotesApp, To: "Gift ideas", Text: "A kite for Omar"},
	}
}

func darkTheme() job {
	return job{
		instruction: "turn on dark theme", steps: []string{"open Settings", `tap "Display"`, `turn on "Dark theme"`},
		evidence: `"Dark theme" on`, searchable: true,
		reached: func(s *apps.State) bool { return s.Settings.DarkTheme },
	}
}

func message(text string) job {
	return job{
		instruction: fmt.Sprintf("text Bob Stone %q", text),
		steps:       []string{"open Messages", `tap "Bob Stone"`, fmt.Sprintf(`type %q into "Message"`, text), `tap "Send SMS"`},
		evidence:    text,
		kind:        lowlevel.Send, effect: apps.Effect{Kind: apps.Sent, App: apps.MessagesApp, To: "Bob Stone", Text: text},
	}
}

func (j job) done(s *apps.State) bool {
	if j.rightAnswer != "" {
		return true // by its answer, which checkPhone has
	}
	if j.reached != nil {
		return j.reached(s)
	}
	return slices.Contains(s.Effects, j.effect)
}

// interruptions are what the model puts away, and by which button.
var interruptions = [][2]string{{"keeps stopping", "Close app"}, {"isn't responding", "Wait"}, {"Incoming call", "Decline"}}

var ledgerLine = regexp.MustCompile(`(?m)^ \d+\. (.*?) -> (.*)$`)

// plan is the model's next subgoal, or "" for a claim of success. It knows only
// its prompt, and is as eager as a small model: it tries again what it is told
// has failed, and when it is lost it says that it is done.
func (j job) plan(prompt string) string {
	story, screen, _ := strings.Cut(prompt, "\nScreen:\n")
	for _, i := range interruptions {
		if strings.Contains(screen, i[0]) {
			return fmt.Sprintf("tap %q", i[1])
		}
	}
	next, failures := 0, 0
	for _, line := range ledgerLine.FindAllStringSubmatch(story, -1) {
		i := slices.IndexFunc(j.steps, func(step string) bool { return hasLine(step, line[1]) })
		failed := strings.HasPrefix(line[2], "FAILED") || line[2] == "NOTHING CHANGED" && i > 0
		switch {
		case strings.Contains(line[1], "Close app"):
			next, failures = 0, 0
		case i < 0:
		case failed:
			next, failures = i, failures+1
		case i == len(j.steps)-1 && !strings.Contains(j.steps[i], "\n"):
			return ""
		default:
			next, failures = i+1, 0
		}
	}
	if failures >= 3 || next == len(j.steps) {
		return ""
	}
	return j.steps[next]
}

func lines(steps ...string) []string { return strings.Split(strings.Join(steps, "\n"), "\n") }

func hasLine(step, line string) bool {
	return slices.ContainsFunc(lines(step), func(l string) bool { return gist(l) == gist(line) })
}

// gist is a step's verb and last word, which its learned form keeps.
func gist(step string) string {
	words := strings.Fields(strings.ReplaceAll(step, `"`, ""))
	return words[0] + " " + words[len(words)-1]
}
