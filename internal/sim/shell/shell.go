// Package shell is the virtual phone's /system/bin/sh: mksh's grammar, a few of
// toybox's tools, and files in memory. It never reaches the host's files,
// environment or programs, so a quoting mistake shows up here and harms nothing.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxLine is the longest command line, which also bounds its nesting.
	maxLine = 128 << 10
	// maxCalls is how many commands one line may run. It ends runaway recursion.
	maxCalls = 2000
)

// HungUp is the exit code of a command whose caller went away.
const HungUp = 128 + 1

// Program is something that the shell can run. It returns its exit code, and
// must return soon after ctx ends.
type Program func(ctx context.Context, c *Call) int

// Streams are a command's standard streams.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// TTY is the controlling terminal, which /dev/tty opens. It is nil without one.
	TTY io.Writer
}

// Call is one run of a program.
type Call struct {
	Streams
	Args []string          // with the program's name first
	Env  map[string]string // the exported variables
	Dir  string
	FS   *FS
	PID  int // for Shell.Around to set

	run *run
}

// Arg returns an argument, or "" if there are too few.
func (c *Call) Arg(i int) string {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return ""
}

// Printf writes to the standard output.
func (c *Call) Printf(format string, args ...any) { fmt.Fprintf(c.Stdout, format, args...) }

// Fail writes a line to the standard error, and returns code.
func (c *Call) Fail(code int, format string, args ...any) int {
	fmt.Fprintf(c.Stderr, format+"\n", args...)
	return code
}

// Path resolves a name against the working folder.
func (c *Call) Path(name string) string { return resolve(c.Dir, name) }

// WriteFile writes to a file or a device such as /dev/tty.
func (c *Call) WriteFile(name string, data []byte) error {
	w, err := create(c.FS, c.Streams, c.Path(name), true)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func resolve(dir, name string) string {
	if name = filepath.ToSlash(name); !path.IsAbs(name) {
		name = path.Join(filepath.ToSlash(dir), name)
	}
	return canonical(name)
}

// Shell runs command lines.
type Shell struct {
	FS *FS
	// Lookup finds the programs beyond the standard tools, or returns nil.
	Lookup func(name string) Program
	// Around, if set, runs every program, one that is missing included.
	Around func(ctx context.Context, c *Call, p Program) int
}

// A run is one command line, with the shells that it starts.
type run struct {
	*Shell
	tty   io.Writer
	calls atomic.Int64
}

// Run carries out a command line and returns its exit code. An empty line reads
// the commands from the standard input.
func (s *Shell) Run(ctx context.Context, line string, streams Streams) int {
	r := &run{Shell: s, tty: streams.TTY}
	c := &Call{Streams: streams, Dir: "/", FS: s.FS, run: r, Env: map[string]string{
		"PATH": "/system/bin", "HOME": "/", "USER": "shell", "SHELL": "/bin/sh", "TMPDIR": "/data/local/tmp",
		"ANDROID_ROOT": "/system", "ANDROID_DATA": "/data", "EXTERNAL_STORAGE": "/sdcard",
	}}
	if line == "" {
		return r.session(ctx, c)
	}
	return r.script(ctx, c, line, nil)
}

var builtinReads = regexp.MustCompile(`\b(read|select)\b`)

func (r *run) script(ctx context.Context, c *Call, text string, params []string) int {
	var t traps
	runner, err := r.interpreter(c, c.Stdin, builtinReads.MatchString(text), params, &t)
	if err != nil {
		return c.Fail(1, "/system/bin/sh: %v", err)
	}
	defer t.leave(ctx, c, runner)
	return t.evaluate(ctx, c, runner, text)
}

// session takes commands a line at a time, with a prompt on a terminal.
func (r *run) session(ctx context.Context, c *Call) int {
	var t traps
	runner, err := r.interpreter(c, nil, false, nil, &t)
	if err != nil {
		return c.Fail(1, "/system/bin/sh: %v", err)
	}
	defer t.leave(ctx, c, runner)
	code, pending := 0, ""
	prompt := func() {
		if c.TTY != nil {
			fmt.Fprintf(c.TTY, "tapir:%s $ ", filepath.ToSlash(runner.Dir))
		}
	}
	prompt()
	for line := range lines(c.Stdin) {
		pending += line + "\n"
		r.calls.Store(0)
		if _, err := parse(pending); syntax.IsIncomplete(err) {
			continue
		}
		if code, pending = t.evaluate(ctx, c, runner, pending), ""; runner.Exited() || ctx.Err() != nil {
			break
		}
		prompt()
	}
	return code
}

func (t *traps) evaluate(ctx context.Context, c *Call, runner *interp.Runner, text string) int {
	script, err := parse(text)
	if err != nil {
		return c.Fail(1, "/system/bin/sh: syntax error: %v", err)
	}
	return t.execute(ctx, c, runner, script.Stmts)
}

// execute takes the statements one by one, since a whole file would end the shell.
func (t *traps) execute(ctx context.Context, c *Call, runner *interp.Runner, statements []*syntax.Stmt) int {
	var err error
	for i, statement := range statements {
		err = runner.Run(ctx, statement)
		if ctx.Err() != nil {
			t.interrupted = statements[i+1:]
			return HungUp
		}
		if _, status := errors.AsType[interp.ExitStatus](err); err != nil && !status || runner.Exited() {
			break
		}
	}
	if status, ok := errors.AsType[interp.ExitStatus](err); ok || err == nil {
		return int(status)
	}
	return c.Fail(1, "/system/bin/sh: %v", err)
}

func parse(text string) (*syntax.File, error) {
	if len(text) > maxLine {
		return nil, errors.New("the command is too long")
	}
	script, err := syntax.NewParser(syntax.Variant(syntax.LangMirBSDKorn)).Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, err
	}
	return script, refuseHostTests(script)
}

// exec starts programs, which read stdin unless the line gives them something else.
func (r *run) exec(stdin io.Reader) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		h := interp.HandlerCtx(ctx)
		c := &Call{Streams: Streams{h.Stdin, h.Stdout, h.Stderr, r.tty}, Args: args, Env: map[string]string{}, Dir: h.Dir, FS: r.FS, run: r}
		if c.Stdin == nil {
			c.Stdin = cmp.Or(stdin, io.Reader(strings.NewReader("")))
		}
		h.Env.Each(func(name string, v expand.Variable) bool {
			if v.Exported {
				c.Env[name] = v.String()
			}
			return true
		})
		if code := r.start(ctx, c); code != 0 {
			return interp.ExitStatus(code)
		}
		return nil
	}
}

func (r *run) start(ctx context.Context, c *Call) int {
	c.Args = slices.Clone(c.Args)
	c.Args[0] = strings.TrimPrefix(c.Args[0], "/system/bin/")
	p := r.find(c.Args[0])
	if p == nil {
		p = missing
	}
	if r.Around != nil {
		return r.Around(ctx, c, p)
	}
	return p(ctx, c)
}

func (r *run) find(name string) Program {
	if r.Lookup != nil {
		if p := r.Lookup(name); p != nil {
			return p
		}
	}
	return tool(name)
}

func missing(_ context.Context, c *Call) int {
	return c.Fail(127, "/system/bin/sh: %s: inaccessible or not found", c.Args[0])
}
