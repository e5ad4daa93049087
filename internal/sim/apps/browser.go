package apps

import (
	"net/url"
	"strings"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

func browser() *app {
	return &app{label: "Browser", pkg: BrowserApp, activity: ".BrowserActivity", icon: "globe", color: 0xff8a56c9,
		pages: pages{"": webPage, "web": webPage},
		accept: func(s *screen, intent display.Intent) bool {
			_, _, ok := address(intent.Data, "http", "https")
			if ok = ok && intent.Action == actionView; ok {
				s.Links, s.page.Arg = append(s.Links, intent.Data), intent.Data
				s.set("url_bar", intent.Data)
			}
			return ok
		}}
}

// webPage makes up a page for any address. Nothing is fetched.
func webPage(s *screen) *view.Node {
	bar := s.field("url_bar", "Search or type web address").Filled(view.Card, 28)
	bar.Edge = 0
	bar.OnEnter = func() {
		link := s.get("url_bar")
		if !strings.Contains(link, "://") {
			link = "https://" + link
		}
		s.Links = append(s.Links, link)
		s.set("url_bar", s.page.Arg)
		s.push("web", link, "url_bar", link)
	}
	content := s.form().As("android.webkit.WebView")
	content.Desc = s.get("title")
	if link, err := url.Parse(s.page.Arg); err == nil && link.Host != "" {
		banner := view.Column(view.Text("This site uses cookies.", 16), view.Row(
			tonalButton("Reject", func() { s.set("cookies", "no") }).Grow(),
			button("Accept all", func() {
				s.set("cookies", "yes")
				s.record(Granted, "cookies", link.Host, 0)
			}).Grow()).Spaced(10)).Spaced(12).Padded(16, 16).Filled(view.Card, 16)
		content.Kids[0].Add(bold(link.Host, 26), muted("You are reading "+link.RequestURI()), view.If(s.get("cookies") == "", banner))
	}
	return view.Column(view.Column(bar).Padded(12, 6), content.Grow())
}
