package apps

import (
	"time"

	"github.com/tapir/tapir/internal/sim/view"
)

// Chromium's delays, from ax_object_cache_impl.cc.
const (
	webWakes = 350 * time.Millisecond // from the first request for a page's tree
	webLags  = 500 * time.Millisecond // from a change until the tree has it
)

// webTree is what accessibility has been told of the app in Options.Web.
type webTree struct {
	askedAt time.Time // zero until the first reading
	told    *scene
	dueAt   time.Time // when the changes since told are sent; zero if there are none
}

func webView(page *view.Node) *view.Node { return view.Layers(page).As("android.webkit.WebView") }

// told returns the scene that a reader of the tree gets, which in a web page is not the one that shows.
func (p *Phone) told(showing *scene) *scene {
	w := &p.web
	switch {
	case p.front().pkg != p.options.Web:
		*w = webTree{}
		return showing
	case w.askedAt.IsZero() || p.now.Before(w.askedAt.Add(webWakes)):
		blank := p.compose()
		blank.active.Root.Walk(func(n *view.Node) {
			if n.Class == "android.webkit.WebView" {
				n.Kids = nil
			}
		})
		return blank
	case w.told == nil || !w.dueAt.IsZero() && !p.now.Before(w.dueAt):
		w.told, w.dueAt = showing, time.Time{}
	}
	return w.told
}

func (w *webTree) asked(now time.Time) {
	if w.askedAt.IsZero() {
		w.askedAt = now
	}
}

func (w *webTree) touched(now time.Time) {
	if w.dueAt.IsZero() {
		w.dueAt = now.Add(webLags)
	}
}
