package lowlevel_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func wantFailure(t *testing.T, step string, got any, err error, saying string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), saying) {
		t.Errorf("%s: got %+v, %v; want a failure saying %q", step, got, err, saying)
	}
}

func crashDialog() string {
	return view("FrameLayout", 60, 800, 880, 500, words("Shop isn't responding", 100, 820), view(`Button text="Wait" resource-id="android:id/aerr_wait"`, 60, 1100, 880, 150))
}

func appDialog() string {
	return view("FrameLayout", 60, 800, 880, 500, words("Are you sure?", 100, 820), view(`Button text="OK"`, 60, 1100, 880, 150))
}

func sheet() string {
	return view(`FrameLayout clickable="true"`, 0, 0, 1000, 2000, view(`Button text="Share"`, 0, 1700, 1000, 300))
}

func TestGoneNeedsTheWholeList(t *testing.T) {
	w := newWorld(t, numberedRows(180))
	w.fails(`expect "Row 179" gone`, "is still there")
	w.gives(`expect "Row 180" gone`, "")
	newWorld(t, numberedRows(400)).fails(`expect "Row 399" gone`, "goes on after")
}

func TestGoneNeedsTheListUncovered(t *testing.T) {
	for name, cover := range map[string]func(*world){
		"Android has put": func(w *world) { w.dialog = crashDialog() },
		"a dialog covers": func(w *world) { w.dialog = appDialog() },
		"covers a part":   func(w *world) { w.over = []string{sheet()} },
	} {
		w := newWorld(t, numberedRows(20))
		cover(w)
		w.fails(`expect "Row 15" gone`, name)
		w.fails(`if "Row 15"`, name)
		w.fails(`collect ""`, "no list")
	}
	w := newWorld(t, nil)
	w.dialog = crashDialog()
	if lowlevel.Check(lowlevel.Subgoal{Text: `wait for "Sync failed" gone`}, w.look()) == nil {
		t.Error("a wait ended under a crash dialog")
	}
}

func TestGoneNeedsTheListThatItWasIn(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*world)
		saying string
	}{
		"deleted":     {func(w *world) { w.panes[0].rows = w.panes[0].rows[1:] }, ""},
		"all deleted": {func(w *world) { w.panes = nil }, ""},
		"another tab": {func(w *world) { w.panes[0].rows = [][]string{{"Old"}, {"Older"}} }, "not the list"},
		"a form":      {func(w *world) { w.dialog = view("FrameLayout", 0, 0, 1000, 2000, words("New row", 0, 50)) }, "not the list"},
		"filtered": {func(w *world) {
			w.panes[0].rows, w.over = w.panes[0].rows[1:], []string{view(`EditText text="1"`, 500, 50, 400, 100)}
		}, "filtered"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, numberedRows(4))
			w.gives(`expect "Row 00"`, "")
			if c.change(w); c.saying == "" {
				w.gives(`expect "Row 00" gone`, "")
			} else {
				w.fails(`expect "Row 00" gone`, c.saying)
			}
		})
	}
}

func TestOnAPageWithNoListOnlyWhatWasSeenCanBeGone(t *testing.T) {
	w := &world{t: t, dialog: appDialog()}
	w.gives(`expect "Are you sure?"`, "")
	w.dialog = ""
	w.gives(`expect "Are you sure?" gone`, "")
	w.fails(`expect "Zoe Adams" gone`, "has no list")
	w.gives(`wait for "Zoe Adams" gone`, "")
}

func TestAModelMustNameThePageThatSomethingUnseenIsGoneFrom(t *testing.T) {
	w := newWorld(t, numberedRows(4))
	w.gives(`expect "Milk" gone`, "")
	got, err := w.doAs(`expect "Milk" gone`, new(w.look()))
	wantFailure(t, "a model's step", got, err, "wrong page")
	w.fails(`expect "Milk" gone from "Groceries"`, "not the page")
	w.fails(`expect "Milk" gone from "Row 01"`, "not the page")
	w.fails(`expect "Row 02" gone from "Page"`, "is still there")
	if _, err := w.doAs(`expect "Milk" gone from "Page"`, new(w.look())); err != nil {
		t.Error(err)
	}
	w.gives(`if "Milk" gone`, "true")
}

