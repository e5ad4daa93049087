package trainset

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

//go:embed wordings.txt
var hindsightWordings string

// sharedByApps is in how many apps a label must be tapped to count as a way
// about, such as a menu. Those stay as they are, since they are worth learning.
const sharedByApps = 3

// varier makes new tasks of the training split's. A few tasks teach a model their
// labels; the same steps under other labels and words teach it to read the screen.
type varier struct {
	*rand.Rand
	originals []Trajectory
	tappedIn  map[string]map[string]bool   // for each label, the apps
	labels    map[perception.Role][]string // all that were seen
}

// variants adds Variants of each task that is trained on.
func (x *exporter) variants(ctx context.Context) error {
	v := newVarier(x.trained, x.Seed)
	for _, original := range x.trained {
		for n := range x.Variants {
			t := v.vary(ctx, original)
			t.Name = fmt.Sprintf("%s~%d", t.Name, n+1)
			if err := x.addExamples(ctx, t); err != nil {
				return err
			}
			x.manifest.Variants++
		}
	}
	return ctx.Err()
}

func newVarier(originals []Trajectory, seed uint64) *varier {
	v := &varier{Rand: rand.New(rand.NewPCG(seed, 0)), originals: originals, tappedIn: map[string]map[string]bool{}, labels: map[perception.Role][]string{}}
	for _, t := range originals {
		for _, turn := range t.Turns {
			label := turn.target().Title()
			if v.tappedIn[label] == nil {
				v.tappedIn[label] = map[string]bool{}
			}
			v.tappedIn[label][t.App] = true
			for _, e := range turn.State.Screen.Elements {
				if swappable(e.Title()) && !slices.Contains(v.labels[e.Role], e.Title()) {
					v.labels[e.Role] = append(v.labels[e.Role], e.Title())
				}
			}
		}
	}
	return v
}

// swappable leaves out what is too short to be replaced inside other texts, or would need escapes in a step.
func swappable(label string) bool {
	return len(label) > 2 && len(label) <= longestName && step.Escape(label) == label
}

// target is the element that a turn's last action was aimed at, if any.
func (t Turn) target() (e perception.Element) {
	if n := len(t.Acts); n > 0 {
		e, _ = aimedAt(t.Acts[n-1].Action.At, t.Acts[n-1].Screen)
	}
	return e
}

func (v *varier) leadsAbout(turn Turn) bool {
	e := turn.target()
	return e.Role == perception.Button && len(v.tappedIn[e.Title()]) >= sharedByApps
}

func (v *varier) vary(ctx context.Context, original Trajectory) Trajectory {
	t := v.reworded(original)
	if v.IntN(3) == 0 {
		v.chain(&t)
	}
	if v.IntN(4) == 0 {
		v.stumble(&t, v.detour)
	}
	v.swapLabels(t)
	if v.IntN(3) == 0 {
		v.stumble(&t, v.idleTap)
	}
	if v.IntN(5) > 0 {
		v.thin(t)
	}
	if last := len(t.Turns) - 1; t.Turns[last].Reply.Status == highlevel.Done {
		t.Turns[last].Reply = conclude(ctx, t.state(last), t.Turns[last].Reply.Message)
	}
	return t
}

func (v *varier) reworded(original Trajectory) Trajectory {
	t := original.clone()
	if v.IntN(3) > 0 {
		v.relabel(&t)
	}
	return t
}

// chain adds a second task that can go on from where a task ends. Without such pairs,
// a model takes the first dialog that closes for the end of any task.
func (v *varier) chain(t *Trajectory) {
	last := len(t.Turns) - 1
	end := t.Turns[last]
	if end.Reply.Status != highlevel.Done || end.Reply.Message != "" {
		return
	}
	for _, i := range v.Perm(len(v.originals)) {
		if other := v.originals[i]; other.App != t.App || other.Task == t.Task {
			continue
		}
		next := v.reworded(v.originals[i])
		if rest := v.goingOn(next, end.State.Screen); rest != nil {
			t.Turns = append(t.Turns[:last], rest...)
			t.instruct(v.word("both", end.State.Instruction, rest[0].State.Instruction))
			return
		}
	}
}

