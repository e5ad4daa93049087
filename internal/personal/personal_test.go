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
