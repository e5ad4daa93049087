package doctest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/interp"

	"github.com/tapir/tapir/internal/farm/temporal/temporaltest"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/realadb"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
)

// The manual's examples, which the world makes true.
const (
	phoneSerial    = "R58M123ABC"
	emulatorSerial = "emulator-5554"
	wirelessHost   = "192.168.1.20" // on the virtual ADB server, which dials nothing
	simAddr        = "127.0.0.1:5655"
	temporalAddr   = "localhost:7233"
	bankPassword   = "correct-horse-42"
)

// programs are all that a page can run.
var programs = []string{"tapir", "adb", "temporal", "curl", "cat", "cp", "mkdir"}

// world is a home, phones and servers that belong to one test.
type world struct {
	t         testing.TB
	home      string
	plans     []txtar.File
	env       map[string]string // every program's
	variables variables         // the shell's
	paths     map[string]string // of the programs that were found
	servers   map[string]string // the test's own addresses, by the manual's
	adb       *realadb.Server
}

func newWorld(t testing.TB, scenes string) *world {
	needTerminal(t)
	plans, err := txtar.ParseFile(filepath.Join(scenes, "plans.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	phone := simtest.Direct(t, android.Options{Serial: phoneSerial})
	phone.Another(android.Options{Serial: emulatorSerial})
	phone.Server.Offer(wirelessHost+":41234", wire.Wireless{Device: phone.Phone, PairAddr: wirelessHost + ":37000", PairCode: "123456"})
	home := t.TempDir()
	return &world{
		t: t, home: home, plans: plans.Files, variables: variables{"HOME": home}, paths: map[string]string{}, servers: map[string]string{},
		env: map[string]string{
			"HOME": home, "TMPDIR": home, "TAPIR_HOME": filepath.Join(home, ".config", "tapir"),
			"ADB_SERVER_SOCKET": "tcp:" + phone.Addr, "ANDROID_SERIAL": phoneSerial,
			"GORACE": "atexit_sleep_ms=0", "GOCOVERDIR": os.Getenv("GOCOVERDIR"), // for go test -race and -cover
		},
	}
}

// find skips the test if a program isn't installed.
func (w *world) find(program string) {
	if slices.Contains(programs, program) {
		w.paths[program] = testenv.Program(w.t, program)
	}
}

// start runs a program, with servers on ports of the test's own in place of the usual ones.
func (w *world) start(ctx context.Context, call interp.HandlerContext, args []string) (result, error) {
	path := w.paths[args[0]]
	if path == "" {
		return result{}, fmt.Errorf("neither this test nor CI runs %q: if none can, say why in a comment, as one of: %s",
			strings.Join(args, " "), strings.Join(marks, ", "))
	}
	env := maps.Clone(w.env)
	for name, value := range call.Env.Each {
		if value.Exported && strings.HasPrefix(name, "TAPIR_") {
			env[name] = value.String()
		}
	}
	if err := w.confine(call.Dir, append([]string{env["TAPIR_HOME"]}, args...)...); err != nil {
		return result{}, err
	}
	args, err := w.readdress(args)
	if err != nil {
		return result{}, err
	}
	switch {
	case begins(args, "temporal", "server", "start-dev"):
		return result{}, w.startTemporal(path)
	case args[0] == "temporal":
		return result{}, fmt.Errorf("%q would reach Temporal's usual port", args)
	case args[0] == "adb":
		return w.runADB(ctx, call, path, args[1:])
	case args[0] == "curl":
		args = append(args, "--fail", "--silent", "--show-error")
	case args[0] == "tapir":
		args = append(args, anyPort(args)...)
		maps.Copy(env, w.model(args).Env())
	}
	cmd := exec.Command(path, args[1:]...)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return w.attend(ctx, call, cmd)
}

func anyPort(args []string) []string {
	switch {
	case slices.Contains(args, "serve"):
		return []string{"--port", "0"}
	case slices.Contains(args, "sim") && !slices.Contains(args, "--reset"):
		return []string{"--listen", "127.0.0.1:0"}
	}
	return nil
}

// confine refuses a word that, as a path from dir, would lead out of the home.
func (w *world) confine(dir string, words ...string) error {
	for _, word := range words {
		path := word[strings.LastIndexAny(word, "=:")+1:]
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if within, err := filepath.Rel(w.home, path); (err != nil || !filepath.IsLocal(within)) && word != os.DevNull && !address.MatchString(word) {
			return fmt.Errorf("%s is outside %s, the only folder that a page may use", word, pageHome)
		}
	}
	return nil
}

var address = regexp.MustCompile(`^(?:--[\w-]+=)?(?:\w+://([^/\s]+)|([\w.-]+:\d{3,5})$)`)

// readdress refuses an address unless the page has started a server there.
func (w *world) readdress(args []string) ([]string, error) {
	for i, arg := range args {
		found := address.FindStringSubmatch(arg)
		if found == nil || args[0] == "tapir" && i == 2 && (args[1] == "pair" || args[1] == "connect") {
			continue
		}
		host := found[1] + found[2]
		if w.servers[host] == "" {
			return nil, fmt.Errorf("the page has started no server at %s", host)
		}
		args[i] = strings.Replace(arg, host, w.servers[host], 1)
	}
	return args, nil
}

func (w *world) startTemporal(path string) error {
	server, err := temporaltest.Start(path)
	if err != nil {
		return err
	}
	w.t.Cleanup(server.Stop)
	w.servers[temporalAddr] = server.Addr
	return nil
}

func (w *world) runADB(ctx context.Context, call interp.HandlerContext, path string, args []string) (_ result, err error) {
	if w.adb == nil {
		if w.adb, err = realadb.Start(path, w.home); err != nil {
			return result{}, err
		}
		w.t.Cleanup(w.adb.Close)
	}
	return w.attend(ctx, call, realadb.Command(ctx, path, w.home, w.adb.Addr, args...))
}

// model serves the Ollama models that a command names. If plans.txtar has its
// instruction, there is also one that Tapir would choose, and they follow that
// plan. Otherwise a planner gives up, and an actor taps the middle of the screen.
func (w *world) model(args []string) *modeltest.Server {
	tags := []modeltest.Tag{{Name: "embedder", Capabilities: []string{"embedding"}}}
	script := modeltest.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Asks("status") {
			return modeltest.Reply{Text: `{"status":"give_up","message":"plans.txtar has no plan for this"}`}
		}
		return modeltest.Reply{Text: `{"action":"tap","x":500,"y":500}`}
	})
	for _, arg := range args {
		if name, ok := strings.CutPrefix(arg, "ollama:"); ok {
			tags = append(tags, modeltest.Tag{Name: name, Capabilities: []string{"completion", "vision"}})
		}
		if i := slices.IndexFunc(w.plans, func(plan txtar.File) bool { return plan.Name == arg }); i >= 0 {
			tags = append(tags, modeltest.Tag{Name: "scripted", Size: "8B"})
			script = modeltest.Capable(modeltest.Say(strings.Split(strings.TrimSpace(string(w.plans[i].Data)), "\n")...))
		}
	}
	return modeltest.Start(w.t, script, tags...)
}
