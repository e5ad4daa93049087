package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"slices"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
)

// Status is how a test ended.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Flaky   Status = "flaky"   // it failed, and then passed
	Failed  Status = "failed"  // the app didn't do what the test says
	Error   Status = "error"   // the test couldn't be tried
	Skipped Status = "skipped" // it wasn't reached
)

// Try is one go at a test. Its Result is that of the run that failed, or else the test's own,
// but its Seconds include the set-up and the tear-down.
type Try struct {
	agent.Result
	Device string `json:"device,omitempty"`
	Phase  string `json:"phase,omitempty"` // setup or teardown, if it failed there
	Step   string `json:"step,omitempty"`  // the last that was made, if it failed
	Crash  string `json:"crash,omitempty"` // the app's log

	log          []string // a line for each step
	screenshot   []byte   // a PNG
	irreversible bool     // it has paid or sent
}

func (t Try) failed() bool { return t.Outcome == agent.Failed || t.Outcome == agent.Unverified }

// Verdict is a test with its tries, in order.
type Verdict struct {
	Test
	Tries []Try
}

// Last is the try that decides. It has no outcome if there was none.
func (v Verdict) Last() Try {
	if len(v.Tries) == 0 {
		return Try{}
	}
	return v.Tries[len(v.Tries)-1]
}

// Status sums the tries up.
func (v Verdict) Status() Status {
	switch last := v.Last(); {
	case v.Broken != nil:
		return Error
	case last.Outcome == "":
		return Skipped
	case last.failed():
		return Failed
	case last.Outcome != agent.Done:
		return Error
	case slices.ContainsFunc(v.Tries, Try.failed):
		return Flaky
	}
	return Passed
}

// Reason says why a test didn't pass, or didn't at first.
func (v Verdict) Reason() string {
	switch v.Status() {
	case Flaky:
		return v.Tries[slices.IndexFunc(v.Tries, Try.failed)].Reason
	case Error:
		if v.Broken != nil {
			return v.Broken.Error()
		}
	}
	return v.Last().Reason
}

// MarshalJSON writes the verdict as an event of --json.
func (v Verdict) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Event string `json:"event"`
		Test
		Status Status `json:"status"`
		Reason string `json:"reason"`
		Tries  []Try  `json:"tries"`
	}{"test", v.Test, v.Status(), v.Reason(), append([]Try{}, v.Tries...)})
}

// Runner runs tests. Each of its functions may be nil, and they are called one at a time.
type Runner struct {
	Retries int // of a test that fails

	OnTry     func(v Verdict)   // a try is about to begin; only on one phone
	OnEvent   func(agent.Event) // only on one phone
	OnVerdict func(Verdict)
	OnNotice  func(string) // about a phone of the farm
}

// Pending gives each test a verdict with no tries, for a runner to fill in.
func Pending(tests []Test) []Verdict {
	verdicts := make([]Verdict, len(tests))
	for i, t := range tests {
		verdicts[i].Test = t
	}
	return verdicts
}

// OnPhone runs the tests in order on one agent's phone, until the user stops one.
func (r Runner) OnPhone(ctx context.Context, a *agent.Agent, verdicts []Verdict) {
	for i := range verdicts {
		v := &verdicts[i]
		for r.due(*v, false) {
			call(r.OnTry, *v)
			v.try(ctx, a, r.OnEvent)
		}
		if call(r.OnVerdict, *v); v.Last().Outcome == agent.Cancelled {
			return
		}
	}
}

// due reports whether a test is to have a try, or another. One that has paid or sent
// gets another only if that was on a disposable phone, where nothing outlives the test.
func (r Runner) due(v Verdict, disposable bool) bool {
	if v.Last().irreversible && !disposable {
		return false
	}
	failures := 0
	for _, try := range v.Tries {
		if try.failed() {
			failures++
		}
	}
	return v.Broken == nil && (len(v.Tries) == 0 || v.Last().failed() && failures <= r.Retries)
}

func call[T any](f func(T), with T) {
	if f != nil {
		f(with)
	}
}

// try runs the set-up, the test if that worked, and the tear-down whatever came of those.
func (v *Verdict) try(ctx context.Context, a *agent.Agent, onEvent func(agent.Event)) {
	var decisive Try
	var seconds float64
	var irreversible bool
	run := func(task agent.Task, phase string) Try {
		try, err := attempt(ctx, a, task, onEvent)
		if problem.ClassOf(err) == problem.Usage && v.Broken == nil {
			v.Broken = err
		}
		try.Phase, seconds, irreversible = phase, seconds+try.Seconds, irreversible || try.irreversible
		return try
	}
	ready := true
	for i := 0; ready && i < len(v.before); i++ {
		decisive = run(v.before[i], setUp)
		ready = decisive.Outcome == agent.Done
	}
	if ready {
		decisive = run(v.task, "")
	}
	for _, task := range v.after {
		if ctx.Err() != nil || decisive.Outcome == agent.DeviceError {
			break
		}
		if try := run(task, tearDown); try.Outcome != agent.Done && decisive.Outcome == agent.Done {
			decisive = try
		}
	}
	decisive.Seconds, decisive.irreversible = seconds, irreversible
	v.Tries = append(v.Tries, decisive)
}

// attempt makes one run, and keeps what would explain its failure.
func attempt(ctx context.Context, a *agent.Agent, task agent.Task, onEvent func(agent.Event)) (try Try, err error) {
	task.OnEvent = func(e agent.Event) {
		try.hear(e)
		call(onEvent, e)
	}
	if try.Result, err = a.Run(ctx, task); err != nil {
		try.Result = present.Unstarted(err)
	}
	if try.Outcome == agent.Done {
		try.Step, try.log = "", nil
	}
	return try, err
}

func (t *Try) hear(e agent.Event) {
	switch e.Type {
	case agent.EventStart:
		t.Device = e.Device
	case agent.EventSubgoal:
		t.Step, t.log = e.Subgoal, append(t.log, fmt.Sprintf("%2d. %s", e.Step, e.Subgoal))
	case agent.EventStep:
		if e.Skipped {
			t.log = append(t.log, "    skipped")
		}
	case agent.EventGate:
		paysOrSends := slices.Contains(e.Gate.Kinds, lowlevel.Pay) || slices.Contains(e.Gate.Kinds, lowlevel.Send)
		t.irreversible = t.irreversible || paysOrSends && (e.Gate.Allowed || e.Gate.ByHand)
	case agent.EventCrash:
		t.Crash = e.Message
	case agent.EventFailure:
		t.screenshot = encodePNG(e.Screen.Image)
	}
}

// encodePNG keeps a picture small while the other tests run. It returns nil for none.
func encodePNG(picture image.Image) []byte {
	var b bytes.Buffer
	if picture == nil || png.Encode(&b, picture) != nil {
		return nil
	}
	return b.Bytes()
}
