package phone

import (
	"cmp"
	"context"
	"crypto/sha256"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/problem"
)

// window is what the window manager says is in front. Reading it costs tens of
// milliseconds, where a tree costs two seconds.
type window struct {
	id            string // differs between a dialog and its activity; empty while nothing has the focus
	title         string
	app, activity string
	size          image.Point // as rotated
	rotation      int
	keyboard      bool
	keyboardArea  image.Rectangle
}

// facts are the parts of a window that a text held.
type facts struct{ focus, size, rotation, keyboard bool }

func grep(command, pattern string) string { return command + " | grep -E " + adb.Quote(pattern) }

const windowLines = `Display: |mCurrentFocus|mFocusedApp| cur=|^ *mRotation=|ype=(ime|ITYPE_IME) `

// probe remembers the further commands that this phone needs: from Android 11
// the first one says everything.
type probe struct{ extra []string }

func (pr *probe) command() string {
	return strings.Join(append([]string{grep("dumpsys window displays", windowLines)}, pr.extra...), "; ")
}

// widen adds the sources of what is missing, and reports whether any is new.
func (pr *probe) widen(known facts) bool {
	before := len(pr.extra)
	add := func(known bool, command string) {
		if !known && !slices.Contains(pr.extra, command) {
			pr.extra = append(pr.extra, command)
		}
	}
	add(known.focus, grep("dumpsys window windows", `mCurrentFocus|mFocusedApp|^ *mRotation=`))
	add(known.size, "wm size")
	add(known.rotation, grep("dumpsys display", "DisplayViewport"))
	add(known.keyboard, grep("dumpsys input_method", "mInputShown|mImeWindowVis"))
	add(known.keyboard, grep("dumpsys window InputMethod", "touchable region"))
	return len(pr.extra) > before
}

func (p *Phone) askWindow(ctx context.Context) (window, error) {
	for {
		out, err := p.query(ctx, p.probe.command())
		if err != nil {
			return window{}, err
		}
		switch known := p.takeReport(out.Stdout); {
		case p.probe.widen(known):
			continue
		case !known.size:
			return window{}, problem.New(problem.Device, "the phone doesn't report a screen: it said %s", gist(out.text())).
				Try("If it is starting up, wait for the home screen, then run this again.")
		}
		return p.reported.window, nil
	}
}

// report is an answer to the probe.
type report struct {
	window   window
	digest   [sha256.Size]byte // of its text, by which the phone can tell that nothing has changed
	withTree bool              // it came whole with the tree that is being read
}

func (p *Phone) takeReport(text []byte) facts {
	w, known := parseWindow(string(text))
	p.reported = report{window: w, digest: sha256.Sum256(text)}
	return known
}

var (
	displayHeader = regexp.MustCompile(`Display: mDisplayId=(\d+)`)
	focusLine     = regexp.MustCompile(`mCurrentFocus=Window\{(\w+) (?:u\d+ )?([^\n]*?)(?: paused=\w+| EXITING)?\}`)
	focusedApp    = regexp.MustCompile(`mFocusedApp=.*Record\{\w+ (?:u\d+ )?([\w.]+/[\w.$]+)`)
	componentName = regexp.MustCompile(`^([A-Za-z][\w.]*)/([\pL\pN_.$]+)`)
	currentSize   = regexp.MustCompile(` cur=(\d+)x(\d+)`)
	naturalSize   = regexp.MustCompile(`(?:Physical|Override) size: (\d+)x(\d+)`)
	rotationLine  = regexp.MustCompile(`(?m)^ *mRotation=(?:ROTATION_)?(\d+)`)
	viewportTurn  = regexp.MustCompile(`DisplayViewport\{[^}]*valid=true[^}]*displayId=0,[^}]*orientation=(\d)`)
	imeInset      = regexp.MustCompile(`ype=(?:ime|ITYPE_IME) m?[fF]rame=\[(-?\d+),(-?\d+)\]\[(\d+),(\d+)\].*? m?[vV]isible=(true|false)`)
	imeShown      = regexp.MustCompile(`mInputShown=(true|false)`)
	imeVisibility = regexp.MustCompile(`mImeWindowVis=(?:0x)?(\d+)`)
	imeRegion     = regexp.MustCompile(`touchable region=SkRegion\(\((\d+),(\d+),(\d+),(\d+)\)`)
)

