package doctest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/interp"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/sop"
)

const (
	patience = 3 * time.Minute // for a command that hangs
	// pageHome is the home folder of the user in the manual's examples.
	pageHome = "/home/ada"
)

// reader is someone who types what a page says.
type reader struct {
	Manual
	*world
	shell   *interp.Runner
	printed bytes.Buffer
	exit    int // what the command in hand should exit with
}

// Follow saves a page's YAML and runs its unmarked commands, in order and in a
// new home, until one fails. The tapir that it runs is the one on PATH.
//
// A page's scene, such as docs/farm.md.txtar in m.Scenes, has the files that it
// takes for granted, and a script that is run first. A variable that the script
// sets takes the place of an argument of that name, such as BATCH. The scene
// common.txtar comes before every page's.
func (m Manual) Follow(t testing.TB, p Page) (err error) {
	r := &reader{Manual: m, world: newWorld(t, m.Scenes)}
	r.shell, err = interp.New(interp.Dir(r.home), interp.Env(r.variables), interp.Params("-u"),
		interp.StdIO(nil, &r.printed, &r.printed), interp.OpenHandler(r.open),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return r.exec }))
	if err != nil {
		return err
	}
	for _, scene := range []string{"common", p.Path} {
		if err := r.setScene(filepath.Join(m.Scenes, scene+".txtar")); err != nil {
			return err
		}
	}
	return r.follow(p)
}

func (r *reader) setScene(path string) error {
	scene, err := txtar.ParseFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := txtar.Write(scene, r.home); err != nil {
		return err
	}
	return r.follow(Page{Path: path, blocks: []block{{text{1, string(scene.Comment)}, "sh"}}})
}

func (r *reader) follow(p Page) error {
	for _, b := range p.blocks {
		b.body = strings.ReplaceAll(b.body, pageHome, r.home)
		if b.language == "yaml" {
			if err := r.save(b.body); err != nil {
				return p.at(b.line, err)
			}
		}
		commands, err := b.commands()
		if err != nil {
			return p.at(b.line, err)
		}
		for _, c := range slices.DeleteFunc(commands, func(c command) bool { return c.marked }) {
			if err := r.run(c); err != nil {
				return p.at(c.line, err)
			}
		}
	}
	return nil
}

var (
	fileName  = regexp.MustCompile(`^# (\w[\w/-]*/[\w-]+\.yaml)\n`)
	sopKey    = regexp.MustCompile(`(?m)^steps:`)
	policyKey = regexp.MustCompile(`(?m)^(rules|off_limits|hide):`)
	baseURL   = regexp.MustCompile(`base_url: *\S+`)
)

// save puts a file where Tapir looks for it, an SOP in NAME.yaml, and one that begins with its path there.
func (r *reader) save(yaml string) error {
	folder := r.env["TAPIR_HOME"]
	write := func(path ...string) error {
		return errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(path...), []byte(yaml), 0o600))
	}
	switch named := fileName.FindStringSubmatch(yaml); {
	case named != nil:
		return errors.Join(os.MkdirAll(filepath.Join(r.home, filepath.Dir(named[1])), 0o700), write(r.home, named[1]))
	case sopKey.MatchString(yaml):
		s, err := sop.Parse("the SOP", []byte(yaml))
		if err != nil {
			return err
		}
		return write(r.home, s.Name+".yaml")
	case policyKey.MatchString(yaml):
		written := write(folder, policy.File)
		_, err := policy.Load(folder)
		return errors.Join(written, err)
	}
	yaml = baseURL.ReplaceAllString(yaml, "base_url: "+r.model(nil).URL+"/v1")
	written := write(folder, config.File)
	_, err := config.Load(folder)
	return errors.Join(written, err)
}

func (r *reader) run(c command) error {
	found, err := calls(c.stmt, variables{})
	if err != nil {
		return err
	}
	for _, args := range found {
		r.find(args[0]) // here, since a pipeline's goroutine can't skip the test
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	r.printed.Reset()
	r.exit = c.exit
	if err := r.shell.Run(ctx, c.stmt); err != nil {
		return fmt.Errorf("%w\n%s", err, &r.printed)
	}
	rest := r.printed.String()
	for _, line := range c.output {
		line = strings.TrimSuffix(strings.TrimSpace(line), "...")
		_, after, printed := strings.Cut(rest, line)
		if !printed {
			return fmt.Errorf("it doesn't print %q, but:\n%s", line, &r.printed)
		}
		rest = after
	}
	return nil
}

var capitals = regexp.MustCompile(`^[A-Z]+$`)

// exec ends the script at a wrong exit code, so that no || or pipe can hide one.
func (r *reader) exec(ctx context.Context, args []string) error {
	call := interp.HandlerCtx(ctx)
	if args = slices.Clone(asInstalled(args)); r.leftToCI(args) {
		return nil
	}
	for i, arg := range args {
		if value := call.Env.Get(arg); capitals.MatchString(arg) && value.IsSet() {
			args[i] = value.String()
		}
	}
	result, err := r.start(ctx, call, args)
	if err != nil {
		return err
	}
	if result.exit != r.exit {
		return fmt.Errorf("%s exits %d, not %d:\n%s", strings.Join(args, " "), result.exit, r.exit, result.said)
	}
	if call.Stdout == &r.printed { // a terminal shows both streams, where a pipe or a file gets one
		r.printed.WriteString(result.said)
		return nil
	}
	_, err = call.Stdout.Write(result.stdout)
	return err
}

func (r *reader) open(ctx context.Context, path string, flag int, mode os.FileMode) (io.ReadWriteCloser, error) {
	if err := r.confine(interp.HandlerCtx(ctx).Dir, path); err != nil {
		return nil, err
	}
	return interp.DefaultOpenHandler()(ctx, path, flag, mode)
}
