// Package playback shows recorded episodes as a phone's display, and scores a
// run against one. The display moves on when the recorded action is made, goes
// back on Back, and ignores anything else.
package playback

import (
	"crypto/sha256"
	"image"
	"slices"
	"strings"
	"sync"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/text/textfile"
)

// Player is a display.Display. Its own methods are safe to call while the phone
// is in use.
type Player struct {
	episodes []*episode
	joins    map[*screen][]place // the steps that show a screen, and lead somewhere

	mu      sync.Mutex
	current *episode
	trail   []visit // what Back retraces; never empty
	actions int
	version uint64
	editor  editor
}

var _ display.Display = (*Player)(nil)

type episode struct {
	recording.Episode
	screens []*screen
	size    image.Point // upright
}

// A place is a step of an episode.
type place struct {
	*episode
	step int
}

func (p place) action() recording.Action { return p.Steps[p.step].Action }

type visit struct {
	place
	shown *screen // the place's, as the way there left it
	// onCourse is whether only the current episode's actions led here, in order.
	onCourse bool
}

// New reads the episodes' trees, and starts on the first episode.
func New(episodes []recording.Episode) (*Player, error) {
	p := &Player{joins: map[*screen][]place{}}
	screens := map[screenKey]*screen{}
	for _, recorded := range episodes {
		e := &episode{Episode: recorded}
		for i, step := range e.Steps {
			dump, err := e.ReadFile(step.Tree)
			if err != nil {
				return nil, err
			}
			key := screenKey{e.App, sha256.Sum256(dump)}
			if screens[key] == nil {
				if screens[key], err = newScreen(textfile.DecodeMark(dump)); err != nil {
					return nil, problem.New(problem.Usage, "the recording in %s can't be used: %s %w", e.Dir, step.Tree, err)
				}
			}
			s := screens[key]
			upright := display.Turn(s.extent, s.rotation)
			e.screens, e.size = append(e.screens, s), image.Pt(max(e.size.X, upright.X), max(e.size.Y, upright.Y))
			if i < len(e.Steps)-1 {
				p.joins[s] = append(p.joins[s], place{e, i})
			}
		}
		p.episodes = append(p.episodes, e)
	}
	if p.episodes == nil {
		return nil, problem.New(problem.Usage, "there is no recording to play")
	}
	p.Select(0)
	return p, nil
}

// Select starts afresh on one of the episodes that New was given.
func (p *Player) Select(i int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.restart(p.episodes[i])
}

// Begin starts afresh on the episode with this instruction, preferring the current
// one. If there is none it changes nothing, and returns false.
func (p *Player) Begin(instruction string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range slices.Concat([]*episode{p.current}, p.episodes) {
		if strings.EqualFold(strings.TrimSpace(e.Instruction), strings.TrimSpace(instruction)) {
			p.restart(e)
			return true
		}
	}
	return false
}

func (p *Player) restart(e *episode) {
	p.current, p.actions, p.editor = e, 0, editor{}
	p.trail = []visit{{place{e, 0}, e.screens[0], true}}
	p.version++
}

// Score is how a run stands.
type Score struct {
	Episode  recording.Episode
	Progress int  // the recorded actions made in order, less those undone
	AtEnd    bool // all of them were made, and any detour since was undone
	Actions  int  // ignored ones count; looking and launching don't
}

// Exhausted reports whether the run has gone over its budget of actions.
func (s Score) Exhausted() bool { return s.Actions > s.Episode.Budget() }

// Judge gives the verdict on a run that ended here, claiming to be done or not.
func (s Score) Judge(done bool) (success, falseDone bool) {
	return done && s.AtEnd && !s.Exhausted(), done && !s.AtEnd
}

// Score says how the run stands in the current episode.
func (p *Player) Score() Score {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := Score{Episode: p.current.Episode, Actions: p.actions}
	for _, v := range p.trail {
		if v.onCourse {
			s.Progress = v.step
		}
	}
	s.AtEnd = p.here().onCourse && p.here().action().Type == recording.Done
	return s
}

func (p *Player) here() visit { return p.trail[len(p.trail)-1] }

// find returns the first step on this screen whose action fits: the one that is
// due, else another of the current episode's, else a joined episode's.
func (p *Player) find(fits func(recording.Action) bool) (found place, ok bool) {
	here := p.here()
	rank := func(at place) int {
		switch {
		case at == here.place && at.episode == p.current:
			return 3
		case at.episode == p.current:
			return 2
		case at == here.place:
			return 1
		}
		return 0
	}
	for _, at := range p.joins[here.screens[here.step]] {
		if fits(at.action()) && (!ok || rank(at) > rank(found)) {
			found, ok = at, true
		}
	}
	return found, ok
}

// follow makes a step's action.
func (p *Player) follow(from place) {
	next := place{from.episode, from.step + 1}
	p.trail = append(p.trail, visit{next, next.screens[next.step], p.here().onCourse && from == p.here().place})
	p.version++
}
