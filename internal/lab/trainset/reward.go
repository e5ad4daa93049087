package trainset

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

// SourceDistance leaves it to an example's source how far off a tap may be.
const SourceDistance = -1

// maxVerdicts bounds the memory of a scorer that runs for days.
const maxVerdicts = 100_000

// Served is a model, with how it is used as an actor.
type Served = lowlevel.ModelOptions

// Weights are those of the planner's reward.
type Weights struct{ Format, Execution, Feasibility float64 }

// DefaultWeights add up to 1, and put any right plan above any wrong one.
func DefaultWeights() Weights { return Weights{0.2, 0.6, 0.2} }

// ParseWeights reads "execution=0,format=0.5". What it doesn't name keeps its default.
func ParseWeights(text string) (Weights, error) {
	w := DefaultWeights()
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, number, _ := strings.Cut(part, "=")
		weight := map[string]*float64{"format": &w.Format, "execution": &w.Execution, "feasibility": &w.Feasibility}[strings.TrimSpace(name)]
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if weight == nil || err != nil || !(value >= 0 && value <= 1e6) {
			return w, problem.New(problem.Usage, "%q is not a weight", part).Try("Give numbers of 0 or more, as in: --weights format=0.2,execution=0.6,feasibility=0.2")
		}
		*weight = value
	}
	return w, nil
}

// Score is a reward with its terms, each of which is 0 or 1.
type Score struct {
	Reward      float64 `json:"reward"`
	Format      float64 `json:"format"`
	Execution   float64 `json:"execution"`
	Feasibility float64 `json:"feasibility"`
}

// Scorer scores answers to a folder's examples. It is not safe for concurrent use.
type Scorer struct {
	Folder   *Folder
	Weights  Weights
	Distance float64 // how far off a tap may be, in shares of the screen; or SourceDistance

	Actor          *Served // gets the subgoals that the tree can't ground; may be nil
	AlwaysAskActor bool
	Judge          *Served // says what is feasible in place of the tree; may be nil

	verdicts map[string]Score // a group of samples repeats its plans
}

// Score scores a completion of the example with an id.
func (s *Scorer) Score(ctx context.Context, id, completion string) (Score, error) {
	score, _, err := s.ask(ctx, id, Served{Model: saying(completion), Traits: s.Folder.manifest.traits()})
	return score, err
}

// ask puts an example to a model once, and scores its reply.
func (s *Scorer) ask(ctx context.Context, id string, model Served) (Score, *exchange, error) {
	t, at, err := s.Folder.find(id)
	if err != nil {
		return Score{}, nil, err
	}
	if at.level == Actor {
		turn := t.Turns[at.turn]
		move, e, err := askActor(ctx, model, turn.attempt(at.act))
		if !e.asked || e.down != nil {
			return Score{}, e, fmt.Errorf("%s: %w", id, err)
		}
		agrees := point(err == nil && move.Action != nil && turn.Acts[at.act].matches(*move.Action, s.Distance))
		return Score{Reward: agrees, Format: point(e.wellFormed()), Execution: agrees, Feasibility: point(err == nil && move.Action != nil)}, e, nil
	}
	plan, e, err := askPlanner(ctx, model.Model, model.Traits, t.state(at.turn))
	if err != nil {
		return Score{}, e, e.down
	}
	score, err := s.foresee(ctx, t, at, plan)
	score.Format = point(e.wellFormed())
	w, execution := s.Weights, score.Execution
	if plan.Status == highlevel.Done && execution == 0 && score.Feasibility == 1 {
		execution = -1 // a wrong tap can be undone, but a false done that the loop accepts ends the run
	}
	score.Reward = math.Round(1e9*(w.Format*score.Format+w.Execution*execution+w.Feasibility*score.Feasibility)) / 1e9
	return score, e, err
}

