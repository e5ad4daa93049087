package farm

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

// megabytes reads a line of Linux's account of this process, such as its peak resident size.
func megabytes(b *testing.B, name string) float64 {
	status, _ := os.ReadFile("/proc/self/status")
	found := regexp.MustCompile(name + `:\s*(\d+) kB`).FindSubmatch(status)
	if found == nil {
		b.Skip("memory is measured only on Linux")
	}
	kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
	return kilobytes / 1024
}

// slowPlanner is a suite whose every task gets a planner that thinks for a second before each reply.
type slowPlanner struct{ replies []string }

func (s slowPlanner) Start(context.Context, Task, Device) (Trial, error) {
	script := modeltest.Say(s.replies...)
	return Trial{Options: func(o *agent.Options) {
		o.Own.Model = modelFunc(func(ctx context.Context, r models.Request) (models.Reply, error) {
			time.Sleep(time.Second)
			return script.Generate(ctx, r)
		})
	}}, nil
}

// The ideal is that every phone waits for its model all the time, and nothing else takes any.
func BenchmarkSixtyFourPhones(b *testing.B) {
	const phones, rounds = 64, 5
	replies := []string{act("open Settings"), act(`tap "Display"`), act(`turn on "Dark theme"`), `{"status":"done","evidence":"\"Dark theme\" on"}`}
	runner := scripted(b, nil)
	runner.Suite, runner.Agent.Benchmark = slowPlanner{replies}, true
	before := megabytes(b, "VmRSS")
	for b.Loop() {
		batch := begin(b, b.TempDir(), numbered(phones*rounds, "make it dark"))
		err := Farm{Pool: Virtuals(phones), Run: runner.Run}.Work(b.Context(), batch)
		if summary, _ := batch.Summary(b.Context()); err != nil || summary.Succeeded != batch.Tasks {
			b.Fatalf("%v: %+v", err, summary)
		}
	}
	b.ReportMetric(100*float64(b.N*rounds*len(replies))/b.Elapsed().Seconds(), "%-of-ideal")
	b.ReportMetric((megabytes(b, "VmHWM")-before)/phones, "MB/phone")
}

func BenchmarkCoordinatorMemory(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var peak atomic.Uint64
			sample := func(r Result) {
				if i, _ := strconv.Atoi(r.ID); i%100 == 0 {
					var stats runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&stats)
					peak.Store(max(peak.Load(), stats.HeapAlloc))
				}
			}
			for b.Loop() {
				batch := begin(b, b.TempDir(), numbered(n, "turn on dark theme"))
				if err := (Farm{Pool: stubs("a", "b", "c", "d"), Run: succeed, OnResult: sample}).Work(b.Context(), batch); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(peak.Load())/(1<<20), "MB-live-heap")
			b.ReportMetric(megabytes(b, "VmRSS"), "MB-resident")
		})
	}
}
