package phone

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/display"
	model "github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// form is a page of fields with no ids, as Compose, Flutter and web pages have them.
type form struct {
	display.Display
	fields   int
	inLine   bool
	password bool
	length   int    // at which the focus moves on, or the last field submits
	rejects  bool   // a submission empties the form
	suggests string // completes, inline, what it starts with

	mu        sync.Mutex
	texts     [6]string
	focus     int
	all, tail bool // what is selected
	submitted []string
	version   uint64
}

func (f *form) Frame(time.Time) display.Frame {
	f.mu.Lock()
	defer f.mu.Unlock()
	tree := `<hierarchy rotation="0"><node class="android.view.View" package="form" bounds="[0,0][1080,2400]">`
	for i, text := range f.texts[:f.fields] {
		box := image.Rect(0, 200, 1000, 300).Add(image.Pt(0, 150*i))
		if f.inLine {
			box = image.Rect(0, 200, 100, 300).Add(image.Pt(150*i, 0))
		}
		if f.tail {
			text = f.suggests
		}
		if f.password {
			text = strings.Repeat("•", len(text))
		}
		tree += fmt.Sprintf(`<node text=%q class="android.widget.EditText" package="form" focused="%t" password="%t" bounds="[%d,%d][%d,%d]"/>`,
			text, i == f.focus, f.password, box.Min.X, box.Min.Y, box.Max.X, box.Max.Y)
	}
	tree += "</node></hierarchy>"
	return display.Frame{
		Size: image.Pt(1080, 2400), Focus: "form/.Main", Version: f.version + 1,
		XML: func(bool) []byte { return []byte(tree) },
	}
}

func (f *form) Key(_ time.Time, code int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.version++
	switch text := &f.texts[f.focus]; {
	case code == display.KeySelectAll:
		f.all = true
	case f.tail && code == display.KeyMoveEnd:
		*text = f.suggests
	case !f.tail && code == display.KeyDelete:
		*text = (*text)[:max(0, len(*text)-1)]
	}
	f.tail = false
}

// Insert takes keys one by one, and a text that is set whole.
func (f *form) Insert(_ time.Time, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.version++
	pieces := strings.Split(text, "")
	if f.all {
		pieces, f.texts[f.focus], f.all = []string{text}, "", false
	}
	for _, piece := range pieces {
		now := f.texts[f.focus] + piece
		f.tail = strings.HasPrefix(f.suggests, now)
		if f.texts[f.focus] = now; f.length == 0 || len(now) < f.length {
			continue
		}
		if f.texts[f.focus] = now[:f.length]; f.focus+1 < f.fields {
			f.focus++
			continue
		}
		if f.submitted = append(f.submitted, strings.Join(f.texts[:], "")); f.rejects {
			f.texts, f.focus = [6]string{}, 0
		}
	}
}

// onForm types into the focused field of a fresh form, by stock commands and by the helper.
func onForm(t *testing.T, fresh func() *form, text string, check func(*testing.T, *form, error)) {
	t.Parallel()
	for _, helper := range []string{"off", "on"} {
		t.Run("helper "+helper, func(t *testing.T) {
			f := fresh()
			sim := simtest.With(t, android.Options{Display: f})
			model.Install(sim.Phone, model.Options{})
			h := (&helped{TB: t, sim: sim, options: Options{Server: sim.Addr, Serial: sim.Serial, Helper: helper}}).begin()
			err := h.try(lowlevel.Action{Verb: lowlevel.Type, Text: text})
			f.mu.Lock()
			defer f.mu.Unlock()
			check(t, f, err)
		})
	}
}

func TestARejectedCodeIsNotSubmittedAgain(t *testing.T) {
	onForm(t, func() *form { return &form{fields: 1, length: 6, rejects: true} }, "481516", func(t *testing.T, f *form, err error) {
		if wantFailure(t, err, "not typed again"); len(f.submitted) != 1 {
			t.Errorf("submitted %q", f.submitted)
		}
	})
}

func TestAPINIsSpreadOverItsBoxes(t *testing.T) {
	onForm(t, func() *form { return &form{fields: 4, length: 1, inLine: true, password: true} }, "4815", func(t *testing.T, f *form, err error) {
		if err != nil || !slices.Equal(f.submitted, []string{"4815"}) {
			t.Errorf("submitted %q, error %v", f.submitted, err)
		}
	})
}

func TestAFieldThatMovesOnLeavesTheNextAlone(t *testing.T) {
	onForm(t, func() *form { return &form{fields: 2, length: 16} }, "4242424242424242", func(t *testing.T, f *form, err error) {
		if err != nil || f.texts != [6]string{"4242424242424242"} {
			t.Errorf("the fields hold %q, error %v", f.texts, err)
		}
	})
}

func TestTextThatOverflowsIsNotRetypedIntoTheNextField(t *testing.T) {
	onForm(t, func() *form { return &form{fields: 3, length: 4} }, "abcde", func(t *testing.T, f *form, err error) {
		if wantFailure(t, err, "5 were typed"); len(f.texts[1]) > 1 || f.texts[2] != "" {
			t.Errorf("the fields hold %q", f.texts)
		}
	})
}

func TestASecretIsTypedAgainOnlyWherePartOfItShows(t *testing.T) {
	for shown, again := range map[string]bool{"hntr": true, "hunter2hunter2": true, "": false, "Search here": false} {
		typing := typist{text: "hunter2", secret: true, field: &perception.Element{Node: &perception.Node{Text: shown}}}
		if typing.maybeSubmitted("old") == again {
			t.Errorf("with %q showing, want again = %t", shown, again)
		}
	}
}

