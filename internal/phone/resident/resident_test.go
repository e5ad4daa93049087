package resident_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/phone/resident"
)

// started is a script that answers as a helper does up to the end of its self-test.
const started = `print -r -- 'WARNING: linker: unused DT entry'
print -r -- "{\"protocol\":1,\"pid\":$$}"
read -r line || exit
print -r -- '{"id":1,"width":9,"height":9,"tree":4}'; print -n '<a/>'
`

func (p *hostPhone) start(t *testing.T) *resident.Helper {
	t.Helper()
	h, _, err := resident.Start(t.Context(), resident.Options{Shell: p.shell})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	return h
}

func (p *hostPhone) wantNoFiles(t *testing.T) {
	t.Helper()
	if left, _ := os.ReadDir(p.tmp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestTheDexArrivesWholeAndWhatIsCompiledBesideItIsRemoved(t *testing.T) {
	t.Parallel()
	dex, _ := filepath.Abs("helper.dex")
	for _, oldHead := range []bool{false, true} {
		p := newHostPhone(t, `cmp "$CLASSPATH" '`+dex+`' && mkdir "${CLASSPATH%/*}/oat" || exit`+"\n"+started+"read -r line")
		if oldHead {
			p.install(t, "head", "print -u2 'head: Unknown option c'; exit 1")
		}
		if err := p.start(t).Close(); err != nil {
			t.Error(err)
		}
		p.wantNoFiles(t)
	}
}

func TestAComputerThatVanishesLeavesNothingOnThePhone(t *testing.T) {
	t.Parallel()
	p := newHostPhone(t, started+"read -r line")
	p.start(t)
	p.last.Close()
	<-p.last.exited
	p.wantNoFiles(t)
}

func TestAFrozenHelperIsKilledBeforeTheCallReturns(t *testing.T) {
	t.Parallel()
	pidFile := filepath.Join(t.TempDir(), "pid")
	p := newHostPhone(t, "print $$ >'"+pidFile+"'\n"+started+"exec sleep 30")
	h := p.start(t)
	h.Patience = time.Millisecond
	if _, err := h.Do(t.Context(), resident.Step{Act: resident.Key(4)}); !errors.Is(err, resident.ErrHung) || errors.Is(err, resident.ErrNotSent) {
		t.Errorf("want a hang with the key's fate unknown, got %v", err)
	}
	text, _ := os.ReadFile(pidFile)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		t.Fatal(err)
	}
	if process, err := os.FindProcess(pid); runtime.GOOS != "windows" && err == nil && process.Signal(syscall.Signal(0)) == nil {
		t.Error("the helper is still running")
	}
	p.wantNoFiles(t)
}

func TestAHelperThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		`print -u2 'noise\n\033[31mAborted'; exit 134`:                   "Aborted",
		`print '{"protocol":2,"pid":0}'; read -r line`:                   "protocol 2",
		strings.Replace(started, `"width":9,`, "", 1) + "\nread -r line": "read no screen",
	} {
		p := newHostPhone(t, script)
		_, _, err := resident.Start(t.Context(), resident.Options{Shell: p.shell})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("want %q, got %q", want, err)
		}
		p.wantNoFiles(t)
	}
}

func TestABadReplyEndsTheHelperAndIsNotQuoted(t *testing.T) {
	t.Parallel()
	for reply, want := range map[string]string{
		`{"id":2,"text":"hunter2`:   "garbled",
		`{"id":7}`:                  "instead of 2",
		`{"id":2,"tree":-1}`:        "claims -1 bytes",
		`{"id":2,"tree":999999999}`: "limit is 32 MiB",
		`{"id":2,"error":"fault"}`:  "the helper failed",
	} {
		p := newHostPhone(t, started+"read -r line; print -r -- '"+reply+"'; read -r line")
		h := p.start(t)
		if _, err := h.Do(t.Context(), resident.Step{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got %v", want, err)
		}
		if _, err := h.Do(t.Context(), resident.Step{}); !errors.Is(err, resident.ErrNotSent) {
			t.Errorf("the next step: %v", err)
		}
		p.wantNoFiles(t)
	}
}

func TestARefusalLeavesTheHelperRunning(t *testing.T) {
	t.Parallel()
	p := newHostPhone(t, started+`read -r line; print -r -- '{"id":3,"error":"no_field"}'; read -r line; print -r -- '{"id":4,"busy":true}'; read -r line`)
	h := p.start(t)
	for _, c := range []struct {
		text string
		want resident.Code
	}{{strings.Repeat("a", 1<<20), resident.TooLong}, {"a", resident.NoField}} {
		_, err := h.Do(t.Context(), resident.Step{Act: resident.Text(c.text)})
		if refusal, ok := errors.AsType[*resident.Refusal](err); !ok || refusal.Code != c.want {
			t.Errorf("want %s, got %v", c.want, err)
		}
	}
	if r, err := h.Do(t.Context(), resident.Step{}); err != nil || !r.Busy {
		t.Errorf("busy %v, error %v", r.Busy, err)
	}
}

func TestNothingIsSentOnceCancelled(t *testing.T) {
	t.Parallel()
	heard := filepath.Join(t.TempDir(), "heard")
	h := newHostPhone(t, started+"cat >'"+heard+"'").start(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := h.Do(ctx, resident.Step{Act: resident.Key(66)})
	if sent, _ := os.ReadFile(heard); len(sent) > 0 || !errors.Is(err, resident.ErrNotSent) || !errors.Is(err, context.Canceled) {
		t.Errorf("sent %q, error %v", sent, err)
	}
}
