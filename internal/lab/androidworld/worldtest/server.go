// Package worldtest stands in for AndroidWorld's server, over a virtual phone. It
// has the real one's routes, order and errors, and fails the test of a client that
// does what the real one would take in silence but score wrongly.
package worldtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
)

// Task is one that the server has.
type Task struct {
	Goal       string
	Score      func(state *apps.State, answer string) float64
	MiniWoB    bool // it is of that family, and begins in Settings, which stands for its page
	Raw        any  // what its checker returns in place of Score's number, if anything
	Unsettable bool // its initialisation raises
}

// Server is a running stand-in. Its fields may be set before it is used.
type Server struct {
	URL      string
	Elements bool // it has the fork's /elements
	Dead     bool // its emulator has died

	t     testing.TB
	phone *simtest.Phone
	tasks map[string]Task

	mu                 sync.Mutex // the real handlers block each other too
	seed, combinations int
	miniWoB            bool // the suite's family
	initialised        map[string]bool
	answer             string
	home               bool // it was reset since the last initialisation
	calls              []string
}

// Start serves the tasks until the test ends.
func Start(t testing.TB, phone *simtest.Phone, tasks map[string]Task) *Server {
	s := &Server{t: t, phone: phone, tasks: tasks, seed: 42, combinations: 2, initialised: map[string]bool{}}
	phone.Shell("settings put system pointer_location 1")
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Calls returns the paths that were asked for, but for screens. An action is its type and its text or direction.
func (s *Server) Calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Seed is the suite's.
func (s *Server) Seed() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seed
}

type route struct {
	method, required string
	emulator         bool // it fails without one
	handle           func(*http.Request, url.Values) (reply any, exception error)
}

var errRaised = errors.New("an exception")

func ok() map[string]string { return map[string]string{"status": "success", "message": "Done."} }

func (s *Server) routes() map[string]route {
	const task = "task_type task_idx"
	return map[string]route{
		"/health":             {"GET", "", false, func(*http.Request, url.Values) (any, error) { return ok(), nil }},
		"/reset":              {"POST", "go_home", true, s.reset},
		"/screenshot":         {"GET", "wait_to_stabilize", true, s.screenshot},
		"/elements":           {"GET", "wait_to_stabilize", true, s.elements},
		"/execute_action":     {"POST", "", true, s.execute},
		"/suite/task_list":    {"GET", "max_index", false, s.list},
		"/suite/reinitialize": {"GET", "", false, s.reinitialize},
		"/task/initialize":    {"POST", task, true, s.initialize},
		"/task/tear_down":     {"POST", task, true, s.tearDown},
		"/task/goal":          {"GET", task, false, s.goal},
		"/task/score":         {"GET", task, true, s.score},
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	route, known := s.routes()[r.URL.Path]
	query := r.URL.Query()
	if !slices.Contains([]string{"/screenshot", "/elements", "/execute_action"}, r.URL.Path) {
		s.calls = append(s.calls, r.URL.Path)
	}
	misuse := func(status int) {
		s.t.Errorf("%s %s got %d", r.Method, r.URL, status)
		http.Error(w, `{"detail":"refused"}`, status)
	}
	switch {
	case r.URL.Path == "/elements" && !s.Elements:
		http.Error(w, `{"detail":"Not Found"}`, http.StatusNotFound)
	case !known:
		misuse(http.StatusNotFound)
	case r.Method != route.method:
		misuse(http.StatusMethodNotAllowed)
	case slices.ContainsFunc(strings.Fields(route.required), func(name string) bool { return !valid(name, query) }),
		r.URL.Path == "/execute_action" && r.Header.Get("Content-Type") != "application/json":
		misuse(http.StatusUnprocessableEntity)
	case query.Has("task_family") && !slices.Contains([]string{"android_world", "miniwob"}, query.Get("task_family")):
		misuse(http.StatusBadRequest)
	default:
		reply, err := any(nil), errRaised
		if !s.Dead || !route.emulator {
			reply, err = route.handle(r, query)
		}
		if err == nil {
			_ = json.NewEncoder(w).Encode(reply) // the client may have left
			return
		}
		if !errors.Is(err, errRaised) {
			s.t.Errorf("%s %s: %v", r.Method, r.URL, err)
		}
		http.Error(w, "Internal Server Error", http.StatusInternalServerError)
	}
}

func valid(name string, query url.Values) bool {
	var err error
	switch name {
	case "go_home", "wait_to_stabilize":
		_, err = strconv.ParseBool(query.Get(name))
	case "task_idx", "max_index":
		_, err = strconv.Atoi(query.Get(name))
	}
	return query.Has(name) && err == nil
}

func (s *Server) list(_ *http.Request, query url.Values) (any, error) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.tasks)), func(name string) bool { return s.tasks[name].MiniWoB != s.miniWoB })
	if most, _ := strconv.Atoi(query.Get("max_index")); most >= 0 {
		names = names[:min(most, len(names))]
	}
	return map[string]any{"task_list": names}, nil
}

