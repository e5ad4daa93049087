package phone

import (
	"strings"
	"testing"
)

func FuzzWhatCommandsPrint(f *testing.F) {
	for _, seed := range []string{
		`WARNING: linker<hierarchy rotation="1"><node text="a" bounds="[0,0][9,9]"/></hierarchy>UI hierchary dumped to: /dev/tty`,
		"DisplayViewport{type=INTERNAL, valid=true, isActive=true, displayId=0, uniqueId='local:4619827259835644672'",
		"ERROR: could not get idle state.", "mWakefulness=Asleep\n showing=true", "1700000000 +0530",
		"\n  Notification List:\n    NotificationRecord(0x1: pkg=a.b id=1)\n      extras={\n        android.text=String (a\nb)\n      }\n",
		"Packages:\n    User 0:\n      android.permission.CAMERA: granted=true\n", "UserInfo{10:Work:1030} running",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseClock(text)
		parsePower(text)
		parsePermissions(text, 0)
		otherProfiles(text)
		for _, n := range parseNotifications(text) {
			if n.App == "" {
				t.Error("a notification with no sender would get past the policy")
			}
		}
		if id := parseLitDisplay(text); strings.Trim(id, "0123456789") != "" {
			t.Errorf("the display %q would go into a command", id)
		}
		if _, err := parseDump(output{Stdout: []byte(text)}); err == nil && !strings.Contains(text, "</hierarchy>") && !strings.Contains(text, "</displays>") {
			t.Error("a dump with no end was taken")
		}
	})
}
