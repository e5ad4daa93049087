package shell

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/pause"
)

func tool(name string) Program {
	return map[string]Program{
		"base64": base64Tool, "cat": cat, "chmod": chmod, "cp": copyFile, "date": date, "env": env,
		"grep": grep, "head": ends, "id": identity, "ls": ls, "md5sum": checksum(md5.New), "mkdir": mkdir,
		"mv": copyFile, "rm": rm, "sh": sh, "sha256sum": checksum(sha256.New), "sleep": sleep, "tail": ends,
		"timeout": timeout, "touch": touch, "wc": wc, "which": which, "whoami": identity,
	}[name]
}

// options are a tool's flags by letter, with their values.
type options map[byte][]string

func (o options) has(letter byte) bool { return o[letter] != nil }

func (o options) number(letter byte, otherwise int) int {
	if o.has(letter) {
		if n, err := strconv.Atoi(o[letter][0]); err == nil {
			return n
		}
	}
	return otherwise
}

// getopt splits the arguments into flags and operands. In spec, a colon follows
// each letter that takes a value. Like toybox, it refuses other flags.
func getopt(c *Call, spec string) (o options, operands []string, ok bool) {
	o = options{}
	for args := c.Args[1:]; len(args) > 0; args = args[1:] {
		arg := args[0]
		if arg == "--" {
			return o, append(operands, args[1:]...), true
		}
		if len(arg) < 2 || arg[0] != '-' {
			operands = append(operands, arg)
			continue
		}
		if _, err := strconv.Atoi(arg[1:]); err == nil && strings.Contains(spec, "n:") {
			arg = "-n" + arg[1:]
		}
		for i := 1; i < len(arg); i++ {
			letter, value := arg[i], ""
			at := strings.IndexByte(spec, letter)
			if at < 0 {
				c.Fail(1, "%s: Unknown option '%s' (see \"%[1]s --help\")", c.Args[0], arg[i:])
				return nil, nil, false
			}
			if strings.HasPrefix(spec[at+1:], ":") {
				if value, i = arg[i+1:], len(arg); value == "" && len(args) > 1 {
					value, args = args[1], args[1:]
				}
			}
			o[letter] = append(o[letter], value)
		}
	}
	return o, operands, true
}

// each does something to every named file, and reports failures as toybox does.
func each(c *Call, names []string, do func(name, full string) error) (code int) {
	if len(names) == 0 {
		return c.Fail(1, "%s: Needs 1 argument (see \"%[1]s --help\")", c.Args[0])
	}
	for _, name := range names {
		if err := do(name, c.Path(name)); err != nil {
			code = c.Fail(1, "%s: %s: %v", c.Args[0], name, err)
		}
	}
	return code
}

func rm(_ context.Context, c *Call) int {
	o, names, ok := getopt(c, "frR")
	if !ok {
		return 1
	}
	return each(c, names, func(_, full string) error {
		info, err := c.FS.Stat(full)
		switch {
		case err != nil && o.has('f'):
			return nil
		case err == nil && info.IsDir() && !o.has('r') && !o.has('R'):
			return errIsDir
		}
		return c.FS.RemoveAll(full)
	})
}

func mkdir(_ context.Context, c *Call) int {
	o, names, ok := getopt(c, "pm:")
	if !ok {
		return 1
	}
	return each(c, names, func(_, full string) error {
		if !o.has('p') {
			if _, err := c.FS.Stat(full); err == nil {
				return errExists
			}
			if _, err := c.FS.Stat(path.Dir(full)); err != nil {
				return err
			}
		}
		return c.FS.MkdirAll(full)
	})
}

func touch(_ context.Context, c *Call) int {
	return each(c, c.Args[1:], func(_, full string) error { return c.FS.write(full, nil, 0o666, false) })
}

func chmod(_ context.Context, c *Call) int {
	mode, err := strconv.ParseUint(c.Arg(1), 8, 12)
	if err != nil {
		return c.Fail(1, "chmod: bad mode '%s'", c.Arg(1))
	}
	return each(c, c.Args[2:], func(_, full string) error { return c.FS.chmod(full, fs.FileMode(mode)) })
}

func copyFile(_ context.Context, c *Call) int {
	_, names, ok := getopt(c, "f")
	if !ok || len(names) != 2 {
		return c.Fail(1, "%s: Needs 2 arguments", c.Args[0])
	}
	return each(c, names[:1], func(_, from string) error {
		data, err := c.FS.ReadFile(from)
		if err != nil {
			return err
		}
		to := c.Path(names[1])
		if info, err := c.FS.Stat(to); err == nil && info.IsDir() {
			to = path.Join(to, path.Base(from))
		}
		if err := c.WriteFile(to, data); err != nil || c.Args[0] == "cp" || to == from {
			return err
		}
		return c.FS.RemoveAll(from)
	})
}

