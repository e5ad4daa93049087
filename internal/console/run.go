package console

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/erase"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/redact"
)

// order is a request for a run: one of an instruction, subgoals, an SOP's name and a run to resume.
type order struct {
	Instruction string            `json:"instruction"`
	Subgoals    []string          `json:"subgoals"`
	SOP         string            `json:"sop"`
	Version     int               `json:"version"` // that the SOP must still be at; 0 for any
	Resume      string            `json:"resume"`
	Values      map[string]string `json:"values"`
}

func (c *Console) taskFor(ctx context.Context, o order) (task agent.Task, err error) {
	task = agent.Task{Instruction: strings.TrimSpace(o.Instruction), Subgoals: o.Subgoals, Values: o.Values, Resume: o.Resume}
	given := slices.DeleteFunc([]int{len(task.Instruction), len(o.Subgoals), len(o.SOP), len(o.Resume)}, func(n int) bool { return n == 0 })
	if len(given) != 1 {
		return task, refuse(http.StatusBadRequest, "a run needs one of instruction, subgoals, sop and resume")
	}
	if o.Resume != "" {
		run, err := c.journal.Run(ctx, o.Resume)
		if task.Resume = run.ID; err != nil {
			return task, err
		}
	}
	if o.SOP != "" {
		versions, err := c.memory.SOP(ctx, o.SOP)
		if err != nil {
			return task, err
		}
		if now := versions[0].Version; o.Version != 0 && o.Version != now {
			return task, refuse(http.StatusConflict, "%s has become version %d since you opened it\n  Reload to see what would run.", o.SOP, now)
		}
		task.SOP = &versions[0].SOP
		if task.Instruction, err = task.SOP.Fill(o.Values); err != nil {
			return task, err
		}
	}
	if err := checkLength("instruction", title(task)); err != nil {
		return task, err
	}
	return task, task.Check()
}

func title(task agent.Task) string {
	if task.Resume != "" {
		return "carry on"
	}
	return task.Instruction + strings.Join(task.Subgoals, ", ")
}

func (c *Console) startRun(r *http.Request) (any, error) {
	begun, err := c.begin(r)
	return map[string]int{"seq": begun.seq}, err
}

// begin starts the run that a request orders.
func (c *Console) begin(r *http.Request) (begun begunRun, err error) {
	o, err := decode[order](r)
	if err != nil {
		return begun, err
	}
	task, err := c.taskFor(r.Context(), o)
	if err != nil {
		return begun, err
	}
	c.update(func(s *state) {
		switch {
		case c.life.Err() != nil:
			err = refuse(http.StatusServiceUnavailable, "the console is closing")
		case s.Running:
			err = errRunning()
		case s.Lesson != nil:
			err = errTeaching()
		default:
			ctx, stop := context.WithCancel(c.life)
			s.Running, c.stop = true, stop
			if next := c.earlier.Next(o.Instruction); next.Resume != "" {
				task = next
			}
			if task.SOP == nil {
				task.Earlier = c.earlier.Recap(ctx, c.journal)
			}
			c.log.add(map[string]string{"event": "task", "instruction": redact.Text(title(task))})
			begun = begunRun{seq: c.log.last(), stop: stop, ended: make(chan agent.Result, 1)}
			c.running.Go(func() {
				defer stop()
				result := c.carryOut(ctx, task)
				c.finish(result)
				begun.ended <- result
				_ = erase.Expired(c.life, c.options.Home) // the next command reports what keeps failing
			})
		}
	})
	return begun, err
}

func errRunning() error {
	return refuse(http.StatusConflict, "a run is in progress\n  Wait for it, or stop it.")
}

func (c *Console) carryOut(ctx context.Context, task agent.Task) agent.Result {
	c.phone.Lock() // a look may still be under way
	c.giveBack()
	err := c.connect()
	ag := c.agent
	c.phone.Unlock()

	var result agent.Result
	if err == nil {
		task.Images, task.OnEvent = true, c.hear
		result, err = ag.Run(ctx, task)
	}
	if err != nil {
		result = present.Unstarted(err)
	}
	return result
}

func (c *Console) hear(e agent.Event) {
	if e.Result != nil {
		return // finish sends it, once another run can start
	}
	c.update(func(s *state) {
		c.log.add(e)
		if e.Screen != nil {
			c.show(newFrame(*e.Screen))
		}
		switch e.Type {
		case agent.EventStart:
			s.Device = e.Device
		case agent.EventAction:
			s.Target = targetOf(e)
		case agent.EventGate:
			if c.stopAfterGate {
				c.stop()
			}
		case agent.EventStep:
			s.Target = nil
		}
	})
}

func (c *Console) finish(result agent.Result) {
	c.update(func(s *state) {
		c.log.add(agent.Event{Type: agent.EventResult, Result: &result})
		s.Running, s.Target, c.stop, c.stopAfterGate = false, nil, nil, false
		c.earlier = c.earlier.With(result)
	})
}

func (c *Console) stopRun(*http.Request) (any, error) {
	c.update(func(s *state) {
		if s.Question != nil && s.Question.ByHand != "" {
			c.reply(reply{Choice: "no"})
		} else if c.stop != nil {
			c.stop()
		}
	})
	return c.snapshot(), nil
}

func (c *Console) clearConversation(*http.Request) (_ any, err error) {
	c.update(func(s *state) {
		if s.Running {
			err = errRunning()
			return
		}
		s.Since, c.earlier = c.log.last(), nil
		c.log = eventLog{dropped: s.Since}
	})
	return c.snapshot(), err
}