func TestARowThatWasScrolledToHasBeenSeen(t *testing.T) {
	w := newWorld(t, numberedRows(30))
	w.gives(`tap "Row 25"`, "")
	w.panes[0].rows = slices.Delete(w.panes[0].rows, 25, 26)
	w.panes[0].offset = min(w.panes[0].offset, w.panes[0].room())
	if _, err := w.doAs(`expect "Row 25" gone`, new(w.look())); err != nil {
		t.Error(err)
	}
}

func TestEveryListIsSearched(t *testing.T) {
	w := newWorld(t, numberedRows(30))
	w.panes[0].box.Min.X = 300
	side := &pane{box: image.Rect(0, 200, 300, 2000), rows: append(slices.Repeat([][]string{{"Network"}, {"Sound"}, {"Apps"}}, 5), []string{"Storage"}), height: 200}
	w.panes = append(w.panes, side)
	w.fails(`expect "Storage" gone`, "is still there")
	side.offset = 0
	if w.gives(`tap "Storage"`, ""); !slices.Equal(w.tapped, []string{"15 Storage"}) {
		t.Errorf("tapped %v", w.tapped)
	}
}

func TestASwipeStartsWhereTheListWillGetIt(t *testing.T) {
	page := func(top int) perception.Screen {
		return layout(t, view(`ScrollView scrollable="true"`, 0, 200, 1000, 1800, words("Hall", 0, 200), view(`TextureView content-desc="Map"`, 0, top, 1000, 2000-top)))
	}
	if move, err := groundOn(t, page(1000), lowlevel.Subgoal{Text: `tap "Hours"`}); err != nil || move.Action.At.Y >= 1000 || move.Action.To.Y >= move.Action.At.Y {
		t.Errorf("%+v, %v", move.Action, err)
	}
	move, _, err := pursueThrough(t, `expect "Hours" gone`, nil, page(210))
	wantFailure(t, "a page that is all map", move, err, "can't be scrolled")
}

func TestSuggestionsAreSearchedBeforeBackClosesThem(t *testing.T) {
	window := func(layer, top int, content string) string {
		return fmt.Sprintf(`<window layer="%d" type="1" bounds="[0,%d][1000,1200]"><hierarchy>%s</hierarchy></window>`, layer, top, content)
	}
	s, err := perception.Parse([]byte("<displays><display>" +
		window(0, 0, view("FrameLayout", 0, 0, 1000, 2000, view(`EditText text="Par" focused="true"`, 0, 100, 1000, 100))) +
		window(1, 200, view(`ListView scrollable="true"`, 0, 200, 1000, 600, words("Paris", 0, 200))) + "</display></displays>"))
	if err != nil {
		t.Fatal(err)
	}
	s.Keyboard, s.KeyboardArea = true, image.Rect(0, 1200, 1000, 2000)
	if move, err := groundOn(t, s, lowlevel.Subgoal{Text: `tap "Parma"`}); err != nil || move.Action.Verb != lowlevel.Swipe {
		t.Errorf("%+v, %v", move.Action, err)
	}
}

func TestALinkInASentenceIsHitOrTheStepFails(t *testing.T) {
	sentence := func(height int) perception.Screen {
		return layout(t, view(`TextView clickable="true" text="Before you start, have a look at our house rules"`, 0, 1000, 1000, height))
	}
	if move, err := groundOn(t, sentence(60), lowlevel.Subgoal{Text: `tap "house rules"`}); err != nil || move.Action.At.X < 800 {
		t.Errorf("%+v, %v", move.Action, err)
	}
	if _, taps, err := pursueThrough(t, `tap "house rules"`, nil, sentence(60), column(t, `TextView text="No bicycles"`)); err != nil || taps != 1 {
		t.Errorf("%d taps, %v", taps, err)
	}
	_, taps, err := pursueThrough(t, `tap "house rules"`, nil, sentence(60))
	wantFailure(t, "a tap that did nothing", taps, err, "did nothing")
	if _, taps, err := pursueThrough(t, `tap "house rules"`, nil, sentence(200)); err == nil || taps > 0 {
		t.Errorf("on several lines: %d taps, %v", taps, err)
	}
}

