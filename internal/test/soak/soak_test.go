//go:build unix

package soak

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
)

var (
	runs  = flag.Int("runs", 120, "runs in one process, on a virtual clock")
	kills = flag.Int("kills", 12, "runs in processes of their own, which are killed")
	seed  = flag.Uint64("seed", 1, "chooses the jobs, the faults and their moments")
)

// roleVariable tells this program, when it has started itself, what to be.
const roleVariable = "TAPIR_SOAK_ROLE"

const (
	longestRun  = 10 * time.Minute
	longestStop = 5 * time.Second
	thinkingFor = 2 * time.Second
)

func TestFaultsAtRandomPointsBreakNoInvariant(t *testing.T) {
	t.Parallel()
	if os.Getenv(roleVariable) == "soak" {
		synctest.Test(t, soak)
		return
	}
	// A full disk is played by a limit on the whole process, and "go test" has this one write files.
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-runs=", *runs), fmt.Sprint("-seed=", *seed))
	cmd.Env = append(os.Environ(), roleVariable+"=soak", "TMPDIR="+t.TempDir(), "GOGC=1000")
	if deadline, ok := t.Deadline(); ok { // so that it says where it hangs
		cmd.Args = append(cmd.Args, fmt.Sprint("-test.timeout=", time.Until(deadline)*9/10))
	}
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}

// soak keeps its agents open throughout, as the console and the farm do. Time is
// virtual, so the product's own time-outs apply, and waiting costs nothing.
func soak(t *testing.T) {
	s := virtualStand(t)
	agents := s.openAgents(t)

	var total tally
	var first, last usage
	var slowest, slowestStop time.Duration
	for n := 1; n <= *runs; n++ {
		r := rand.New(rand.NewPCG(*seed, uint64(n)))
		trial := s.randomTrial(r)
		trial.calls = r.IntN(6) == 0
		for range pick(r, 0, 1, 1, 1, 1, 1, 2, 2, 2, 3) {
			trial.mines = append(trial.mines, lay(r, pick(r, trial.possible(linkFaults, phoneFaults, hostFaults)...), len(trial.steps)))
		}
		a, task, began := agents[trial.helper][trial.way], trial.task(), time.Now()
		task.OnEvent = trial.hear
		result := trial.runOn(t, a, task)
		limitFiles(math.MaxInt64)

		trial.mu.Lock()
		slowest = max(slowest, time.Since(began))
		if !trial.stopped.IsZero() {
			slowestStop = max(slowestStop, time.Since(trial.stopped))
		}
		if time.Since(began) >= longestRun || !trial.stopped.IsZero() && time.Since(trial.stopped) > longestStop {
			trial.breach(hangs, "it took %s", time.Since(began))
		}
		trial.mu.Unlock()
		trial.judge(result, func(task agent.Task) agent.Result { return trial.runOn(t, a, task) })
		total.add(t, fmt.Sprint("run ", n), trial, result)

		time.Sleep(8 * 24 * time.Hour) // a helper that died is not tried again for a week
		if n == *runs/4 {
			first = measure(t)
		}
	}
	last = measure(t)
	total.report(t, slices.Concat(linkFaults, phoneFaults, modelFaults, hostFaults, []fault{helperFault})...)
	t.Logf("the longest run took %s, and the longest stop %s\nafter a quarter of the runs: %+v\nafter all: %+v", slowest, slowestStop, first, last)
	// Each agent's pool may have opened one more connection to the database.
	if last.Goroutines > first.Goroutines || last.Files > first.Files+2*len(ways)*2 || last.HeapKiB > first.HeapKiB+1024 {
		t.Errorf("%s: from %+v to %+v", grows, first, last)
	}
	checkHome(t, s.home, 1)
}

// virtualStand has a phone that takes as long as a real one might.
func virtualStand(t *testing.T) *stand {
	s := newStand(t.TempDir(), "soaked", apps.Options{KeyboardDelay: 300 * time.Millisecond})
	s.delays, s.helperDelays = android.Typical(), helper.Assumed(1)
	// The clock stands while a pipeline runs, and while a fault runs a command of its own.
	s.trip, s.delays.Command, s.delays.Service = s.delays.Command, 0, 0
	s.newTrial(job{}, spelledOut, "off")
	return s
}

func (t *trial) runOn(test *testing.T, a *agent.Agent, task agent.Task) agent.Result {
	ctx, cancel := context.WithTimeout(test.Context(), longestRun)
	defer cancel()
	t.mu.Lock()
	t.stop = cancel
	t.mu.Unlock()
	result, err := a.Run(ctx, task)
	if err != nil {
		test.Fatal(err)
	}
	return result
}

func (w way) options(o agent.Options) agent.Options {
	if o.Memory = "off"; w == remembered {
		o.Memory = "on"
	}
	if w == planned { // so that code's own check of a claim is soaked too
		o.Reviewer, o.Allow = "none", []lowlevel.Kind{lowlevel.Unreviewed}
	}
	if w == spelledOut || w == searched {
		o.Model, o.Own.Model = "builtin", nil
	}
	return o
}

func (s *stand) openAgents(t *testing.T) map[string]map[way]*agent.Agent {
	agents := map[string]map[way]*agent.Agent{"off": {}, "auto": {}}
	for mode := range agents {
		for _, w := range ways {
			agents[mode][w] = open(t, s.options(w, mode))
		}
	}
	return agents
}

func (s *stand) options(w way, helperMode string) agent.Options {
	return w.options(agent.Options{
		Server: "in-memory:" + s.home, Device: s.serial, Home: s.home, Helper: helperMode, User: s,
		Own: agent.Parts{Dial: s.dial, Model: s, Traits: models.Traits{Name: "scripted", Local: true}},
	})
}

func open(t *testing.T, o agent.Options) *agent.Agent {
	a, err := agent.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return a
}

func (s *stand) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if s.down.Load() || ctx.Err() != nil {
		return nil, syscall.ECONNREFUSED
	}
	near, far := net.Pipe()
	go s.serve(far)
	return near, nil
}

func (s *stand) Ask(_ context.Context, q privacy.Question) (privacy.Answer, error) {
	return s.current.Load().answer(q.Kinds), nil
}

func (s *stand) Generate(ctx context.Context, r models.Request) (models.Reply, error) {
	reply := modeltest.PassingTheTrial(s.current.Load().think)(modeltest.Request{Prompt: r.Prompt, Schema: r.Schema})
	select {
	case <-time.After(thinkingFor):
	case <-ctx.Done():
		return models.Reply{}, ctx.Err()
	}
	if reply.Status != 0 {
		return models.Reply{}, problem.New(problem.Model, "the server answered %d", reply.Status)
	}
	return models.Reply{Text: reply.Text}, nil
}

// usage is what this process holds while no run is in progress.
type usage struct{ Goroutines, Files, HeapKiB int }

func measure(t *testing.T) usage {
	synctest.Wait()
	album = android.Album{} // the virtual phone's, which has its own bound
	runtime.GC()
	runtime.GC() // pools are emptied by the second
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	dir, err := os.Open("/dev/fd")
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	files, err := dir.Readdirnames(0)
	if err != nil {
		t.Fatal(err)
	}
	return usage{runtime.NumGoroutine(), len(files), int(heap.HeapAlloc >> 10)}
}
