package resident

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/text/fold"
)

//go:embed helper.dex
var dex []byte

const (
	// exitGrace is a little more than the helper gives itself once its input ends.
	exitGrace = 700 * time.Millisecond
	killLimit = 3 * time.Second
)

// Version names this build of the helper, so that a failure remembered of one
// isn't held against the next.
func Version() string { return fmt.Sprintf("%.6x", sha256.Sum256(dex)) }

// newFolder names a folder for the dex, and for whatever the runtime compiles beside it.
func newFolder() string { return "/data/local/tmp/tapir-" + strings.ToLower(rand.Text()[:12]) }

// launchLine takes the dex from the standard input and runs it. The shell
// outlives a hang-up, so it removes the folder however the helper ends.
// Android 8's head has no -c, and Android 14 distrusts a writable dex.
func launchLine(folder string) string {
	return fmt.Sprintf(`trap : HUP 2>/dev/null; mkdir %[1]s && `+
		`{ head -c %[2]d || dd bs=1 count=%[2]d; } >%[1]s/helper.dex 2>/dev/null && chmod 400 %[1]s/helper.dex && `+
		`CLASSPATH=%[1]s/helper.dex app_process / tapir.helper.Main; code=$?; rm -rf %[1]s; exit $code`, folder, len(dex))
}

// killLine ends a helper that won't exit. The folder lasts as long as the
// helper does, so without it the number is some other process's by now. A
// helper that hasn't said its number hasn't taken UiAutomation either.
func killLine(folder string, pid int) string {
	if pid <= 1 {
		return "rm -rf " + folder
	}
	return fmt.Sprintf(`[ -d %[1]s ] && kill -9 %[2]d; while [ -d %[1]s ] && kill -0 %[2]d; do sleep 0.02; done; rm -rf %[1]s`, folder, pid)
}

func (h *Helper) launch(ctx context.Context) (err error) {
	life, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, hangUp)()
	if h.process, err = h.Shell(life, launchLine(h.folder)); err != nil {
		hangUp()
		return err
	}
	h.hangUp = hangUp
	go h.listen()
	return nil
}

func (h *Helper) listen() {
	defer close(h.replies)
	in := bufio.NewReaderSize(h.process, 64<<10)
	r, err := readGreeting(in)
	for ; err == nil; r, err = readReply(in) {
		select {
		case h.replies <- r:
		case <-h.stop:
		}
	}
	h.readErr = err
}

// exited reports whether the stream, which has ended, did so because the command had.
func (h *Helper) exited() bool { return errors.Is(h.readErr, io.EOF) }

// death says why the stream ended.
func (h *Helper) death() error {
	if !h.exited() {
		return h.readErr
	}
	lines := strings.Split(strings.TrimSpace(string(h.process.Stderr())), "\n")
	if last := fold.Clean(lines[len(lines)-1]); last != "" {
		return fmt.Errorf("the helper exited: %s", fold.Clip(last, maxMessage))
	}
	return errors.New("the helper exited")
}

// Close ends the helper, and returns nil once its process, its files and its
// hold on UiAutomation are gone. If the phone can't be reached, call it again
// when it can.
func (h *Helper) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.end()
}

func (h *Helper) end() error {
	if !h.stopped {
		h.stopped = true
		close(h.stop)
		h.gone = h.dismiss()
		h.process.Close()
		h.hangUp()
	}
	if h.gone {
		return nil
	}
	if err := h.kill(); err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	h.gone = true
	return nil
}

// dismiss ends the helper's input, and reports whether it then exited.
func (h *Helper) dismiss() bool {
	go h.process.CloseStdin() //nolint:errcheck // if it fails, the helper is killed
	late := time.NewTimer(exitGrace)
	defer late.Stop()
	for {
		select {
		case _, open := <-h.replies:
			if !open {
				return h.exited()
			}
		case <-late.C:
			return false
		}
	}
}

func (h *Helper) kill() error {
	ctx, cancel := context.WithTimeout(context.Background(), killLimit)
	defer cancel()
	p, err := h.Shell(ctx, killLine(h.folder, h.pid))
	if err != nil {
		return err
	}
	defer p.Close()
	_, err = io.Copy(io.Discard, p)
	return err
}