func ls(_ context.Context, c *Call) int {
	o, names, ok := getopt(c, "1adl")
	if !ok {
		return 1
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	show := func(name string, info fs.FileInfo) {
		if o.has('l') {
			c.Printf("%v 1 shell shell %d %s ", info.Mode(), info.Size(), info.ModTime().Format("2006-01-02 15:04"))
		}
		c.Printf("%s\n", name)
	}
	return each(c, names, func(name, full string) error {
		info, err := c.FS.Stat(full)
		if err != nil {
			return err
		}
		if !info.IsDir() || o.has('d') {
			show(name, info)
			return nil
		}
		list, err := c.FS.ReadDir(full)
		for _, entry := range list {
			if o.has('a') || !strings.HasPrefix(entry.Name(), ".") {
				show(entry.Name(), entry)
			}
		}
		return err
	})
}

func seconds(text string) (time.Duration, error) {
	return time.ParseDuration(strings.TrimSuffix(text, "s") + "s")
}

func sleep(ctx context.Context, c *Call) int {
	d, err := seconds(c.Arg(1))
	if err != nil {
		return c.Fail(1, "sleep: Not a number '%s'", c.Arg(1))
	}
	if pause.For(ctx, d) != nil {
		return HungUp
	}
	return 0
}

func timeout(ctx context.Context, c *Call) int {
	args := c.Args[1:]
	for len(args) > 2 && (args[0] == "-s" || args[0] == "-k") {
		args = args[2:]
	}
	if len(args) < 2 {
		return c.Fail(125, "timeout: Needs 2 arguments")
	}
	d, err := seconds(args[0])
	if err != nil {
		return c.Fail(125, "timeout: Not a number '%s'", args[0])
	}
	ctx, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	c.Args = args[1:]
	code := c.run.start(ctx, c)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return 124
	}
	return code
}

func sh(ctx context.Context, c *Call) int {
	switch {
	case len(c.Args) == 1:
		return c.run.session(ctx, c)
	case c.Arg(1) == "-c":
		return c.run.script(ctx, c, c.Arg(2), c.Args[min(4, len(c.Args)):])
	}
	text, err := c.FS.ReadFile(c.Path(c.Arg(1)))
	if err != nil {
		return c.Fail(127, "sh: %s: %v", c.Arg(1), err)
	}
	return c.run.script(ctx, c, string(text), c.Args[2:])
}

func env(ctx context.Context, c *Call) int {
	for c.Args = c.Args[1:]; len(c.Args) > 0; c.Args = c.Args[1:] {
		name, value, assigns := strings.Cut(c.Args[0], "=")
		if !assigns {
			return c.run.start(ctx, c)
		}
		c.Env[name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		c.Printf("%s=%s\n", name, c.Env[name])
	}
	return 0
}

func which(_ context.Context, c *Call) (code int) {
	_, names, _ := getopt(c, "apvV")
	for _, name := range names {
		if c.run.find(name) == nil {
			code = 1
			continue
		}
		c.Printf("/system/bin/%s\n", name)
	}
	return code
}

func identity(_ context.Context, c *Call) int {
	switch {
	case c.Args[0] == "whoami":
		c.Printf("shell\n")
	case c.Arg(1) == "-u":
		c.Printf("2000\n")
	default:
		c.Printf("uid=2000(shell) gid=2000(shell) groups=2000(shell),1004(input),1007(log) context=u:r:shell:s0\n")
	}
	return 0
}

func date(_ context.Context, c *Call) int {
	now, format := time.Now(), "%a %b %e %T %Z %Y"
	for _, arg := range c.Args[1:] {
		switch {
		case arg == "-u":
			now = now.UTC()
		case arg == "-Iseconds" || arg == "-Is":
			format = "%FT%T%:z"
		case strings.HasPrefix(arg, "+"):
			format = arg[1:]
		default:
			return c.Fail(1, "date: cannot set date: Operation not permitted")
		}
	}
	pairs := []string{"%%", "%", "%n", "\n", "%s", strconv.FormatInt(now.Unix(), 10), "%N", now.Format(".000000000")[1:],
		"%w", strconv.Itoa(int(now.Weekday())), "%u", strconv.Itoa((int(now.Weekday())+6)%7 + 1)}
	for verb, layout := range map[string]string{
		"a": "Mon", "A": "Monday", "b": "Jan", "B": "January", "d": "02", "e": "_2", "F": "2006-01-02", "H": "15",
		"I": "03", "j": "002", "m": "01", "M": "04", "p": "PM", "R": "15:04", "S": "05", "T": "15:04:05",
		"y": "06", "Y": "2006", "z": "-0700", ":z": "-07:00", "Z": "MST",
	} {
		pairs = append(pairs, "%"+verb, now.Format(layout))
	}
	c.Printf("%s\n", strings.NewReplacer(pairs...).Replace(format))
	return 0
}
