package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/lowlevel"
)

func TestAMistakeThatWouldWidenThePolicyIsRefused(t *testing.T) {
	for text, saying := range map[string]string{
		"rules:\n- allow: pay\n  \"up_to\":":     "up_to has no value",
		"rules:\n- allow: pay\n  up_to: $19.999": "thousands",
		"off_limits:\n- \n":                      "empty entry",
	} {
		if err := new(Policy).add(File, text); err == nil || !strings.Contains(err.Error(), saying) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestListedWordsAreKeptAsWritten(t *testing.T) {
	var p Policy
	if err := p.add(File, "hide: [007123, 1e3, no]"); err != nil || strings.Join(p.Hide, " ") != "007123 1e3 no" {
		t.Errorf("got %q, %v", p.Hide, err)
	}
}

func TestAnAnswerIsAddedOnlyWhereItCanBeReadBack(t *testing.T) {
	const plain = "Rules:\r\n  - allow: send\r\n    app: a\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for old, added := range map[string]bool{plain: true, "\ufeff" + plain: true, wide: false, "rules:\n- allow: send\n  app: a\n": false} {
		home := t.TempDir()
		path := filepath.Join(home, AlwaysFile)
		if err := os.WriteFile(path, []byte(old), 0o600); err != nil {
			t.Fatal(err)
		}
		refusal := new(Policy).Remember(home, "b", []lowlevel.Kind{lowlevel.Send})
		p, err := Load(home)
		now, _ := os.ReadFile(path)
		switch {
		case err != nil || (refusal == nil) != added:
			t.Errorf("%q: adding gave %v, and loading %v", old, refusal, err)
		case added && (len(p.Rules) != 2 || p.Rules[1].App != "b"), !added && string(now) != old:
			t.Errorf("%q became %q", old, now)
		}
	}
}

func FuzzNothingButAnAllowRuleAllows(f *testing.F) {
	for _, seed := range []string{"", "rules:\n- deny: pay\n  over: $5", "rules: [{ask: all, label: '['}]", "off_limits: a", "rules:\n- app:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p Policy
		if p.add(File, text) != nil || strings.Contains(spelling.Key(text), "allow") || strings.Contains(text, `\`) {
			return
		}
		if r := p.Decide(lowlevel.Pay, Case{Label: "Buy"}, nil); r.Verdict == Allow {
			t.Errorf("%q allows: %s", text, r.Why)
		}
	})
}

func TestAllowTakesKindsInAnyCaseAndOrder(t *testing.T) {
	if got, err := ParseAllow("Send, pay", "send"); err != nil || !slices.Equal(got, []lowlevel.Kind{lowlevel.Pay, lowlevel.Send}) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, _ := ParseAllow("all"); len(got) != 8 {
		t.Errorf("all is %v", got)
	}
	if _, err := ParseAllow("payy"); err == nil || !strings.Contains(err.Error(), "pay, send") {
		t.Errorf("got %v", err)
	}
}
