package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tapir/tapir/internal/farm/emulator/emulatortest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"tapir":    func() { os.Exit(Main(os.Args[1:])) },
		"emulator": func() { os.Exit(emulatortest.Main()) },
	})
}

// TestScripts runs testdata/*.txtar, each with an empty home and a model server
// of its own. Beside testscript's commands there are:
//
//	androidworld              serve AndroidWorld at $SERVER, over the phone $SERIAL
//	exits CODE tapir ARG...   run, and require that exit code
//	model REPLY...            have ollama:scripted give these replies in order
//	phones SERIAL[=STATE]...  serve these phones on an ADB server
//	emulators                 let the stand-in emulator run, on ports from $PORT
//	temporal                  start a Temporal server at $TEMPORAL, or skip
//	stored FORMAT             fill the home with what that format stored
//	needs PROGRAM...          skip the rest unless these are installed
//	shared PATH               set $DATA to that path in the recorded data, or skip
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values["t"] = env.T()
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("TAPIR_HOME", filepath.Join(env.WorkDir, "home"))
			// An Ollama with nothing to pick, so that none on this machine is reached.
			idle := modeltest.Start(t, modeltest.Say(""), modeltest.Tag{Name: "embedder", Capabilities: []string{"embedding"}})
			env.Setenv("OLLAMA_HOST", idle.URL)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"androidworld": androidWorld(t),
			"exits":        exits,
			"phones":       phones(t),
			"emulators":    emulators(t),
			"temporal":     temporalServer(t),
			"model": func(ts *testscript.TestScript, _ bool, replies []string) {
				for name, value := range modeltest.Start(t, modeltest.Say(replies...)).Env() {
					ts.Setenv(name, value)
				}
			},
			"stored": func(ts *testscript.TestScript, _ bool, format []string) {
				ts.Check(os.CopyFS(ts.Getenv("TAPIR_HOME"), os.DirFS(filepath.Join("testdata", "stored", format[0]))))
			},
			"needs": func(ts *testscript.TestScript, _ bool, programs []string) {
				for _, program := range programs {
					testenv.Program(scriptTest{t, ts.Value("t").(testscript.T)}, program)
				}
			},
			"shared": func(ts *testscript.TestScript, _ bool, path []string) {
				ts.Setenv("DATA", testenv.Data(scriptTest{t, ts.Value("t").(testscript.T)}, path...))
			},
		},
	})
}

// scriptTest ends the one script, where its testing.TB would end them all.
type scriptTest struct {
	testing.TB
	script testscript.T
}

func (s scriptTest) Skipf(format string, args ...any)  { s.script.Skip(fmt.Sprintf(format, args...)) }
func (s scriptTest) Fatalf(format string, args ...any) { s.script.Fatal(fmt.Sprintf(format, args...)) }

func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exited, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exited.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}
