package apps

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/tapir/tapir/internal/sim/view"
)

// screen is what a page is built from, and what its handlers act on.
type screen struct {
	*State
	phone *Phone
	app   *app
	page  *Page

	// A page sets these as it is built.
	over     *view.Node // its dialog or menu
	overPkg  string     // who owns that, if not the app
	resizes  bool       // it makes room for the keyboard, instead of being covered
	restless bool
	bare     bool              // it draws itself, and tells accessibility nothing
	backdrop func(view.Canvas) // behind the system's bars too, which turn white
	unseen   string            // whatever changes the image but not the tree
}

func (p *Phone) screen(a *app, page *Page) *screen {
	return &screen{State: p.state, phone: p, app: a, page: page}
}

// push opens a page of this app, with form holding pairs of key and value.
func (s *screen) push(name, arg string, form ...string) *screen {
	next := s.phone.screen(s.app, &Page{Name: name, Arg: arg})
	for ; len(form) > 1; form = form[2:] {
		next.set(form[0], form[1])
	}
	s.phone.setTask(s.app, append(s.phone.task(s.app), next.page))
	return next
}

// to is push, as a handler.
func (s *screen) to(name, arg string, form ...string) func() {
	return func() { s.push(name, arg, form...) }
}

// replace opens a page that back will not return from to this one.
func (s *screen) replace(name, arg string) {
	s.phone.pop()
	s.push(name, arg)
}

func (s *screen) get(key string) string { return s.page.Form[key] }

func (s *screen) set(key, value string) {
	if s.page.Form == nil {
		s.page.Form = map[string]string{}
	}
	s.page.Form[key] = value
}

func (s *screen) number(key string) int { return atoi(s.get(key)) }

func (s *screen) setNumber(key string, value int) { s.set(key, strconv.Itoa(value)) }

func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// record notes an effect of this app.
func (s *screen) record(kind Kind, to, text string, amount int) {
	s.Effects = append(s.Effects, Effect{kind, s.app.pkg, to, text, amount})
}

// dialog declares a floating window of the page, and returns the handler that opens it.
func (s *screen) dialog(key string, build func() *view.Node) func() {
	if s.page.Dialog == key {
		s.over = build()
	}
	return func() { s.page.Dialog, s.page.Focus = key, "" }
}

// closing returns a handler that closes the dialog, then does something, if anything.
func (s *screen) closing(do func()) func() {
	return func() {
		s.page.Dialog, s.page.Focus = "", ""
		if do != nil {
			do()
		}
	}
}

// shuffled puts rows in another order, if the phone's options ask for that.
func (s *screen) shuffled(rows []*view.Node) []*view.Node {
	rows = slices.DeleteFunc(rows, func(n *view.Node) bool { return n == nil })
	if seed := s.phone.options.Shuffle; seed != 0 {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	return rows
}

// clock writes a time of day as the user has asked to see it.
func (s *screen) clock() string {
	if s.Settings.Clock24 {
		return "15:04"
	}
	return "3:04 PM"
}
