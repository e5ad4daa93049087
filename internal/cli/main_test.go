package cli

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/journal"
)

func TestARunWhoseReaderHasLeftIsStoppedAndNotKilled(t *testing.T) {
	t.Setenv("TAPIR_HOME", t.TempDir())
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := exec.CommandContext(t.Context(), "tapir", "run", "-d", "demo", "-m", "builtin", "--json", "turn on dark theme")
	cmd.Stdout = writer
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with: %v", err)
	}
	err = withJournal(t.Context(), func(store *journal.Store) error {
		run, err := store.Run(t.Context(), "last")
		if run.Outcome != "cancelled" || run.Steps > 0 {
			t.Errorf("the journal has %+v", run)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestJSONHoldsNothingThatATerminalObeys(t *testing.T) {
	const text = "a\u009b2J\u202eb\x1b\x7f<é>\n"
	var line strings.Builder
	var back string
	err := errors.Join((&app{out: &line}).printJSON(text), json.Unmarshal([]byte(line.String()), &back))
	if want := `"a\u009b2J\u202eb\u001b\u007f<é>\n"` + "\n"; err != nil || line.String() != want || back != text {
		t.Errorf("printed %q, read back %q, %v", line.String(), back, err)
	}
}
