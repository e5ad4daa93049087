package privacy

import (
	"context"
	"fmt"
	"html"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// page lays out rows top to bottom, as testdata/README.md says. "<node …" stands for itself.
func page(app string, rows ...string) perception.Screen {
	var b strings.Builder
	fmt.Fprintf(&b, `<hierarchy rotation="0"><node class="FrameLayout" package=%q bounds="[0,0][1000,2400]">`, app)
	for i, row := range rows {
		attributes, y := `class="TextView"`, rowAt(slot(rows, i)).Y
		switch {
		case row == "_":
			continue
		case strings.HasPrefix(row, "<node"):
			b.WriteString(strings.ReplaceAll(row, "<node", fmt.Sprintf("<node package=%q", app)))
			continue
		case strings.HasPrefix(row, "[#"):
			attributes, row = fmt.Sprintf(`class="ImageView" clickable="true" resource-id="%s:id/%s"`, app, row[2:len(row)-1]), ""
		case strings.HasPrefix(row, "- "):
			box := fmt.Sprintf(`package=%q bounds="[0,%d][1000,%d]"`, app, y-50, y+50)
			fmt.Fprintf(&b, `<node class="RecyclerView" %s><node clickable="true" long-clickable="true" text=%q %[1]s/></node>`, box, row[2:])
			continue
		case strings.HasPrefix(row, "{["):
			attributes, row = `class="Button" clickable="true" checkable="true"`, row[2:len(row)-2]
		case row[0] == '*':
			attributes, row = `class="TextView" focused="true"`, row[1:]
		case row[0] == '[':
			attributes, row = `class="Button" clickable="true"`, row[1:len(row)-1]
		case row[0] == '(':
			attributes, row = `class="View" clickable="true"`, row[1:len(row)-1]
		case row[0] == '{':
			attributes, row = `class="Switch" clickable="true" checkable="true"`, row[1:len(row)-1]
		case row[0] == '<':
			hint, text, _ := strings.Cut(row[1:len(row)-1], ":")
			attributes, row = fmt.Sprintf(`class="EditText" clickable="true" password="%t" focused="%t"`, hint == "Password", text != ""), text
			if hint != "" { // without one, it is a dump from before Android 15
				attributes += fmt.Sprintf(" hint=%q", hint)
			}
		}
		fmt.Fprintf(&b, `<node %s package=%q text="%s" bounds="[50,%d][950,%d]"/>`, attributes, app, html.EscapeString(row), y-50, y+50)
	}
	screen, err := perception.Parse([]byte(b.String() + "</node></hierarchy>"))
	if err != nil {
		panic(err)
	}
	return screen
}

// slot is the line of the page on which rows[i] stands.
func slot(rows []string, i int) int {
	const lines = 15
	if slices.Contains(rows[:i], "_") {
		return lines - len(rows) + i
	}
	return i
}

func rowAt(i int) image.Point { return image.Pt(500, 150+i*150) }

func tapRow(i int) lowlevel.Action { return lowlevel.Action{Verb: lowlevel.Tap, At: rowAt(i)} }

func typeRow(i int, text string) lowlevel.Action {
	return lowlevel.Action{Verb: lowlevel.Type, At: rowAt(i), Text: text, Secrets: secret.References(text)}
}

// bench is a gate, its phone and its user.
type bench struct {
	*Gate
	t       *testing.T
	screen  perception.Screen
	next    []perception.Screen // what the phone shows after each action
	fail    error
	made    []lowlevel.Action
	answers []Answer
	asked   []Question
	asking  func() // what happens while the user thinks
	audit   []Decision
}

type benchPhone struct{ *bench }

func (p benchPhone) Look(context.Context, perception.Want) (perception.Screen, error) {
	return p.screen, nil
}

func (p benchPhone) Do(_ context.Context, a lowlevel.Action, _ perception.Screen, _ perception.Want) (perception.Screen, error) {
	p.made = append(p.made, a)
	if len(p.next) > 0 {
		p.screen, p.next = p.next[0], p.next[1:]
	}
	return p.screen, p.fail
}

func (b *bench) Ask(_ context.Context, q Question) (answer Answer, _ error) {
	b.asked = append(b.asked, q)
	if len(b.answers) > 0 {
		answer, b.answers = b.answers[0], b.answers[1:]
	}
	if b.asking != nil {
		b.asking()
	}
	return answer, nil
}

// newBench has a user only if there are answers for one.
func newBench(t *testing.T, screen perception.Screen, o Options, answers ...Answer) *bench {
	t.Helper()
	b := &bench{t: t, screen: screen, answers: answers}
	o.Phone = benchPhone{b}
	if answers != nil {
		o.User = b
	}
	if o.Record == nil {
		o.Record = func(_ context.Context, d Decision) error { b.audit = append(b.audit, d); return nil }
	}
	var err error
	b.Gate, err = NewGate(o)
	must(t, err)
	return b
}

func (b *bench) look() perception.Screen {
	b.t.Helper()
	screen, err := b.Look(b.t.Context(), perception.Want{})
	must(b.t, err)
	return screen
}

func (b *bench) do(a lowlevel.Action) (Decision, error) {
	_, d, err := b.Do(b.t.Context(), a, b.look(), perception.Want{})
	return d, err
}

func (b *bench) passes(a lowlevel.Action) Decision {
	b.t.Helper()
	before := len(b.made)
	d, err := b.do(a)
	if err != nil || !d.Made || len(b.made) != before+1 {
		b.t.Fatalf("%s: made %t, %v", d.Action, d.Made, err)
	}
	return d
}

func (b *bench) refuses(a lowlevel.Action, saying string) {
	b.t.Helper()
	before := len(b.made)
	d, err := b.do(a)
	if problem.ClassOf(err) != problem.Declined || !strings.Contains(err.Error(), saying) || d.Made || len(b.made) != before {
		b.t.Fatalf("%s: made %t, %v; want a refusal that says %q", d.Action, d.Made, err, saying)
	}
}

func policyHome(t *testing.T, text string) string {
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "policy.yaml"), []byte(text), 0o600))
	return home
}

type secretList []secret.Secret

func (s secretList) All() ([]secret.Secret, error) { return s, nil }

func kinds(k ...lowlevel.Kind) []lowlevel.Kind { return k }

var yes = Answer{Choice: Yes}
