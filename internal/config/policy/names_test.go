package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
)

func TestARestrictionThatWouldProtectNothingIsRefusedWithItsCause(t *testing.T) {
	apps := map[string]string{"com.example.bank": "Bank", "com.example.shop": "Shop", "de.wetter": "wetter.com: Regen", "com.android.mms": "Messages"}
	for name, saying := range map[string]string{
		"a.b c.d": "several apps", "Shop，Bank": "several apps", "Shop、Bank": "several apps",
		"package:com.example.bank": "write only com.example.bank", "com.example.bank/.Main": "such as com.example.bank",
		"Bank (com.example.bank)": "such as com.example.bank", "com.example.bank.MainActivity": "no app on this phone",
		"Bank app": "no app on this phone", "Shop Bank": "no app on this phone", "Shop/Bank": "no app on this phone", "Chase": "no app on this phone",
		"com.example": "no app on this phone", "example.bank": "no app on this phone", "com.example.bnak": "no app on this phone",

		"bank": "", "Ban*": "", "com.example.*": "", "wetter.com: Regen": "", "android": "",
		"com.example.wallet": "", "org.thoughtcrime.*": "", "com.example.bank.business": "",
	} {
		for _, text := range []string{"off_limits: ['NAME']", "rules: [{deny: pay, app: 'NAME'}]", "rules: [{ask: all, app: 'NAME'}]"} {
			text = strings.Replace(text, "NAME", name, 1)
			var p Policy
			err := p.add(File, text)
			if err == nil {
				err = p.Fits(apps, false)
			}
			if (err == nil) != (saying == "") || err != nil && (problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), saying)) {
				t.Errorf("%s: got %v, want %q", text, err, saying)
			}
		}
	}
}

func TestADemoPhoneNeedNotHaveTheAppsThatThePolicyNames(t *testing.T) {
	for name, refused := range map[string]bool{"Chase": false, "Bank app": true, "Shop/Bank": true} {
		if err := (Policy{OffLimits: []string{name}}).Fits(map[string]string{"com.example.bank": "Bank"}, true); (err != nil) != refused {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWordsToHideArePartedAtAnyScriptsComma(t *testing.T) {
	var p Policy
	if err := p.add(File, "hide: [李娜，王伟、 Ada]"); err != nil || !slices.Equal(p.Hide, []string{"李娜", "王伟", "Ada"}) {
		t.Errorf("got %q, %v", p.Hide, err)
	}
}

func TestLimitsThatNoSumMeetsAreRefused(t *testing.T) {
	if err := new(Policy).add(File, "rules: [{deny: pay, over: $100, up_to: $20}]"); err == nil {
		t.Error("it was taken")
	}
}

func TestAPolicyUnderAnotherNameIsRefused(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "policy.yml"), []byte("off_limits: [Bank]"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(home); err == nil || !strings.Contains(err.Error(), "policy.yml is never read") {
		t.Errorf("got %v", err)
	}
}
