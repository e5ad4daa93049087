//go:build unix

package soak

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/internal/test/modeltest"
)

// A moment is a point of a run at which a fault can strike.
type moment int

const (
	reading   moment = 1 << iota // a command or a request to the helper has arrived
	acting                       // so has one that will make an input whatever the screen is by then
	acted                        // an input has taken effect, and is not yet answered
	thinking                     // the model has a question
	asking                       // so has the user
	reporting                    // an event is out

	anyMoment = reading | acting | acted | thinking | asking | reporting
	// A screen that changes just as an input is on its way can't be noticed by any program.
	noticeable = anyMoment &^ acting
)

// A fault is something that goes wrong once.
type fault struct {
	name string
	at   moment
	// cuts says that Tapir may be left with no way to tidy the phone until its next start.
	cuts   bool
	strike func(*trial, *rand.Rand)
}

// An outage is ridden out if it is under 45 s, and a missing phone waited for for 3 s.
func outage(r *rand.Rand) time.Duration {
	return pick[time.Duration](r, 1, 1, 2, 10, 30, 90) * time.Second
}

var linkFaults = []fault{
	{"unplugged", anyMoment, true, func(t *trial, r *rand.Rand) {
		t.server.Unplug(t.serial)
		t.mendAfter(outage(r), func() { t.server.Plug(t.serial, t) })
	}},
	{"offline", anyMoment, true, func(t *trial, r *rand.Rand) {
		t.server.SetState(t.serial, "offline")
		t.mendAfter(outage(r), func() { t.server.SetState(t.serial, wire.Online) })
	}},
	{"adb server restart", anyMoment, true, func(t *trial, r *rand.Rand) {
		t.down.Store(true)
		t.server.Unplug(t.serial)
		away := outage(r)
		t.mendAfter(away, func() { t.down.Store(false) })
		t.mendAfter(away+time.Second, func() { t.server.Plug(t.serial, t) }) // a new server has yet to find its phones
	}},
	{"hung command", reading | acting, true, func(t *trial, _ *rand.Rand) { t.hang = true }},
}

var phoneFaults = []fault{
	{"app crash", noticeable, false, func(t *trial, _ *rand.Rand) { t.apps.Crash() }},
	{"app not responding", noticeable, false, func(t *trial, _ *rand.Rand) { t.apps.Hang() }},
	{"incoming call", noticeable, false, func(t *trial, _ *rand.Rand) { t.apps.Ring("202-555-0199") }},
	{"rotation", noticeable, false, func(t *trial, _ *rand.Rand) { t.apps.Edit(func(s *apps.State) { s.UI.Rotation ^= 1 }) }},
}

var helperFault = fault{"dying helper", anyMoment, false, func(t *trial, _ *rand.Rand) {
	if pid := t.helperPID.Load(); pid > 0 {
		t.phone.Shell("kill -9 " + strconv.FormatInt(pid, 10))
	}
}}

var modelFaults = []fault{
	{"model error", thinking, false, func(t *trial, r *rand.Rand) {
		status := pick(r, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusServiceUnavailable)
		for range 1 + r.IntN(4) {
			t.replies = append(t.replies, modeltest.Reply{Status: status, Text: "busy", RetryAfter: "0"})
		}
	}},
	{"model garbage", thinking, false, func(t *trial, r *rand.Rand) {
		for range 1 + r.IntN(3) {
			t.replies = append(t.replies, modeltest.Reply{Text: pick(r,
				"", "Done!", "\x00\xff\x1b[2J", "[]", `{"status":"done"`, `{"status":"done"}`, `{"status":"act","subgoals":[]}`,
				`<think>{"status":"act","subgoals":["press enter"]}`, `{"status":"act","subgoals":["tap \"Xyzzy\""]}`)})
		}
	}},
	{"early claim of success", thinking, false, func(t *trial, _ *rand.Rand) {
		t.replies = append(t.replies, t.claim())
	}},
}

var hostFaults = []fault{
	{"full disk", anyMoment, true, func(t *trial, _ *rand.Rand) {
		if t.recorded < 0 { // it may strike twice, and the disk has been full since the first
			t.recorded = len(t.events)
		}
		limitFiles(0)
	}},
	{"stop", anyMoment, false, func(t *trial, _ *rand.Rand) {
		t.stopped = time.Now()
		t.stop()
	}},
}

var killFault = fault{"SIGKILL", anyMoment, true, func(t *trial, _ *rand.Rand) {
	t.killed = true
	t.stop()
}}

// limitFiles has the kernel refuse this process any write beyond size bytes into a file.
func limitFiles(size uint64) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)
	if limit.Cur = min(size, limit.Max); err == nil {
		err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)
	}
	if err != nil {
		panic(err)
	}
}

// A mine is a fault that lies in wait: it strikes at the first moment that suits
// it, once its step has begun and some more moments have passed.
type mine struct {
	fault
	step, moments int
	rand          *rand.Rand
	struck        bool
}

// lay puts a third of the mines in the step that commits, where most is at stake.
func lay(r *rand.Rand, f fault, steps int) *mine {
	m := &mine{fault: f, step: r.IntN(steps + 1), moments: r.IntN(12), rand: rand.New(rand.NewPCG(r.Uint64(), 0))}
	if r.IntN(3) == 0 {
		m.step, m.moments = steps, r.IntN(9)
	}
	if f.at == thinking {
		m.moments = 0
	}
	return m
}
