package apps

import (
	"encoding/xml"
	"fmt"
	"image"
	"slices"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
)

var today = time.Date(2026, time.March, 10, 9, 41, 0, 0, time.UTC)

// user works a phone as a person would: by what its dump shows, and with a finger.
type user struct {
	testing.TB
	*Phone
	now time.Time
}

func newUser(t testing.TB, options Options) *user { return &user{t, New(Seed(today), options), today} }

type dumped struct {
	Text      string   `xml:"text,attr"`
	Desc      string   `xml:"content-desc,attr"`
	ID        string   `xml:"resource-id,attr"`
	Class     string   `xml:"class,attr"`
	Clickable bool     `xml:"clickable,attr"`
	Corners   string   `xml:"bounds,attr"`
	Kids      []dumped `xml:"node"`
}

func (d dumped) bounds() (r image.Rectangle) {
	_, _ = fmt.Sscanf(d.Corners, "[%d,%d][%d,%d]", &r.Min.X, &r.Min.Y, &r.Max.X, &r.Max.Y)
	return r
}

func (d dumped) centre() image.Point { return d.bounds().Min.Add(d.bounds().Max).Div(2) }

func (d dumped) descendants() (all []dumped) {
	for _, kid := range d.Kids {
		all = append(append(all, kid), kid.descendants()...)
	}
	return all
}

func (u *user) frame() display.Frame { return u.Frame(u.now) }

func (u *user) nodes() []dumped {
	u.Helper()
	var root dumped
	if err := xml.Unmarshal(u.frame().XML(false), &root); err != nil {
		u.Fatal(err)
	}
	return root.descendants()
}

func named(label string) func(dumped) bool {
	return func(d dumped) bool { return d.Text == label || d.Desc == label || d.ID == label }
}

func (u *user) sees(label string) bool { return slices.ContainsFunc(u.nodes(), named(label)) }

// find gives the last node with a text, description or id.
func (u *user) find(label string) dumped {
	u.Helper()
	var labels []string
	for _, d := range slices.Backward(u.nodes()) {
		if named(label)(d) {
			return d
		}
		labels = append(labels, d.Text+d.Desc)
	}
	u.Fatalf("no %q among %q", label, slices.Compact(labels))
	return dumped{}
}

func (u *user) touch(at image.Point) { u.Gesture(u.now, at, at, 50*time.Millisecond, false) }

func (u *user) tap(labels ...string) {
	u.Helper()
	for _, label := range labels {
		u.touch(u.find(label).centre())
	}
}

func (u *user) fill(label, text string) {
	u.Helper()
	u.tap(label)
	u.Insert(u.now, text)
}

func (u *user) swipe(from, to image.Point) { u.Gesture(u.now, from, to, 300*time.Millisecond, false) }

func (u *user) open(pkg string, labels ...string) {
	u.Helper()
	if _, ok := u.Start(u.now, display.Intent{Package: pkg}); !ok {
		u.Fatalf("%s did not start", pkg)
	}
	u.tap(labels...)
}

func (u *user) signIn() {
	u.open(BankApp)
	u.fill("Username", "sam")
	u.fill("Password", u.State().Bank.Password+"\n")
}
