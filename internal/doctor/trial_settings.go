package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const (
	handsOff  = "Leave the phone alone, and run this again. If it fails again, please attach the report to a bug report."
	noList    = "the first page of Settings has no list that is safe to scroll"
	stillness = 1500 * time.Millisecond // longer than a list coasts
)

func request(action string) lowlevel.Action {
	return lowlevel.Action{Verb: lowlevel.Open, Intent: &lowlevel.Intent{Action: action}}
}

// openSettings asks for the first page, since the app's icon leads to whichever the user left open.
func (t *trial) openSettings(ctx context.Context) finding {
	err := t.newGate(ctx)
	if err == nil {
		err = t.look(ctx, perception.Want{})
	}
	if err == nil {
		t.opened = true
		err = t.do(ctx, request("android.settings.SETTINGS"))
	}
	switch {
	case err != nil || !platform.IsSettings(t.screen.App):
		return failed("Settings didn't open", handsOff, err)
	case !t.screen.Readable():
		return failed("Settings opened, but has no text that can be read", "Stop other automation tools, and run this again. "+reportIt, nil)
	}
	label := t.labels[t.screen.App]
	if label == "" {
		return passed("Settings opened by a request, with %d elements", len(t.screen.Elements))
	}
	if err := t.do(ctx, lowlevel.Action{Verb: lowlevel.Open, Text: label}); err != nil {
		return failed("Settings opened by a request, but not by its name", handsOff, err)
	}
	return passed("Settings opened by a request and by its name, with %d elements", len(t.screen.Elements))
}

// canScroll is false beside a slider, which a swipe that begins on it could move.
func (t *trial) canScroll() bool {
	has := func(fits func(perception.Element) bool) bool { return slices.ContainsFunc(t.screen.Elements, fits) }
	return has(func(e perception.Element) bool { return e.Role == perception.List && e.Scrollable }) &&
		!has(func(e perception.Element) bool { return e.Role == perception.Slider || e.Role == perception.Picker })
}

// swipe scrolls as a step does, but in a time of its own unless that is 0, and reports whether the page moved.
func (t *trial) swipe(ctx context.Context, direction string, in time.Duration) (moved bool, err error) {
	attempt := lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: "scroll " + direction}, Screen: t.screen}
	move, err := lowlevel.NewActor(lowlevel.ActorOptions{}).Ground(ctx, attempt)
	if err != nil {
		return false, err
	}
	if in != 0 {
		move.Action.Duration = in
	}
	err = t.do(ctx, *move.Action)
	return !slices.Equal(layout(attempt.Screen), layout(t.screen)), err
}

// layout is where the page's rows are. Their summaries change by themselves.
func layout(s perception.Screen) (rows []string) {
	for _, e := range s.Elements {
		if e.Control() {
			rows = append(rows, fmt.Sprint(e.Title(), e.Bounds.Min.Y))
		}
	}
	return rows
}

func (t *trial) scroll(ctx context.Context) finding {
	if !t.canScroll() {
		return skipped(noList)
	}
	started, moves := time.Now(), 0
	directions := []string{"down", "up", "down", "up"} // it may begin at the end, where the first does nothing
	for _, direction := range directions {
		moved, err := t.swipe(ctx, direction, 0)
		if err != nil {
			return failed("a swipe wasn't made", handsOff, err)
		}
		if moved {
			moves++
		}
	}
	if moves < len(directions)-1 {
		return failed(fmt.Sprintf("the list moved for %d of %d swipes", moves, len(directions)), handsOff, nil)
	}
	return passed("a swipe and the screen after it take %d ms", time.Since(started).Milliseconds()/int64(len(directions)))
}

// fling checks that a screen which is said to have settled stays as it is. If it doesn't, a tap can land on another row.
func (t *trial) fling(ctx context.Context) finding {
	if !t.canScroll() {
		return skipped(noList)
	}
	var slowest time.Duration
	directions := []string{"down", "up", "down", "up"}
	for i, direction := range directions {
		started := time.Now()
		if _, err := t.swipe(ctx, direction, 120*time.Millisecond); err != nil {
			return failed("a swipe wasn't made", handsOff, err)
		}
		slowest = max(slowest, time.Since(started))
		settled := layout(t.screen)
		select {
		case <-time.After(stillness):
		case <-ctx.Done():
		}
		if err := t.look(ctx, perception.Want{}); err != nil {
			return failed("the screen couldn't be read again", handsOff, err)
		}
		if !slices.Equal(settled, layout(t.screen)) {
			return failed(fmt.Sprintf("the list moved on after fling %d was taken to be over, so a tap could miss its row", i+1), t.otherWay(), nil)
		}
	}
	return passed("%d flings were each read at rest, within %d ms", len(directions), slowest.Milliseconds())
}

func (t *trial) otherWay() string {
	if t.by == byHelper {
		return "Use --helper off. " + reportIt
	}
	return handsOff
}

