package cli

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
)

func TestTeachShowsTheSOPAndSavesItOnlyAfterAYes(t *testing.T) {
	for answer, want := range map[string]int{"y": 1, "": 0} {
		p := simtest.New(t)
		t.Setenv("ADB_SERVER_SOCKET", "tcp:"+p.Addr)
		t.Setenv("TAPIR_HOME", t.TempDir())
		writer := modeltest.Writer{Pattern: "show the display settings", Steps: []string{`open "Settings"`, `tap "Display"`, `expect "Dark theme"`}}
		modeltest.Start(t, writer.Answer).Setenv(t)
		keys, keyboard := io.Pipe()
		heard, said := io.Pipe()
		var out bytes.Buffer
		root := (&app{in: newLineReader(keys), out: &out, errOut: said}).rootCommand()
		root.SetArgs([]string{"sop", "teach", "-d", p.Serial, "--helper", "off", "show the display settings"})
		go func() { said.CloseWithError(root.ExecuteContext(t.Context())) }()

		lines := bufio.NewScanner(heard)
		for _, label := range []string{"Settings", "Display"} {
			if !lines.Scan() {
				t.Fatal(lines.Err())
			}
			for !p.Watched() {
				time.Sleep(time.Millisecond)
			}
			screen, err := perception.Parse([]byte(p.Tree()))
			if err != nil {
				t.Fatal(err)
			}
			at := screen.Find(perception.Selector{Label: label})[0].Point
			p.Touch(at, at, 50*time.Millisecond)
		}
		go func() { _, _ = io.WriteString(keyboard, "\n"+answer+"\n") }()
		_, _ = io.Copy(io.Discard, heard)

		err := withMemory(t.Context(), func(store *memory.Store) error {
			stored, err := store.SOPs(t.Context())
			if len(stored) != want || want > 0 && stored[0].Origin != memory.Taught || !strings.Contains(out.String(), "2. tap \"Display\"\n  3. expect") {
				t.Errorf("after %q, stored %v and printed:\n%s", answer, stored, out.String())
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