// goingOn returns a task's turns from the one that can be made on a screen. Only ways about may be skipped.
func (v *varier) goingOn(t Trajectory, screen perception.Screen) []Turn {
	for i, turn := range t.Turns {
		if len(turn.Acts) != 1 {
			break
		}
		there, _ := aimedAt(turn.Acts[0].Action.At, screen)
		if want := turn.target(); want.Label != "" && there.Label == want.Label && there.Checked == want.Checked {
			t.Turns[i].State.Screen, t.Turns[i].Acts[0].Screen = screen, screen
			return t.Turns[i:]
		}
		if !v.leadsAbout(turn) {
			break
		}
	}
	return nil
}

func (t Trajectory) clone() Trajectory {
	t.Turns, t.Labels = slices.Clone(t.Turns), maps.Clone(t.Labels)
	for i := range t.Turns {
		t.Turns[i].Acts = slices.Clone(t.Turns[i].Acts)
	}
	return t
}

func (t Trajectory) instruct(instruction string) {
	for i := range t.Turns {
		t.Turns[i].State.Instruction = instruction
	}
}

// relabel words a new instruction for what the steps did: they set a switch, or
// chose an option. Or it cuts them short at a page, and asks for that.
func (v *varier) relabel(t *Trajectory) {
	last := len(t.Turns) - 1
	own := slices.DeleteFunc(slices.Clone(t.Turns[:last]), v.leadsAbout) // the steps that are this task's own
	if len(own) == 0 || t.Turns[last].Reply.Status != highlevel.Done || t.Turns[last].Reply.Message != "" {
		return
	}
	first := slices.IndexFunc(t.Turns, func(turn Turn) bool { return !v.leadsAbout(turn) })
	final := own[len(own)-1]
	did := final.Step.Subgoal.Step()
	switch page := v.IntN(first + 1); {
	case len(own) == 1 && first == last-1 && did.Verb == step.Turn:
		t.instruct(v.word(string(did.State), did.Target, ""))
	case len(own) == 2 && own[0].target().Role == perception.Button && final.target().Checkable:
		t.instruct(v.word("option", own[0].target().Title(), did.Target))
	case v.IntN(4) == 0 && t.Turns[page].target().Role == perception.Button:
		t.instruct(v.word("page", t.Turns[page].target().Title(), ""))
		t.Turns = append(t.Turns[:page+1], Turn{State: t.Turns[page+1].State, Reply: Reply{Status: highlevel.Done}})
	}
}

func (v *varier) word(kind, name, option string) string {
	var wordings []string
	for line := range strings.Lines(hindsightWordings) {
		if wording, ok := strings.CutPrefix(strings.TrimSpace(line), kind+": "); ok {
			wordings = append(wordings, wording)
		}
	}
	return strings.NewReplacer("{name}", name, "{option}", option).Replace(oneOf(v.Rand, wordings))
}

