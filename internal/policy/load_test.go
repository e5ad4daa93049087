package policy

import (
	"strings"
	"testing"

	"github.com/tapir/tapir/lowlevel"
)

func FuzzNothingButAnAllowRuleAllows(f *testing.F) {
	for _, seed := range []string{"", "rules:\n- deny: pay\n  over: $5", "rules: [{ask: all, label: '['}]", "off_limits: a", "rules:\n- app:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p Policy
		if p.add(File, text) != nil || strings.Contains(text, "allow") || strings.Contains(text, `\`) {
			return
		}
		if r := p.Decide(lowlevel.Pay, Case{Label: "Buy"}, nil); r.Verdict == Allow {
			t.Errorf("%q allows: %s", text, r.Why)
		}
	})
}
