package privacy

import (
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

var threeApps = map[string]string{"com.bank": "My Bank", "com.notes": "Notes", "com.sms": "Messages"}

func (b *bench) fails(a lowlevel.Action) {
	b.t.Helper()
	before := len(b.made)
	if _, err := b.do(a); !errors.As(err, new(lowlevel.Failure)) || len(b.made) != before {
		b.t.Errorf("%s: got %v, and the phone got %v", a.Verb, err, b.made[before:])
	}
}

func TestAChangeToAnAppIsJudgedForThatAppAndNotTheOneInFront(t *testing.T) {
	o := Options{Apps: threeApps, Home: policyHome(t, "rules:\n  - {allow: [delete], app: com.notes}\n")}
	b := newBench(t, page("com.notes", "Groceries"), o)
	b.passes(lowlevel.Action{Verb: lowlevel.StopApp, Text: "messages"})
	if b.made[0].Text != "com.sms" {
		t.Errorf("the phone was left to find %q", b.made[0].Text)
	}
	b.fails(lowlevel.Action{Verb: lowlevel.ClearApp, Text: "Bank"})
	b.refuses(lowlevel.Action{Verb: lowlevel.ClearApp, Text: "My Bank"}, "erase all the app's data in My Bank (delete)")
	newBench(t, b.screen, o).refuses(lowlevel.Action{Verb: lowlevel.GrantPermission, Text: "Notes", Permission: "camera"}, `"camera" in Notes (grant)`)
	newBench(t, b.screen, o).refuses(lowlevel.Action{Verb: lowlevel.InstallApp, File: "a.apk"}, `install "a.apk" (grant)`)
}

func TestAnAppThatIsOffLimitsIsOutOfReachOfAndroidsOwnVerbs(t *testing.T) {
	o := Options{Apps: threeApps, Unguarded: true, Home: policyHome(t, "off_limits: [My Bank]\n")}
	for _, a := range []lowlevel.Action{
		{Verb: lowlevel.ClearApp, Text: "com.bank"}, {Verb: lowlevel.StopApp, Text: "my-bank"},
		{Verb: lowlevel.GrantPermission, Text: "My Bank", Permission: "sms"}, {Verb: lowlevel.Pull, Text: "Android/data/com.bank/a.pdf", File: "a.pdf"},
	} {
		newBench(t, page("com.notes", "Groceries"), o).refuses(a, "off limits")
	}

	b := newBench(t, page("com.bank", "Balance"), o)
	b.screen.Image = image.NewGray(image.Rect(0, 0, 10, 24))
	b.screen.Notifications = []perception.Notification{{App: "com.bank", Text: "You paid $5"}, {App: "com.sms", Text: "Lunch?"}}
	if got := b.look().Notifications; !slices.Equal(got, b.screen.Notifications[1:]) {
		t.Errorf("the notifications are %v", got)
	}
	shot := lowlevel.Action{Verb: lowlevel.Screenshot, File: filepath.Join(t.TempDir(), "shots", "a.png")}
	if b.fails(shot); fileExists(shot.File) {
		t.Error("the bank's screen was saved")
	}
	picture := b.screen.Image
	b.screen = page("com.notes", "Groceries")
	b.screen.Image = picture
	if _, err := b.do(shot); err != nil || !fileExists(shot.File) {
		t.Errorf("another app's screen was not saved: %v", err)
	}
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestAModelNamesNoFileOnTheComputer(t *testing.T) {
	b := newBench(t, page("com.notes", "Groceries"), Options{Unguarded: true})
	for _, verb := range []lowlevel.Verb{lowlevel.Push, lowlevel.Pull, lowlevel.InstallApp, lowlevel.Screenshot} {
		b.fails(lowlevel.Action{Verb: verb, Text: "Download", File: filepath.Join(t.TempDir(), "a"), Origin: lowlevel.Origin{Model: true}})
	}
}

func TestACodeFromANotificationLeaksByTypingCopyingAndPasting(t *testing.T) {
	notes := page("com.notes", "<Body>")
	notes.Notifications = []perception.Notification{{App: "com.sms", Title: "Parcels", Text: "Your verification code is 482913"}}
	copyCode, paste := lowlevel.Action{Verb: lowlevel.Copy, Text: "482913"}, lowlevel.Action{Verb: lowlevel.Paste, At: rowAt(0)}
	newBench(t, notes, Options{Apps: threeApps}).refuses(typeRow(0, "482913"), "(leak)")
	newBench(t, notes, Options{Apps: threeApps}).refuses(copyCode, "(leak)")

	b := newBench(t, notes, Options{Apps: threeApps}, Answer{Choice: Yes}, Answer{Choice: No})
	b.passes(copyCode)
	b.refuses(paste, `paste into "Body"`)
	if q := b.asked[1]; q.Text != "482913" || !slices.Equal(q.Kinds, []lowlevel.Kind{lowlevel.Leak}) {
		t.Errorf("the question is %+v", q)
	}
}

func TestAModelPastesUnaskedOnlyWhatTheRunHasCopied(t *testing.T) {
	o := Options{Virtual: true, Allow: []lowlevel.Kind{lowlevel.Unreviewed}}
	paste := lowlevel.Action{Verb: lowlevel.Paste, At: rowAt(0), Origin: lowlevel.Origin{Model: true}}
	newBench(t, page("com.notes", "<Body>"), o).refuses(paste, "(leak)")
	b := newBench(t, page("com.notes", "<Body>"), o)
	b.passes(lowlevel.Action{Verb: lowlevel.Copy, Text: "Milk"})
	if b.passes(paste); b.made[1].Text != "Milk" {
		t.Errorf("the phone was given %q", b.made[1].Text)
	}
}

func TestTapirsOwnTerminalAndNotificationAreOutOfReach(t *testing.T) {
	own := page("com.notes", "Groceries")
	own.Host = &perception.Host{Terminals: []string{"com.termux"}}
	own.Notifications = []perception.Notification{{App: "com.android.shell", Title: handset.NoticeTitle}, {App: "com.termux", Text: "1 session"}}
	o := Options{Apps: map[string]string{"com.termux": "Termux"}, Unguarded: true}
	newBench(t, own, o).refuses(lowlevel.Action{Verb: lowlevel.StopApp, Text: "Termux"}, ownTerminal)
	newBench(t, own, o).refuses(lowlevel.Action{Verb: lowlevel.OpenNotifications}, ownNotice)
	if got := newBench(t, own, o).look().Notifications; len(got) > 0 {
		t.Errorf("the notifications are %v", got)
	}
}
