// Package console is the web console: a page and a JSON API over one agent.
package console

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/memory"
)

// Console serves one phone to the holders of its token.
type Console struct {
	Token string

	options agent.Options
	memory  *memory.Store
	journal *journal.Store
	routes  *http.ServeMux
	life    context.Context // of runs and actions, which outlast the request that began them
	end     context.CancelFunc
	running sync.WaitGroup

	// phone is held for each use of the phone outside a run, and guards these.
	// It is taken before mu.
	phone  sync.Mutex
	agent  *agent.Agent // nil until a phone is found
	hand   *agent.Takeover
	lesson *lesson
	looked time.Time

	mu      sync.Mutex
	state   state
	changed chan struct{} // closed, and replaced, at each change of the state or the log
	log     eventLog
	frames  frames
	stop    context.CancelFunc // of the run in progress
	earlier present.Conversation

	stopAfterGate bool // the run is to end once it has recorded what the user did by hand
}

// state is what a page needs besides the events. Its pointers lead to values that never change.
type state struct {
	Device   string     `json:"device"`
	Running  bool       `json:"running"`
	Hand     bool       `json:"hand"`    // the user has taken over
	Screen   int        `json:"screen"`  // the id of the latest; 0 for none
	Trouble  string     `json:"trouble"` // why the phone can't be seen
	Since    int        `json:"since"`   // events up to this seq have been cleared away
	Target   *nextTouch `json:"target"`
	Question *question  `json:"question"`
	Lesson   *progress  `json:"lesson"`
}

// Open makes a console, which answers the agent's questions itself. With no phone
// it still opens, says why, and keeps trying.
func Open(ctx context.Context, o agent.Options) (*Console, error) {
	dir, settings, err := home.Load(o.Home)
	if err != nil {
		return nil, err
	}
	c := &Console{Token: rand.Text(), changed: make(chan struct{}), state: state{Device: settings.Serial(o.Device)}}
	o.Home, o.User, o.Ask = dir, confirmer{c}, c.askForPlanner
	c.options, c.routes = o, c.route()
	if c.memory, err = memory.Open(ctx, dir); err != nil {
		return nil, err
	}
	if c.journal, err = journal.Open(ctx, dir, settings.Screenshots); err != nil {
		return nil, errors.Join(err, c.memory.Close())
	}
	c.life, c.end = context.WithCancel(ctx)
	if err := c.connect(); problem.ClassOf(err) == problem.Device {
		c.state.Trouble = err.Error()
	} else if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// connect opens the agent, if that is still to do. The caller holds phone.
func (c *Console) connect() (err error) {
	if err := c.life.Err(); err != nil || c.agent != nil {
		return err
	}
	c.agent, err = agent.Open(c.life, c.options)
	return err
}

// Close stops the run, ends the streams and releases the phone.
func (c *Console) Close() error {
	c.update(func(*state) { c.end() }) // under mu, so that no run starts after it
	c.running.Wait()
	c.phone.Lock()
	defer c.phone.Unlock()
	c.giveBack()
	var err error
	if c.agent != nil {
		err = c.agent.Close()
	}
	return errors.Join(err, c.memory.Close(), c.journal.Close())
}

// update changes what mu guards, and wakes the streams.
func (c *Console) update(change func(*state)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.state)
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *Console) snapshot() state {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

func (c *Console) route() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc(streamRoute, c.streamEvents)
	for pattern, answer := range c.endpoints() {
		mux.Handle(pattern, answer)
	}
	mux.Handle("/api/", endpoint(func(r *http.Request) (any, error) {
		return nil, refuse(http.StatusNotFound, "the API has no %s %s", r.Method, r.URL.Path)
	}))
	return mux
}

const streamRoute = "GET /api/events"

// endpoints are the API's other routes. A test holds web/openapi.yaml to them.
func (c *Console) endpoints() map[string]endpoint {
	return map[string]endpoint{
		"GET /api/state":                     func(*http.Request) (any, error) { return c.snapshot(), nil },
		"POST /api/run":                      c.startRun,
		"POST /api/run/wait":                 c.runAndWait,
		"POST /api/stop":                     c.stopRun,
		"DELETE /api/conversation":           c.clearConversation,
		"POST /api/questions/{id}":           c.answer,
		"POST /api/look":                     c.look,
		"GET /api/screens/{id}":              c.getScreen,
		"POST /api/hand":                     c.takeOver,
		"DELETE /api/hand":                   c.handBack,
		"POST /api/hand/actions":             c.actByHand,
		"POST /api/lesson":                   c.beginLesson,
		"POST /api/lesson/save":              c.saveLesson,
		"GET /api/runs":                      c.listRuns,
		"GET /api/runs/{id}":                 c.getRun,
		"DELETE /api/runs/{id}":              c.removeRun,
		"GET /api/runs/{id}/screens/{index}": c.getRunScreen,
		"GET /api/runs/{id}/report":          c.getRunReport,
		"GET /api/batches/{id}/report":       c.getBatchReport,
		"GET /api/sops":                      c.listSOPs,
		"POST /api/sops":                     c.saveSOP,
		"GET /api/sops/{name}":               c.getSOP,
		"DELETE /api/sops/{name}":            c.removeSOP,
		"GET /api/batches":                   c.listBatches,
		"GET /api/batches/{id}":              c.getBatch,
	}
}
