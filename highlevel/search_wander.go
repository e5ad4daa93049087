package highlevel

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const (
	maxTrail   = 6
	maxScrolls = 8
)

// A page is a screen on the search's trail, however it is scrolled.
type page struct {
	door    string // what was tapped to reach it
	heading string
	titles  map[string]bool
	tried   map[string]bool
	passed  map[string]int // the promise of each row that was scrolled past untried
	scrolls int
	ended   bool // its list has been seen to the end
}

func (p *page) note(s perception.Screen) {
	if p.titles == nil {
		p.titles, p.tried, p.passed = map[string]bool{}, map[string]bool{}, map[string]int{}
	}
	for _, e := range s.Elements {
		delete(p.passed, e.Title())
		if p.titles[e.Title()] = true; p.heading == "" && e.Role == perception.Text {
			p.heading = e.Title()
		}
	}
}

// shows reports whether a screen is mostly this page.
func (p *page) shows(s perception.Screen) bool {
	known, all := 0, 0
	for _, e := range s.Elements {
		if e.Label == "" {
			continue
		}
		if all++; p.titles[e.Title()] {
			known++
		}
	}
	return known*4 > all*3
}

func (b *search) here() *page { return b.trail[len(b.trail)-1] }

// amongSettings reports whether rows here lead to pages, as they don't in an app's own content.
func (b *search) amongSettings() bool {
	return b.inSettings || slices.ContainsFunc(b.trail, func(p *page) bool { return goal.Is("settings", p.door) || goal.Is("settings", p.heading) })
}

// harmless reports whether a tap on e can only lead somewhere.
func (b *search) harmless(e perception.Element) bool {
	return !e.Checkable && !goal.Deed(e.Title()) && !b.sensitive(e)
}

func (b *search) sensitive(e perception.Element) bool {
	return len(b.judge.Kinds(lowlevel.Action{Verb: lowlevel.Tap, At: e.Point}, b.Screen)) > 0
}

// The promise of a door, beyond what its words say.
const (
	bySearch   = 1
	byOverflow = 2
	bySettings = 3
	byWords    = 10
	byName     = 100 // it may be the goal itself
)

// door returns the most promising way on that hasn't been tried.
func (b *search) door() (best perception.Element, promise int) {
	for _, e := range b.Screen.Elements {
		leadsOn := e.Role == perception.Button || e.Role == perception.Tab
		if !leadsOn || e.Disabled || e.Selected || b.here().tried[e.Title()] {
			continue
		}
		if p := b.promise(e); p > promise && b.harmless(e) {
			best, promise = e, p
		}
	}
	return best, promise
}

func (b *search) promise(e perception.Element) int {
	title := e.Title()
	if title == "" || len(b.trail) >= maxTrail {
		return 0
	}
	leads := b.goal.Leads(title, strings.Join(e.Parts[min(1, len(e.Parts)):], ","))
	mayBePage := b.goal.Page && !b.goal.Part(title)
	mayBeTab := b.isTab(e) && (b.goal.Page || b.goal.Sorted != nil)
	switch {
	case goal.Is("search", title):
		return bySearch
	case leads > 0 && b.amongSettings(), leads > 1 && (mayBePage || mayBeTab):
		return byWords + leads
	case b.amongSettings():
		return 0
	case goal.Is("settings", title):
		return bySettings
	case leads > 1 && goal.Is("overflow", b.here().door):
		return byOverflow
	case goal.Is("overflow", title):
		return byOverflow
	}
	return 0
}

// isTab also takes a bare word on a page that the search hasn't left, since many tab bars are plain buttons.
func (b *search) isTab(e perception.Element) bool {
	bareWord := len(e.Parts) == 1 && len(fold.Words(e.Label)) == 1
	return b.goal.Part(e.Title()) && (e.Role == perception.Tab || bareWord && len(b.trail) == 1)
}

// tabFirst reports whether what is to be sorted is on another tab, which has its own Sort button.
func (b *search) tabFirst() bool {
	e, promise := b.door()
	return len(b.goal.Sorted) > 0 && promise > byWords && b.isTab(e)
}

// wander takes the next step of a depth-first search.
func (b *search) wander() Plan {
	if len(b.Steps) >= maxSearchSteps {
		return b.notFound()
	}
	if p := b.here(); b.goal.Page && b.goal.Names(p.heading, b.context("")) >= goal.Sure && !goal.Is("overflow", p.door) && b.headed() {
		return b.done("%s is open", p.heading)
	}
	door, promise := b.door()
	canScroll := (b.amongSettings() || len(b.trail) > 1) && b.scrolls()
	// On a list of settings the goal itself may be further down, which beats a vague lead.
	if canScroll && promise < byWords+2 && promise != bySettings {
		b.passBy(door, promise)
		return b.scroll(b.look)
	}
	switch passed, better := b.here().bestPassed(); {
	case better > promise:
		delete(b.here().passed, passed)
		return b.try(lowlevel.Subgoal{Text: step.Step{Verb: step.ScrollTo, Target: passed}.String()}, func(Step) Plan { return b.look() })
	case promise == bySearch:
		return b.askSearchBar(door)
	case promise > 0:
		return b.enter(door, b.look)
	}
	return b.retreat()
}

