package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestInAConversationOnlyCtrlCDuringARunGivesThePromptBack(t *testing.T) {
	for signal, wantPrompts := range map[os.Signal]int{os.Interrupt: 3, syscall.SIGTERM: 1} {
		t.Setenv("TAPIR_HOME", t.TempDir())
		ctx, stop := context.WithCancel(t.Context())
		keys, keyboard := io.Pipe()
		var typing sync.WaitGroup
		var shown strings.Builder
		toType, prompts := []string{`open Shop, tap "Desk lamp", then tap "Buy now"`, "press home"}, 0
		a := &app{in: newLineReader(keys), interactive: true}
		a.out = writerFunc(func(p []byte) {
			shown.Write(p)
			switch text := string(p); {
			case strings.HasPrefix(text, "Go ahead?"):
				a.heed(signal, stop)
			case text != "\n> ":
			case prompts < len(toType):
				line := toType[prompts]
				prompts++
				typing.Go(func() { _, _ = io.WriteString(keyboard, line+"\n") })
			default:
				prompts++
				a.heed(os.Interrupt, stop)
			}
		})
		a.errOut = a.out
		err := a.execute(ctx, []string{"run", "-d", "demo", "-m", "builtin"})
		keys.Close()
		typing.Wait()
		wentOn := strings.Contains(shown.String(), "✓ done")
		if codeOf(err) != 130 || prompts != wantPrompts || wentOn != (signal == os.Interrupt) || !strings.Contains(shown.String(), "✗ cancelled") {
			t.Errorf("%v: %v, after %d prompts:\n%s", signal, err, prompts, shown.String())
		}
		stop()
	}
}