func (s *Scorer) foresee(ctx context.Context, t Trajectory, at place, plan highlevel.Plan) (Score, error) {
	plan.Thought, plan.Notes = "", ""
	key := digest(fmt.Append(nil, at, compact(plan)))
	if score, ok := s.verdicts[key]; ok {
		return score, nil
	}
	actor, err := s.frozenActor()
	if err != nil {
		return Score{}, err
	}
	executes, err := t.executes(ctx, at.turn, plan, actor, s.Distance)
	if err != nil {
		return Score{}, fmt.Errorf("the actor: %w", err)
	}
	feasible, err := t.feasible(ctx, at.turn, plan, s.Judge)
	if err != nil {
		return Score{}, fmt.Errorf("the judge: %w", err)
	}
	if s.verdicts == nil || len(s.verdicts) >= maxVerdicts {
		s.verdicts = map[string]Score{}
	}
	s.verdicts[key] = Score{Execution: point(executes), Feasibility: point(feasible)}
	return s.verdicts[key], nil
}

// frozenActor is the actor as a run assembles it. A model that gives unusable
// replies has failed at the subgoal; one that gives none is an error.
func (s *Scorer) frozenActor() (lowlevel.Actor, error) {
	if s.Actor == nil {
		return lowlevel.NewActor(lowlevel.ActorOptions{}), nil
	}
	o, server := *s.Actor, &watched{Model: s.Actor.Model}
	o.Model = server
	model, err := lowlevel.NewModelActor(o)
	asked := lowlevel.ActorFunc(func(ctx context.Context, a lowlevel.Attempt) (lowlevel.Move, error) {
		move, err := model.Ground(ctx, a)
		if server.down == nil && problem.ClassOf(err) == problem.Model {
			err = lowlevel.Failure(err.Error())
		}
		return move, err
	})
	return lowlevel.NewActor(lowlevel.ActorOptions{Fallback: asked, Always: s.AlwaysAskActor}), err
}

type watched struct {
	models.Model
	down error
}

func (w *watched) Generate(ctx context.Context, request models.Request) (reply models.Reply, _ error) {
	reply, w.down = w.Model.Generate(ctx, request)
	return reply, w.down
}

func point(earned bool) float64 {
	if earned {
		return 1
	}
	return 0
}

// Filter answers each line {"id","completion"} with one line, at once and in
// order: the id with its score, or with an error. Blank lines get no answer.
func (s *Scorer) Filter(ctx context.Context, in io.Reader, out io.Writer) error {
	lines := bufio.NewReaderSize(in, 1<<16)
	for ctx.Err() == nil {
		line, err := readLine(lines)
		var answer struct {
			ID string `json:"id"`
			*Score
			Error string `json:"error,omitempty"`
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongLine):
		case err != nil:
			return err
		case len(line) == 0:
			continue
		default:
			answer.ID, answer.Score, err = s.scoreLine(ctx, line)
		}
		if err != nil {
			answer.Score, answer.Error = nil, err.Error()
		}
		if _, err := io.WriteString(out, compact(answer)+"\n"); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Scorer) scoreLine(ctx context.Context, line []byte) (string, *Score, error) {
	var asked struct {
		ID         string
		Completion *string
	}
	if err := json.Unmarshal(line, &asked); err != nil || asked.Completion == nil {
		return asked.ID, nil, errors.New(`the line is not {"id":TEXT,"completion":TEXT}`)
	}
	score, err := s.Score(ctx, asked.ID, *asked.Completion)
	return asked.ID, &score, cmp.Or(ctx.Err(), err)
}

var errLongLine = fmt.Errorf("the line is longer than %d MB", maxLine>>20)

// readLine returns the next line without the space around it. One that is too long is passed over.
func readLine(r *bufio.Reader) (line []byte, _ error) {
	for size := 0; ; {
		part, more, err := r.ReadLine()
		if size += len(part); err != nil && size == 0 {
			return nil, err
		}
		if size <= maxLine {
			line = append(line, part...)
		}
		switch {
		case more:
		case size > maxLine:
			return nil, errLongLine
		default:
			return bytes.TrimSpace(textfile.DecodeMark(line)), nil
		}
	}
}
