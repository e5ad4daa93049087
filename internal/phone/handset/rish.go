package handset

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/text/fold"
)

// Rish is Shizuku's way to a shell with adb's rights.
type Rish struct{ program string }

// rishPatience leaves time to answer Shizuku's own question about access.
const rishPatience = 30 * time.Second

// FindRish returns the rish on the PATH, or says why it is of no use.
func FindRish(ctx context.Context) (Rish, error) {
	program, err := exec.LookPath("rish")
	if err != nil {
		return Rish{}, errors.New("there is no rish on the PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, rishPatience)
	defer cancel()
	p, err := start(ctx, []string{program, "-c", "id -u"}, rishEnv(), nil)
	if err != nil {
		return Rish{}, fmt.Errorf("rish can't be started: %w", err)
	}
	defer p.Close()
	out, err := io.ReadAll(io.LimitReader(p, maxMessage))
	if err != nil {
		return Rish{}, errors.New("rish doesn't answer")
	}
	said := string(out) + string(p.Stderr())
	if !slices.ContainsFunc(strings.Split(said, "\n"), privileged) {
		return Rish{}, fmt.Errorf("rish said %s", fold.Quote(cmp.Or(strings.TrimSpace(said), "nothing"), 160))
	}
	return Rish{program}, nil
}

// Under root, rish would by default pass Termux's PATH on to Android's shell.
func rishEnv() []string { return append(without(os.Environ(), "TAPIR_"), "RISH_PRESERVE_ENV=0") }

// Start runs a command line through Shizuku.
//
// rish never delivers a command's errors, and reports one that was killed as a
// success, so both follow the output, after a mark. Unless its own standard error
// is a terminal, it also copies a random share of the output there.
func (r Rish) Start(ctx context.Context, command string) (*Relayed, error) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|noControl, 0)
	if err != nil {
		return nil, fmt.Errorf("rish needs a terminal: %w", err)
	}
	defer terminal.Close()
	name := "tapir-" + rand.Text()
	// Shizuku kills only the outer shell when its caller goes, so the file is still removed.
	line := fmt.Sprintf("( ( %s\n) 2>%[2]s; code=$?; said=$(cat %[2]s); rm -f %[2]s; printf '\\036%[3]s%%s %%s' $code \"$said\" ); :",
		command, "/data/local/tmp/"+name, name)
	p, err := start(ctx, []string{r.program, "-c", line}, rishEnv(), terminal)
	if err != nil {
		return nil, err
	}
	return &Relayed{Process: p, output: marked{from: p, mark: []byte("\036" + name)}}, nil
}

// Relayed is a command that runs through Shizuku.
type Relayed struct {
	*Process
	output marked
}

// Read reads standard output. It returns io.EOF once the command has exited.
func (r *Relayed) Read(b []byte) (int, error) { return r.output.Read(b) }

// Stderr returns the first 64 KiB of standard error, once Read has ended.
func (r *Relayed) Stderr() []byte {
	_, said, _ := bytes.Cut(r.output.trailer.bytes(), []byte(" "))
	return said
}

// Exit returns the exit code, or -1 until Read has ended.
func (r *Relayed) Exit() int {
	digits, _, whole := bytes.Cut(r.output.trailer.bytes(), []byte(" "))
	if code, err := strconv.Atoi(string(digits)); whole && err == nil {
		return code
	}
	return -1
}

var errCutOff = errors.New("the command was cut off; check that Shizuku is still running")

// marked reads a stream up to a mark, and keeps what follows it.
type marked struct {
	from    io.Reader
	mark    []byte // its first byte occurs only once in it
	held    []byte
	trailer messages
	err     error // follows what is held
}

func (m *marked) Read(b []byte) (int, error) {
	for len(b) > 0 {
		if n := copy(b, m.held[:m.certain()]); n > 0 {
			m.held = m.held[n:]
			return n, nil
		}
		if m.err != nil {
			return 0, m.err
		}
		n, err := m.from.Read(b)
		before, after, found := bytes.Cut(append(m.held, b[:n]...), m.mark)
		switch m.held = before; {
		case found:
			_, err = io.Copy(&m.trailer, io.MultiReader(bytes.NewReader(after), m.from))
			m.err = cmp.Or(err, io.EOF)
		case errors.Is(err, io.EOF):
			m.err = errCutOff
		default:
			m.err = err
		}
	}
	return 0, nil
}

// certain is how much of what is held can't be the start of the mark.
func (m *marked) certain() int {
	if i := bytes.LastIndexByte(m.held, m.mark[0]); m.err == nil && i >= 0 && bytes.HasPrefix(m.mark, m.held[i:]) {
		return i
	}
	return len(m.held)
}