// passBy remembers the best of this screen, to come back for if the rest of the list has nothing better.
func (b *search) passBy(door perception.Element, promise int) {
	if promise > 0 {
		b.here().passed[door.Title()] = promise
	}
	if found, _, score := b.bestNamed(); len(found) == 1 {
		b.here().passed[found[0].Title()] = byName + score
	}
}

func (p *page) bestPassed() (title string, promise int) {
	for _, passed := range slices.Sorted(maps.Keys(p.passed)) {
		if p.passed[passed] > promise {
			title, promise = passed, p.passed[passed]
		}
	}
	return title, promise
}

// headed reports whether the page's first text stands where a title does.
func (b *search) headed() bool {
	found := b.Screen.Find(perception.Selector{Label: b.here().heading, Role: perception.Text, Exact: true})
	return len(found) > 0 && found[0].N <= 3 && found[0].Bounds.Min.Y < b.Screen.Height/4
}

func (b *search) scrolls() bool {
	p := b.here()
	return !p.ended && p.scrolls < maxScrolls && len(b.Screen.Find(perception.Selector{Role: perception.List})) > 0
}

func (b *search) scroll(then func() Plan) Plan {
	p := b.here()
	p.scrolls++
	return b.try(lowlevel.Subgoal{Text: "scroll down"}, func(s Step) Plan {
		p.ended = s.Failure != "" || len(s.Change.Added) == 0
		return then()
	})
}

// enter taps a door and adds the page behind it to the trail.
func (b *search) enter(door perception.Element, then func() Plan) Plan {
	from := b.here()
	from.tried[door.Title()] = true
	return b.try(b.aimed(step.Step{Verb: step.Tap}, door), func(s Step) Plan {
		if s.Failure != "" || s.Change.None() {
			return b.look()
		}
		// A tab stays where it was, and Back from it may leave the app.
		stayed := slices.ContainsFunc(b.Screen.Elements, func(e perception.Element) bool {
			belowTitle := e.Role == perception.Text && e.N > 3
			return e.Title() == door.Title() && (e.Selected || belowTitle && b.isTab(door))
		})
		if stayed {
			from.door, from.scrolls, from.ended = door.Title(), 0, false
			clear(from.passed)
		} else {
			b.trail = append(b.trail, &page{door: door.Title()})
		}
		b.here().note(b.Screen)
		return then()
	})
}

// askSearchBar asks the Settings app's own search, whose results are then doors like any other.
func (b *search) askSearchBar(bar perception.Element) Plan {
	return b.enter(bar, func() Plan {
		query := strings.TrimPrefix(strings.Trim(b.goal.Name, `"'`), "the ")
		return b.try(lowlevel.Subgoal{Text: step.Step{Verb: step.Type, Text: query}.String()}, func(Step) Plan { return b.look() })
	})
}

// retreat backs out of a dead end.
func (b *search) retreat() Plan {
	if len(b.trail) == 1 && (!leadsUp(b.Screen) || !b.opened && !b.inSettings) {
		return b.elsewhere()
	}
	return b.try(lowlevel.Subgoal{Text: "press back"}, func(s Step) Plan {
		if s.Before.Keyboard && !b.Screen.Keyboard && b.here().shows(b.Screen) {
			return b.retreat()
		}
		// A menu closes when its item is chosen, so Back may skip a page.
		for b.trail = b.trail[:len(b.trail)-1]; len(b.trail) > 0 && !b.here().shows(b.Screen); {
			b.trail = b.trail[:len(b.trail)-1]
		}
		if s.Failure != "" || s.Change.None() || len(b.trail) == 0 && s.Change.App != "" {
			return b.elsewhere()
		}
		return b.look()
	})
}

// elsewhere turns from the app in front to the phone's settings.
func (b *search) elsewhere() Plan {
	if b.opened || b.inSettings && !b.atHome() || !b.hasSettings() {
		return b.notFound()
	}
	return b.openApp(settingsApp)
}

func (b *search) notFound() Plan {
	return giveUp("found no setting or page called %s, and changed nothing", fold.Excerpt(b.goal.Name, 80))
}

// leadsUp reports whether a page has the arrow that marks an inner one.
func leadsUp(screen perception.Screen) bool {
	return slices.ContainsFunc(screen.Elements, func(e perception.Element) bool { return goal.Is("up", e.Label) })
}
