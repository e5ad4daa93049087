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
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseClock(text)
		parsePower(text)
		if id := parseLitDisplay(text); strings.Trim(id, "0123456789") != "" {
			t.Errorf("the display %q would go into a command", id)
		}
		if _, err := parseDump(output{Stdout: []byte(text)}); err == nil && !strings.Contains(text, "</hierarchy>") {
			t.Error("a dump with no end was taken")
		}
	})
}