// parseWindow reads any mix of the probe's sources.
func parseWindow(text string) (w window, known facts) {
	main := mainDisplay(text)
	known.focus = strings.Contains(text, "mCurrentFocus=")
	if m := first(focusLine, main, text); m != nil {
		w.id, w.title = m[1], m[2]
	}
	component := componentName.FindStringSubmatch(w.title)
	if m := first(focusedApp, main, text); component == nil && m != nil {
		component = componentName.FindStringSubmatch(m[1])
	}
	if component != nil {
		w.app, w.activity = component[1], component[2]
		if strings.HasPrefix(w.activity, ".") {
			w.activity = w.app + w.activity
		}
	}

	m := first(rotationLine, main)
	if m == nil {
		m = viewportTurn.FindStringSubmatch(text)
	}
	if known.rotation = m != nil; known.rotation {
		n := number(m[1])
		w.rotation = cmp.Or(n/90, n) % 4 // degrees or quarter turns
	}

	if m := first(currentSize, main); m != nil {
		w.size = image.Pt(number(m[1]), number(m[2]))
	} else if all := naturalSize.FindAllStringSubmatch(text, -1); all != nil {
		m := all[len(all)-1] // an override follows the physical size, and wins
		if w.size = image.Pt(number(m[1]), number(m[2])); w.rotation%2 == 1 {
			w.size.X, w.size.Y = w.size.Y, w.size.X
		}
	}
	known.size = w.size.X > 0 && w.size.Y > 0
	w.keyboard, w.keyboardArea, known.keyboard = parseKeyboard(main, text)
	return w, known
}

func parseKeyboard(main, text string) (showing bool, area image.Rectangle, known bool) {
	if m := imeInset.FindStringSubmatch(main); m != nil {
		if m[5] != "true" {
			return false, area, true
		}
		if area = rectangle(m[1:]); !area.Empty() {
			return true, area, true
		}
		// It takes no room from the app: it floats, or a hardware keyboard stands in for it.
		if m := imeRegion.FindStringSubmatch(text); m != nil {
			return true, rectangle(m[1:]), true
		}
		return false, image.Rectangle{}, false
	}
	if m := imeShown.FindStringSubmatch(text); m != nil {
		showing, known = m[1] == "true", true
	} else if m := imeVisibility.FindStringSubmatch(text); m != nil {
		showing, known = number(m[1])&2 != 0, true // InputMethodService.IME_VISIBLE
	}
	if m := imeRegion.FindStringSubmatch(text); showing && m != nil {
		area = rectangle(m[1:])
	}
	return showing, area, known
}

// mainDisplay returns the part of a dump that is about display 0, where input goes.
func mainDisplay(text string) string {
	headers := displayHeader.FindAllStringSubmatchIndex(text, -1)
	for i, h := range headers {
		if text[h[2]:h[3]] != "0" {
			continue
		}
		if i+1 < len(headers) {
			return text[h[0]:headers[i+1][0]]
		}
		return text[h[0]:]
	}
	return text
}

// first returns the match in the first text that has one.
func first(re *regexp.Regexp, texts ...string) []string {
	for _, text := range texts {
		if m := re.FindStringSubmatch(text); m != nil {
			return m
		}
	}
	return nil
}

// number reads digits that a pattern matched; too many of them read as 0.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

func rectangle(n []string) image.Rectangle {
	return image.Rect(number(n[0]), number(n[1]), number(n[2]), number(n[3]))
}
