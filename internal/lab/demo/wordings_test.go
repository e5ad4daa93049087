package demo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileRewordsTasksOrIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff[timer]\r\nbeep in {minutes} min\r\n": "beep in ",
		"beep in {minutes} min":                      "doesn't begin with a task",
		"[timers]\nbeep in {minutes} min":            `no demo task "timers"`,
		"[timer]\nbeep in {seconds}":                 "other placeholders",
	} {
		path := filepath.Join(t.TempDir(), "wordings.txt")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		wordings, err := ReadWordings(path)
		tasks, _ := Suite{Wordings: wordings}.List(0, "timer")
		got := tasks[0].Instruction
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
