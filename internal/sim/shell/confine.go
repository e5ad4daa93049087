package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// interpreter returns one whose every way to the host is closed.
func (r *run) interpreter(c *Call, stdin io.Reader, reads bool, params []string, t *traps) (*interp.Runner, error) {
	// The interpreter would copy its input into a pipe of the host's, so it gets
	// it only if a built-in command reads.
	var own io.Reader
	if reads {
		own = stdin
	}
	env := environment{}
	for name, value := range c.Env {
		env[name] = value
	}
	env["UID"], env["EUID"], env["GID"] = "2000", "2000", "2000"
	runner, err := interp.New(
		func(runner *interp.Runner) error { runner.Dir = c.Dir; return nil },
		interp.Env(env),
		interp.StdIO(own, c.Stdout, c.Stderr),
		interp.Params(append([]string{"--"}, params...)...),
		interp.CallHandler(func(ctx context.Context, args []string) ([]string, error) { return r.rewrite(ctx, args, t) }),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return r.exec(stdin) }),
		interp.OpenHandler(r.open),
		interp.ReadDirHandler2(r.readDir),
		interp.StatHandler(func(_ context.Context, name string, _ bool) (fs.FileInfo, error) { return r.FS.Stat(name) }),
		interp.AccessHandler(r.access),
	)
	if err != nil {
		return nil, err
	}
	// The interpreter makes and opens its named pipes on the host, in the folder
	// that TMPDIR names when it is reset. No system accepts a path with a NUL.
	env["TMPDIR"] = filepath.Join(os.TempDir(), "\x00")
	runner.Reset()
	env["TMPDIR"] = c.Env["TMPDIR"]
	return runner, nil
}

type environment map[string]string

func (e environment) Get(name string) expand.Variable {
	value, ok := e[name]
	// Unless this is answered, ~name is looked up among the host's users.
	if user, asksForHome := strings.CutPrefix(name, "HOME "); asksForHome {
		value, ok = "~"+user, true
	}
	if !ok {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: value}
}

func (e environment) Each(yield func(string, expand.Variable) bool) {
	for name := range e {
		if !yield(name, e.Get(name)) {
			return
		}
	}
}

var errOwnerTest = errors.New("tests of a file's owner are not supported")

// refuseHostTests refuses the tests that the interpreter answers from the
// host's users.
func refuseHostTests(script *syntax.File) (err error) {
	syntax.Walk(script, func(node syntax.Node) bool {
		if test, ok := node.(*syntax.UnaryTest); ok && (test.Op == syntax.TsUsrOwn || test.Op == syntax.TsGrpOwn) {
			err = errOwnerTest
		}
		return err == nil
	})
	return err
}

// rewrite replaces the built-in commands that would search the host, or that
// behave otherwise in mksh.
func (r *run) rewrite(ctx context.Context, args []string, t *traps) ([]string, error) {
	if r.calls.Add(1) > maxCalls {
		return nil, errors.New("too many commands")
	}
	for len(args) > 1 && (args[0] == "builtin" || args[0] == "command") && !strings.HasPrefix(args[1], "-") {
		args = args[1:]
	}
	switch args[0] {
	case "echo":
		return append([]string{"echo", "-e"}, args[1:]...), nil
	case "trap":
		t.set(args[1:])
		return []string{"true"}, nil
	case "umask":
		return []string{"true"}, nil
	case "kill":
		return append([]string{"/system/bin/kill"}, args[1:]...), nil
	case "pwd":
		return args[:1], nil
	case "command", "type":
		return append([]string{"which"}, args[1:]...), nil
	case "test", "[":
		if slices.Contains(args, "-O") || slices.Contains(args, "-G") {
			return nil, errOwnerTest
		}
	case ".", "source":
		if len(args) < 2 {
			return []string{"false"}, nil
		}
		text, err := r.FS.ReadFile(resolve(interp.HandlerCtx(ctx).Dir, args[1]))
		if err != nil {
			return []string{"cat", args[1]}, nil // which words the error
		}
		args = []string{"eval", string(text)}
		fallthrough
	case "eval":
		if _, err := parse(strings.Join(args[1:], " ")); err != nil {
			return nil, err
		}
	}
	return args, nil
}

type opened struct {
	io.Reader
	io.Writer
}

func (opened) Close() error { return nil }

func (r *run) open(ctx context.Context, name string, flag int, _ os.FileMode) (io.ReadWriteCloser, error) {
	h := interp.HandlerCtx(ctx)
	full := resolve(h.Dir, name)
	f := opened{bytes.NewReader(nil), io.Discard}
	var err error
	switch {
	case flag&(os.O_WRONLY|os.O_RDWR) != 0:
		f.Writer, err = create(r.FS, Streams{Stdout: h.Stdout, Stderr: h.Stderr, TTY: r.tty}, full, flag&os.O_TRUNC != 0)
	case full != "/dev/null":
		var data []byte
		data, err = r.FS.ReadFile(full)
		f.Reader = bytes.NewReader(data)
	}
	if err != nil {
		return nil, &os.PathError{Op: "/system/bin/sh: can't open", Path: name, Err: err}
	}
	return f, nil
}

func create(files *FS, s Streams, name string, truncate bool) (io.Writer, error) {
	switch name {
	case "/dev/null":
		return io.Discard, nil
	case "/dev/tty", "/dev/stdout", "/dev/stderr", "/proc/self/fd/1":
		// Without a terminal, adbd's streams are sockets, which can't be reopened.
		switch {
		case s.TTY == nil:
			return nil, errno("No such device or address")
		case name == "/dev/tty":
			return s.TTY, nil
		case name == "/dev/stderr":
			return s.Stderr, nil
		}
		return s.Stdout, nil
	}
	return appender{files, name}, files.write(name, nil, 0o666, truncate)
}

type appender struct {
	files *FS
	name  string
}

func (a appender) Write(data []byte) (int, error) {
	if err := a.files.write(a.name, data, 0o666, false); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (r *run) readDir(_ context.Context, name string) ([]fs.DirEntry, error) {
	infos, err := r.FS.ReadDir(name)
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, err
}

func (r *run) access(_ context.Context, name string, mode interp.AccessMode) error {
	info, err := r.FS.Stat(name)
	if err == nil && uint32(info.Mode().Perm()>>6)&uint32(mode) != uint32(mode) {
		return errDenied
	}
	return err
}