func TestNearMeansTheSameRow(t *testing.T) {
	for _, plain := range []bool{false, true} {
		w := newWorld(t, numberedRows(8))
		w.panes[0].plain = plain
		w.gives(`expect "$7.50" near "Row 07"`, "")
		w.fails(`expect "$7.50" near "Row 00"`, "found no")
		w.fails(`expect "$1.50" near "Row 00"`, "found no")
		if w.fails(`tap "$1.50" near "Row 02"`, "found no"); len(w.tapped) > 0 {
			t.Errorf("tapped %v", w.tapped)
		}
	}
}

func TestAnAmountIsNotItsNegative(t *testing.T) {
	s := column(t, `TextView text="Cafe -$25.00"`, `TextView text="Rent − €900"`, `TextView text="Rows 10-35"`, `TextView text="Tea - $4.00"`)
	for target, want := range map[string]bool{"$25.00": false, "25.00": false, "-$25.00": true, "35": true, "$4.00": true} {
		if err := lowlevel.Check(lowlevel.Subgoal{Text: `expect "` + target + `"`}, s); (err == nil) != want {
			t.Errorf("%s: %v", target, err)
		}
	}
}

func TestReadTakesNoValueFromALongerName(t *testing.T) {
	for _, views := range [][]string{
		{words("Previous balance", 0, 0), words("$80", 500, 0)},
		{words("Previous balance: $80", 0, 0)},
		{words("Your previous balance is $80", 0, 0)},
		{view(`Button text="Previous balance&#10;$80"`, 0, 0, 1000, 200)},
		{view(`Button text="Balance due&#10;$80"`, 0, 0, 1000, 200)},
	} {
		move, err := groundOn(t, layout(t, views...), lowlevel.Subgoal{Text: `read "Balance"`})
		wantFailure(t, fmt.Sprint(views), move, err, "whole name")
	}
}

func TestReadTakesAllOfARowAndNoneOfAHint(t *testing.T) {
	for _, plain := range []bool{false, true} {
		w := newWorld(t, [][]string{{"Wed", "Sunny", "14° / 30°"}, {"Thu", "Rain", "9° / 12°"}})
		w.panes[0].plain = plain
		w.gives(`read "Wed"`, "Sunny, 14° / 30°")
	}
	for _, field := range []string{`EditText text="Title"`, `EditText text="Title" hint="Title"`, `EditText hint="Title"`} {
		if move, err := groundOn(t, column(t, field), lowlevel.Subgoal{Text: `read "Title"`}); err != nil || move.Value != "" {
			t.Errorf("%s: %q, %v", field, move.Value, err)
		}
	}
	move, err := groundOn(t, column(t, `EditText text="Enter a title"`), lowlevel.Subgoal{Text: `read "Title"`})
	wantFailure(t, "words that may be a hint", move, err, "its hint")
}

func TestAHeadingDoesNotNameTheFieldBelowIt(t *testing.T) {
	for caption, names := range map[string]bool{"New note": false, "Your note": true, "Note to driver": true} {
		s := column(t, `TextView text="`+caption+`"`, `EditText text="Title"`)
		if move, err := groundOn(t, s, lowlevel.Subgoal{Text: `type "a" into "Note"`}); (err == nil) != names {
			t.Errorf("%s: %+v, %v", caption, move.Action, err)
		}
	}
}

func TestCollectCountsIdenticalRowsExactly(t *testing.T) {
	for _, n := range []int{9, 10, 12, 16} {
		for _, helper := range []bool{false, true} {
			w := newWorld(t, slices.Repeat([][]string{{"Bus", "$2.75"}}, n))
			w.helper, w.coast = helper, 10
			w.gives(`collect "Bus"`, strings.TrimSpace(strings.Repeat("Bus, $2.75\n", n)))
		}
	}
}

