package personal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPersonalDataIsFoundInItsFormsAroundTheWorld(t *testing.T) {
	files, _ := filepath.Glob("testdata/forms-*.txt")
	if len(files) == 0 {
		t.Fatal("there are no texts")
	}
	for _, file := range files {
		texts, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for want := range strings.Lines(string(texts)) {
			if want[0] == '#' {
				continue
			}
			want = strings.TrimSpace(want)
			text := strings.NewReplacer("«", "", "»", "").Replace(want)
			if got := Replace(text, Find(text, ""), func(s Span) string { return "«" + text[s.Start:s.End] + "»" }); got != want {
				t.Errorf("%s: got %s, want %s", file, got, want)
			}
		}
	}
}

func TestNoPhoneNumberIsACardWhateverItsLastDigit(t *testing.T) {
	for _, start := range []string{"+49 170 5550123", "0049 170 5550123", "551198765432", "+86 138 0013 800"} {
		for _, last := range "0123456789" {
			if number := start + string(last); HasCard(number) || len(Find(number, "")) != 1 {
				t.Errorf("%s: found %v", number, Find(number, ""))
			}
		}
	}
	for _, card := range []string{"3782 822463 10005", "30569309025904", "5555555555554444"} {
		if !HasCard(card) {
			t.Errorf("%s is a card", card)
		}
	}
}
