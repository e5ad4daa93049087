package doctest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"mvdan.cc/sh/v3/interp"

	"github.com/tapir/tapir/internal/test/testenv"
)

// answers are what the reader types at each prompt.
var answers = map[string]string{
	"[y/N] ":              "y\n",
	"Value (not shown): ": bankPassword + "\n",
	"\n> ":                "\x04", // Ctrl-D leaves a conversation
}

// A program that prints one of these goes on until it is stopped.
var (
	consoleLink = regexp.MustCompile(`(http://(\S+))/#token=(\S+)\n`)
	simLink     = regexp.MustCompile(`adb connect (\S+)\n`)
	serving     = regexp.MustCompile(consoleLink.String() + "|" + simLink.String() + `|is taking tasks from|(?m)^data: `)
)

type result struct {
	exit   int
	stdout []byte
	said   string // on either stream
}

// screen gathers what a program prints, and answers its prompts.
type screen struct {
	keyboard io.Writer
	serving  chan string // gets what was said up to then

	mu   sync.Mutex
	said strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.said.Write(p)
	for prompt, answer := range answers {
		if bytes.Contains(p, []byte(prompt)) {
			_, _ = io.WriteString(s.keyboard, answer) // the program may have ended
		}
	}
	if len(s.serving) == 0 && serving.MatchString(s.said.String()) {
		s.serving <- s.said.String()
	}
	return len(p), nil
}

// needTerminal skips the test where there are none, as on Windows.
func needTerminal(t testing.TB) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		testenv.Missing(t, fmt.Sprintf("a pseudo-terminal (%v)", err))
	}
	keyboard.Close()
	terminal.Close()
}

// attend runs a program at a terminal until it ends. A server is left running,
// as if in another window, until the test ends.
func (w *world) attend(ctx context.Context, call interp.HandlerContext, cmd *exec.Cmd) (result, error) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		return result{}, err
	}
	defer terminal.Close()
	w.t.Cleanup(func() { keyboard.Close() })

	var stdout bytes.Buffer
	s := &screen{keyboard: keyboard, serving: make(chan string, 1)}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = call.Dir, call.Stdin, io.MultiWriter(&stdout, s), s
	if cmd.Stdin == nil {
		cmd.Stdin = terminal
	}
	if err := cmd.Start(); err != nil {
		return result{}, err
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }() // its exit code is the result
	stop := func() { _ = cmd.Process.Kill(); <-ended }
	select {
	case <-ended:
		return result{cmd.ProcessState.ExitCode(), stdout.Bytes(), s.said.String()}, nil
	case said := <-s.serving:
		w.t.Cleanup(stop)
		w.note(said)
		return result{}, nil
	case <-ctx.Done():
		stop()
		return result{}, fmt.Errorf("%s doesn't end:\n%s", cmd, &s.said)
	}
}

// note remembers where a server said that it is.
func (w *world) note(said string) {
	if link := consoleLink.FindStringSubmatch(said); link != nil {
		w.variables["URL"], w.servers[link[2]], w.variables["TOKEN"] = link[1], link[2], link[3]
	}
	if link := simLink.FindStringSubmatch(said); link != nil {
		w.servers[simAddr] = link[1]
	}
}