func TestWhatAFieldCompletesInlineIsDeclined(t *testing.T) {
	onForm(t, func() *form { return &form{fields: 1, suggests: "weather.example"} }, "weather", func(t *testing.T, f *form, err error) {
		if err != nil || f.tail || f.texts[0] != "weather" {
			t.Errorf("the field holds %q, completed: %t, error %v", f.texts[0], f.tail, err)
		}
	})
}

func listOf(t *testing.T, status string, names ...string) perception.Screen {
	t.Helper()
	rows := fmt.Sprintf(`<node class="TextView" text=%q bounds="[0,0][%d,100]"/>`, status, 20*len(status))
	for i, name := range names {
		rows += fmt.Sprintf(`<node class="Row" bounds="[0,%[1]d][1000,%[2]d]"><node class="TextView" text=%[3]q bounds="[0,%[1]d][500,%[2]d]"/>`+
			`<node class="Button" text="Pay" clickable="true" bounds="[800,%[1]d][1000,%[2]d]"/></node>`, 200+100*i, 300+100*i, name)
	}
	screen, err := perception.Parse([]byte(`<hierarchy><node bounds="[0,0][1000,2000]">` + rows + "</node></hierarchy>"))
	if err != nil {
		t.Fatal(err)
	}
	return screen
}

func TestTheSameButtonInAnotherRowIsAnotherTarget(t *testing.T) {
	at := image.Pt(900, 250)
	chosen := target(listOf(t, "Bills", "Ann", "Bob"), at, false)
	if target(listOf(t, "Bills", "Cy", "Ann", "Bob"), at, false) == chosen || target(listOf(t, "Synced", "Ann", "Bob", "Cy"), at, false) != chosen {
		t.Error("want a new row to count only if it moves the target")
	}
}

func TestATickingClockIsNotTheEffectOfATapInDoubt(t *testing.T) {
	tap, before := lowlevel.Action{Verb: lowlevel.Tap}, listOf(t, "Expires in 10:00", "Ann")
	if tookEffect(tap, before, listOf(t, "Expires in 9:31", "Ann")) || !tookEffect(tap, before, listOf(t, "Paid", "Ann")) {
		t.Error("want only the change of words to count")
	}
}

// terminal passes each key on to a line, and its field keeps only the last few.
type terminal struct {
	display.Display
	keeps  int
	echoes bool // the line is in the tree

	mu          sync.Mutex
	field, line string
}

func (d *terminal) Frame(time.Time) display.Frame {
	d.mu.Lock()
	defer d.mu.Unlock()
	shown := "$ "
	if d.echoes {
		shown += d.line
	}
	tree := fmt.Sprintf(`<hierarchy rotation="0"><node class="android.view.View" package="term" bounds="[0,0][1080,2400]">`+
		`<node text=%q class="android.widget.TextView" package="term" bounds="[0,0][1000,100]"/>`+
		`<node text=%q class="android.widget.EditText" package="term" focused="true" bounds="[0,200][1000,300]"/></node></hierarchy>`, shown, d.field)
	return display.Frame{Size: image.Pt(1080, 2400), Focus: "term/.Main", Version: uint64(len(d.line) + 1), XML: func(bool) []byte { return []byte(tree) }}
}

func (d *terminal) Key(_ time.Time, code int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if code == display.KeyDelete && d.field != "" {
		d.field, d.line = d.field[:len(d.field)-1], d.line[:len(d.line)-1]
	}
}

func (d *terminal) Insert(_ time.Time, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.line += text
	d.field = d.line[len(d.line)-d.keeps:]
}

func TestATerminalGetsItsTextOnce(t *testing.T) {
	for _, helper := range []string{"off", "on"} {
		for _, d := range []*terminal{{}, {keeps: 1}, {echoes: true}, {keeps: 1, echoes: true}} {
			t.Run(fmt.Sprint("helper ", helper, " keeps ", d.keeps, " echoes ", d.echoes), func(t *testing.T) {
				inVirtualTime(t, android.Options{Display: d}, func(t *testing.T, r *rig) {
					model.Install(r.sim.Phone, model.Options{})
					r.options.Helper = helper
					r.look()
					if err := r.try(lowlevel.Action{Verb: lowlevel.Type, Text: "ls"}); !d.echoes {
						wantFailure(t, err, "not typed again")
					} else if r.wantNote("shows elsewhere"); err != nil {
						t.Error(err)
					}
					if d.line != "ls" {
						t.Errorf("the terminal got %q", d.line)
					}
				})
			})
		}
	}
}

// deafToSetText says that it took a text that was set whole, and didn't.
type deafToSetText struct{ *form }

func (d deafToSetText) Insert(now time.Time, text string) {
	if !d.all {
		d.form.Insert(now, text)
	}
	d.all = false
}

func TestAFieldThatIgnoredTheHelpersTextGetsKeysNextTime(t *testing.T) {
	f := &form{fields: 1}
	inVirtualTime(t, android.Options{Display: deafToSetText{f}}, func(t *testing.T, r *rig) {
		model.Install(r.sim.Phone, model.Options{})
		r.options.Helper = "on"
		r.look()
		milk := lowlevel.Action{Verb: lowlevel.Type, Text: "milk"}
		wantFailure(t, r.try(milk), "not typed again")
		if r.do(milk); f.texts[0] != "milk" {
			t.Errorf("the field holds %q", f.texts[0])
		}
	})
}