// shoot checks that the image is of this screen: it has its shape, and follows a scroll.
func (t *trial) shoot(ctx context.Context) finding {
	const remedy = "Models that see will have no image, or a wrong one. Close whatever mirrors or records the screen. " + reportIt
	started := time.Now()
	err := t.look(ctx, perception.Want{Image: true, Again: true})
	took, first := time.Since(started), t.screen.Image
	if err != nil || first == nil {
		return failed("the phone gave no image, or a black one", remedy, err)
	}
	size := first.Bounds().Size()
	if skew := size.X*t.screen.Height - size.Y*t.screen.Width; max(skew, -skew)*100 > size.X*t.screen.Height {
		return failed(fmt.Sprintf("the image is %dx%d, and the screen %dx%d", size.X, size.Y, t.screen.Width, t.screen.Height), remedy, nil)
	}
	if t.canScroll() {
		moved, err := t.swipe(ctx, "down", 0)
		if err == nil {
			err = t.look(ctx, perception.Want{Image: true, Again: true})
		}
		if err != nil || moved && (t.screen.Image == nil || perception.Compare(pictured(first), pictured(t.screen.Image)).None()) {
			return failed("the image didn't follow the screen", remedy, err)
		}
		if _, err := t.swipe(ctx, "up", 0); err != nil { // some makers hide the search bar of a scrolled page
			return failed("a swipe wasn't made", handsOff, err)
		}
	}
	return passed("%dx%d in %d ms", size.X, size.Y, took.Milliseconds())
}

func pictured(img image.Image) perception.Screen { return perception.Screen{Image: img} }

// typeText types into Settings' search, and never submits it, so that it isn't remembered.
func (t *trial) typeText(ctx context.Context) finding {
	field, err := t.openSearch(ctx)
	if err != nil {
		return failed("Settings' search didn't open", handsOff, err)
	}
	if field == nil {
		return skipped("Settings has no search box that can be found")
	}
	texts := []string{`Tapir's test: 10% of "a" & b?`}
	if t.by == byHelper { // otherwise it takes ADBKeyboard, and so a change of keyboard
		texts = append(texts, "Größe 你好 👍")
	}
	started := time.Now()
	for _, text := range texts {
		err := t.do(ctx, lowlevel.Action{Verb: lowlevel.Type, At: field.Point, Text: text})
		if field = onlyField(t.screen); err != nil || field == nil || !strings.EqualFold(field.Value, text) {
			return failed("the search box didn't end up with the text that was typed", t.otherWay(), err)
		}
	}
	took := time.Since(started) / time.Duration(len(texts))
	if err := t.do(ctx, lowlevel.Action{Verb: lowlevel.Type, At: field.Point}); err != nil {
		return failed("the search box couldn't be emptied", t.otherWay(), err)
	}
	return passed("a text is typed and read back in %d ms", took.Milliseconds())
}

// openSearch returns nil if Settings has no search that can be found.
func (t *trial) openSearch(ctx context.Context) (*perception.Element, error) {
	if bar := searchBar(t.screen); bar != nil {
		if err := t.do(ctx, lowlevel.Action{Verb: lowlevel.Tap, At: bar.Point}); err != nil {
			return nil, err
		}
		if field := onlyField(t.screen); field != nil {
			return field, nil
		}
		return nil, errors.New("a tap on its bar brought up no field")
	}
	err := t.do(ctx, request("android.settings.APP_SEARCH_SETTINGS"))
	if _, unknown := errors.AsType[lowlevel.Failure](err); unknown {
		return nil, nil // as before Android 10
	}
	return onlyField(t.screen), err
}

// searchBar is the widest control whose id says search. A microphone or an avatar in it is narrower.
func searchBar(s perception.Screen) (bar *perception.Element) {
	for i, e := range s.Elements {
		id := strings.ToLower(e.ID)
		leads := (e.Role == perception.Button || e.Role == perception.Field) && strings.Contains(id, "search") && !strings.Contains(id, "voice")
		if leads && (bar == nil || e.Bounds.Dx() > bar.Bounds.Dx()) {
			bar = &s.Elements[i]
		}
	}
	return cmp.Or(bar, onlyToolbarButton(s))
}

// onlyToolbarButton is One UI's search, which has no id.
func onlyToolbarButton(s perception.Screen) *perception.Element {
	buttons := slices.DeleteFunc(s.Find(perception.Selector{Role: perception.Button}), func(e perception.Element) bool {
		toolbar := e.Node
		for toolbar != nil && toolbar.ID != "action_bar" {
			toolbar = toolbar.Parent
		}
		return toolbar == nil || strings.Contains(e.Node.Class, "Image") // Navigate up, More options, or an avatar
	})
	if len(buttons) != 1 {
		return nil
	}
	return &buttons[0]
}

func onlyField(s perception.Screen) *perception.Element {
	fields := s.Find(perception.Selector{Role: perception.Field})
	if len(fields) != 1 || fields[0].Password || !platform.IsSettings(s.App) {
		return nil
	}
	return &fields[0]
}
