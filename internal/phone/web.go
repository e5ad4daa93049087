package phone

import (
	"context"
	"strings"
	"time"

	"github.com/tapir/tapir/perception"
)

// webLag outlasts the 500 ms for which Chromium holds back the new places of a
// page's elements. It sends no events unless an accessibility service is on.
const webLag = 550 * time.Millisecond

func isWebView(n *perception.Node) bool { return strings.HasSuffix(n.Class, "WebView") }

// lookPastWebLag is a settled look. A web page that may have changed is read until it has
// stayed the same for webLag: two readings that are closer may agree on a page that is gone.
func (p *Phone) lookPastWebLag(ctx context.Context) (reading, error) {
	const mostWaits = 4 // a carousel never stays
	s := &p.helper.sight
	acted, shown := s.unused || s.sent, s.shown.version
	seen, err := p.lookByHelper(ctx, p.settled(s.sent))
	changed := acted || seen.version != shown

	patient := p.settled(false)
	patient.Change = webLag
	for waits := 0; err == nil && changed && waits < mostWaits && findNode(seen.screen.Tree, isWebView) != nil; waits++ {
		before := seen.screen.Rewrite(withoutDigits) // or a countdown would take every wait
		seen, err = p.lookByHelper(ctx, patient)
		changed = !perception.Compare(before, seen.screen.Rewrite(withoutDigits)).None()
	}
	return seen, err
}