func (s *Server) reinitialize(_ *http.Request, query url.Values) (any, error) {
	s.seed, s.combinations, s.initialised = 42, 2, map[string]bool{}
	s.miniWoB = query.Get("task_family") == "miniwob"
	for name, value := range map[string]*int{"seed": &s.seed, "n_task_combinations": &s.combinations} {
		if n, err := strconv.Atoi(query.Get(name)); err == nil {
			*value = n
		}
	}
	return ok(), nil
}

func (s *Server) reset(_ *http.Request, query url.Values) (any, error) {
	if s.home, _ = strconv.ParseBool(query.Get("go_home")); s.home {
		s.phone.Shell("input keyevent KEYCODE_HOME")
	}
	s.answer = ""
	return ok(), nil
}

// find requires the task to be initialised, or not to be.
func (s *Server) find(query url.Values, initialised bool) (name string, err error) {
	name = query.Get("task_type")
	inSuite := s.tasks[name].Goal != "" && s.tasks[name].MiniWoB == s.miniWoB
	if index, _ := strconv.Atoi(query.Get("task_idx")); !inSuite || index >= s.combinations {
		return "", errors.New("there is no such task")
	}
	if s.initialised[name] != initialised {
		return "", fmt.Errorf("out of order: initialised is %t", !initialised)
	}
	return name, nil
}

func (s *Server) initialize(_ *http.Request, query url.Values) (any, error) {
	name, err := s.find(query, false)
	if err != nil {
		return nil, err
	}
	s.phone.Apps.Edit(func(state *apps.State) { *state = *apps.Seed(time.Now()) })
	if s.miniWoB {
		s.phone.Shell("am start -a android.settings.SETTINGS")
	}
	if s.initialised[name], s.answer, s.home = true, "", false; s.tasks[name].Unsettable {
		return nil, errRaised
	}
	return ok(), nil
}

func (s *Server) tearDown(_ *http.Request, query url.Values) (any, error) {
	delete(s.initialised, query.Get("task_type"))
	return ok(), nil
}

func (s *Server) goal(_ *http.Request, query url.Values) (any, error) {
	name, err := s.find(query, true)
	return map[string]string{"goal": s.tasks[name].Goal}, err
}

func (s *Server) score(_ *http.Request, query url.Values) (any, error) {
	name, err := s.find(query, true)
	if err != nil {
		return nil, err
	}
	if s.home == s.miniWoB {
		return nil, errors.New("a task starts from the home screen, unless it is MiniWoB's")
	}
	if raw := s.tasks[name].Raw; raw != nil {
		return map[string]any{"score": raw}, nil
	}
	return map[string]float64{"score": s.tasks[name].Score(s.phone.Apps.State(), s.answer)}, nil
}