func oneOf[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

// swapLabels exchanges what the instruction names for other labels and texts, in
// the instruction, the steps and the screens alike.
func (v *varier) swapLabels(t Trajectory) {
	instruction := t.Turns[0].State.Instruction
	taken := map[string]bool{}
	for _, turn := range t.Turns {
		taken[turn.target().Title()] = true
	}
	shown, spoken := map[string]string{}, map[string]string{}
	for _, turn := range t.Turns {
		old, other := v.substitute(turn)
		free := other != "" && !taken[other] && !fold.Contains(instruction, other) && shown[old] == ""
		if !free || !swappable(old) || !fold.Contains(instruction, old) {
			continue
		}
		shown[old], spoken[strings.ToLower(old)], taken[other] = other, other, true
		if turn.Step.Subgoal.Step().Verb != step.Type {
			shown[other], spoken[strings.ToLower(old)] = old, v.loosely(other)
		}
	}
	if len(shown) == 0 {
		return
	}
	inScreens, inInstruction := regexp.MustCompile(anyOf(shown)), regexp.MustCompile("(?i)"+anyOf(spoken))
	t.rewrite(func(text string) string {
		return inScreens.ReplaceAllStringFunc(text, func(old string) string { return cmp.Or(shown[old], old) })
	})
	t.instruct(inInstruction.ReplaceAllStringFunc(instruction, func(old string) string { return cmp.Or(spoken[strings.ToLower(old)], old) }))
}

// anyOf matches each key with any letters that cling to it, so that a part of a longer word isn't taken for one.
func anyOf(texts map[string]string) string {
	var patterns []string
	for _, text := range slices.Backward(slices.Sorted(maps.Keys(texts))) { // a label comes before its own start
		patterns = append(patterns, regexp.QuoteMeta(text))
	}
	return `[\pL\pN]*?(?:` + strings.Join(patterns, "|") + `)[\pL\pN]*`
}

// substitute returns what a turn typed or aimed at, and something else of its kind:
// from the same screen, so that two rows change places, or from any.
func (v *varier) substitute(turn Turn) (old, other string) {
	did, aimed := turn.Step.Subgoal.Step(), turn.target()
	pool := v.labels[aimed.Role]
	switch {
	case did.Verb == step.Type && len(did.Secrets) == 0 && strings.Trim(did.Text, "0123456789") == "":
		return did.Text, fmt.Sprint(100 + v.IntN(1e6))
	case did.Verb == step.Type && len(did.Secrets) == 0 && len(v.labels[perception.Button]) > 0:
		if word := oneOf(v.Rand, strings.Fields(oneOf(v.Rand, v.labels[perception.Button]))); swappable(word) {
			return did.Text, word + oneOf(v.Rand, []string{"", "s", "1"})
		}
		return "", ""
	case did.Verb == step.Type || v.leadsAbout(turn):
		return "", ""
	case v.IntN(2) == 0:
		pool = slices.DeleteFunc(slices.Clone(pool), func(label string) bool {
			return !slices.ContainsFunc(turn.State.Screen.Elements, func(e perception.Element) bool { return e.Title() == label })
		})
	}
	if len(pool) == 0 {
		return "", ""
	}
	return aimed.Title(), oneOf(v.Rand, pool)
}

// loosely says a label as a person might: in small letters, and a long one not word for word.
func (v *varier) loosely(label string) string {
	if v.IntN(4) > 0 {
		label = strings.ToLower(label)
	}
	words := strings.Fields(label)
	for len(words) > 3 && v.IntN(2) == 0 {
		drop := v.IntN(len(words))
		words = slices.Delete(words, drop, drop+1)
	}
	return strings.Join(words, " ")
}

// thin takes most of the rows that no step needs off every screen. What is left
// can't be known by heart, and costs far less to train on.
func (v *varier) thin(t Trajectory) {
	stays := map[string]bool{}
	for _, turn := range t.Turns {
		stays[turn.target().Title()], stays[turn.Step.Subgoal.Step().Target] = true, true
	}
	for _, screen := range t.screens() {
		thinned := screen.Rewrite(strings.Clone) // its tree is shared with the original's
		heading := slices.IndexFunc(thinned.Elements, func(e perception.Element) bool { return e.Label != "" })
		for i, e := range thinned.Elements {
			if _, settled := stays[e.Title()]; !settled {
				stays[e.Title()] = i == heading || len(v.tappedIn[e.Title()]) >= sharedByApps || v.IntN(4) == 0
			}
			if row := e.Node; !stays[e.Title()] && e.Label != "" && e.Role != perception.Field && row.Parent != nil {
				row.Parent.Children = slices.DeleteFunc(row.Parent.Children, func(n *perception.Node) bool { return n == row })
			}
		}
		if parsed, err := perception.Parse(thinned.Dump()); err == nil {
			screen.Tree, screen.Elements = parsed.Tree, parsed.Elements
		}
	}
}