func TestStepsSpendFewActions(t *testing.T) {
	rows := func() [][]string {
		return append([][]string{{"Sound and light"}, {"Network &amp; internet"}, {"Tea kettle"}}, numberedRows(8)...)
	}
	for _, c := range []struct {
		step            string
		helper, byModel bool
		actions         int
	}{
		{step: `tap "Network"`, actions: 1},
		{step: `tap "Sound"`, byModel: true, actions: 1},
		{step: `tap "kettle"`, actions: 2},
		{step: `collect ""`, actions: 2},
		{step: `collect ""`, helper: true, actions: 1},
		{step: `expect "Absent" gone`, helper: true, actions: 1},
	} {
		w := newWorld(t, rows())
		w.helper = c.helper
		var shown *perception.Screen
		if c.byModel {
			shown = new(w.look())
		}
		if _, err := w.doAs(c.step, shown); err != nil || len(w.actions) != c.actions {
			t.Errorf("%+v: %d actions, %v", c, len(w.actions), err)
		}
	}
}

// randomWorld has one or two lists, at any offset, whose rows may repeat, under any cover.
func randomWorld(t *testing.T, r *rand.Rand) *world {
	w := &world{t: t, helper: r.IntN(2) == 0, coast: r.IntN(35) - 5}
	edges := [][]int{{0, 1000}, {0, 400, 1000}}[r.IntN(2)]
	for side := range len(edges) - 1 {
		p := &pane{box: image.Rect(edges[side], 200, edges[side+1], 2000-100*r.IntN(4)), height: 150 + 50*r.IntN(4), plain: r.IntN(2) == 0}
		repeats := r.IntN(4) * 30
		for i := range r.IntN(24) + 1 {
			row := []string{fmt.Sprintf("%s %d", []string{"Fare", "Shop"}[side], i), fmt.Sprintf("%s$%d.25", []string{"", "", "-"}[r.IntN(3)], r.IntN(6))}
			if i > 0 && r.IntN(100) < repeats {
				row = p.rows[i-1-r.IntN(min(i, 2))]
			}
			p.rows = append(p.rows, row)
		}
		p.offset = r.IntN(2) * r.IntN(p.room()+1)
		w.panes = append(w.panes, p)
	}
	switch r.IntN(10) {
	case 0:
		w.dialog = crashDialog()
	case 1:
		w.dialog = appDialog()
	case 2:
		w.over = []string{sheet()}
	case 3, 4:
		w.over = []string{view(`FrameLayout clickable="true"`, 0, 1800, 1000, 200, words("Advert", 0, 1850))}
	}
	return w
}

func TestNoCheckPassesWithAWrongResult(t *testing.T) {
	const worlds = 150
	passed := map[string]int{}
	for seed := range uint64(worlds) {
		r := rand.New(rand.NewPCG(seed, 15))
		w := randomWorld(t, r)
		side := r.IntN(len(w.panes))
		word, rows := []string{"Fare", "Shop"}[side], w.panes[side].rows
		name, price := fmt.Sprint(word, " ", r.IntN(len(rows)+4)), fmt.Sprintf("$%d.25", r.IntN(6))
		var lines []string
		var own []string
		for _, row := range rows {
			if lines = append(lines, strings.Join(row, ", ")); row[0] == name {
				own = row
			}
		}
		if own != nil && r.IntN(2) == 0 {
			price = strings.TrimPrefix(own[1], "-")
		}
		exists := own != nil
		for _, c := range []struct {
			kind, step string
			right      func(value string) bool
		}{
			{"collect", fmt.Sprintf(`collect %q`, word), func(v string) bool { return v == strings.Join(lines, "\n") }},
			{"gone", fmt.Sprintf(`expect %q gone`, name), func(string) bool { return !exists }},
			{"near", fmt.Sprintf(`expect %q near %q`, price, name), func(string) bool { return exists && own[1] == price }},
			{"read", fmt.Sprintf(`read %q`, name), func(v string) bool { return exists && v == own[1] }},
			{"if", fmt.Sprintf(`if %q`, name), func(v string) bool { return v == strconv.FormatBool(exists) }},
		} {
			w.earlier = nil
			if value, err := w.do(c.step); err == nil {
				if passed[c.kind]++; !c.right(value) {
					t.Errorf("seed %d: %s passed with %q, in a list of\n%s", seed, c.step, value, strings.Join(lines, "\n"))
				}
			}
		}
	}
	t.Logf("of %d worlds, each step passed in %v", worlds, passed)
	for _, kind := range []string{"collect", "gone", "near", "read", "if"} {
		if passed[kind] < worlds/15 { // or failing everything would do
			t.Errorf("%s passed only %d times", kind, passed[kind])
		}
	}
}
