package sop

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const maxPlayed = 5000 // lines, so that a loop that never ends is refused

// A player carries out an SOP's steps on the screens that a run saw, in place of a phone.
type player struct {
	annotator
	sop    SOP
	run    Run
	draft  draft
	values map[string]string

	at     int               // the next of the run's moves
	screen perception.Screen // what the phone shows by now
	lines  int               // played so far

	noted  map[int]Step   // by index, the lines that were played
	made   map[int][]move // and the moves that each stood for
	last   int            // the line that acted last
	read   []string       // all that was read
	inputs []string       // what formulas were given
	answer []string
	told   []string // the values in the answer that came from the phone
}

func newPlayer(s SOP, run Run, moves []move, values map[string]string) *player {
	return &player{
		annotator: annotator{moves: moves}, sop: s, run: run, values: maps.Clone(values),
		screen: moves[0].Before, noted: map[int]Step{}, made: map[int][]move{}, last: -1,
	}
}

func (p *player) play() (fault *rejection) {
	defer func() {
		if fault != nil {
			fault.played, fault.inputs = p.lines, p.inputs
		}
	}()
	cursor, err := p.sop.cursor()
	if err != nil {
		return reject("%v.", err)
	}
	for i, ok := cursor.Next(p.values); ok; i, ok = cursor.Next(p.values) {
		if p.lines++; p.lines > maxPlayed {
			return reject("The loop around step %d never ends on this run's screens.", i+1)
		}
		held, fault := p.line(i)
		if fault != nil {
			fault.what = fmt.Sprintf("Step %d (%s) %s", i+1, p.sop.Steps[i].Do, fault.what)
			return fault
		}
		cursor.Advance(held)
	}
	if p.last < 0 && len(p.read) == 0 && slices.ContainsFunc(p.moves, func(m move) bool { return !m.did.Observes() }) {
		return reject("On this run's screens the steps do nothing that the run did. It began with %s.", p.moves[0])
	}
	for _, m := range p.moves[p.at:] {
		if !m.redundant && !m.did.Observes() && !m.onlyLeaves() {
			fault = reject("On this run's screens the steps end without making the run's %s. Add it, or mend the condition or the loop that passes over it.", m)
			fault.detail = p.known()
			return fault
		}
	}
	return nil
}

// line plays one line. For a condition it reports whether that held.
func (p *player) line(i int) (held bool, fault *rejection) {
	st := p.sop.Steps[i]
	subgoal := lowlevel.Subgoal{Text: st.Do}.Bind(p.values)
	did, err := subgoal.Step(), subgoal.Err()
	check := cmp.Or(did.Condition, &did)
	switch {
	case err != nil:
	case did.Verb == step.Let:
		for _, name := range st.uses() {
			p.inputs = append(p.inputs, p.values[name])
		}
		p.values[did.As], err = did.Compute(p.values)
	case did.Verb == step.Finish:
		p.answer = []string{did.Text}
		p.told = nil
		for _, name := range st.uses() {
			if _, given := p.sop.Parameters[name]; !given {
				p.told = append(p.told, p.values[name])
			}
		}
	case check.Name != "":
		if held, err = check.Holds(check.Value); err == nil && !held && did.Condition == nil {
			err = fmt.Errorf("{%s} is %s", did.Name, fold.Excerpt(did.Value, 80))
		}
	case did.Verb == step.Wait:
	case did.Observes():
		held, err = p.look(i, subgoal)
	default:
		return false, p.act(i, subgoal)
	}
	if err != nil {
		fault = reject("fails where the run had got to, %s.", p.place())
		fault.detail = fmt.Sprintf("The failure: %v. %s", err, p.known())
	}
	return held, fault
}

// look plays a line that reads or checks, on any screen that the run saw between two actions that mattered.
func (p *player) look(i int, subgoal lowlevel.Subgoal) (held bool, err error) {
	did := subgoal.Step()
	seen, found := p.findRunsLook(did)
	if !found {
		if seen, err = p.lookOnScreens(subgoal); err != nil {
			return false, err
		}
	}
	p.note(i, seen)
	if did.Steers() {
		return seen.Held, nil
	}
	if seen.Value != "" {
		p.read = append(p.read, seen.Value)
	}
	if answer, ok := evidence.Keep(p.values, highlevel.Step{Subgoal: subgoal, Value: seen.Value}); ok {
		p.answer, p.told = append(p.answer, answer), append(p.told, answer)
	}
	return false, nil
}

// skippableMoves is the run's moves up to the next that matters.
func (p *player) skippableMoves() []move {
	end := p.at
	for end < len(p.moves) && p.moves[end].skippable {
		end++
	}
	return p.moves[p.at:end]
}

// findRunsLook finds the same look among the run's own, which had a real phone to scroll.
func (p *player) findRunsLook(did step.Step) (move, bool) {
	for _, m := range p.skippableMoves() {
		theirs := m.did
		theirs.As = did.As
		if m.Failure == "" && !m.ByModel && theirs.String() == did.String() {
			return m, true
		}
		if wholeList := theirs.Verb == step.Collect && theirs.Target == ""; wholeList && did.Verb == step.Collect {
			rows := slices.DeleteFunc(step.Items(m.Value), func(row string) bool { return !fold.Contains(row, did.Target) })
			m.Value = strings.Join(rows, "\n")
			return m, true
		}
	}
	return move{}, false
}

func (p *player) lookOnScreens(subgoal lowlevel.Subgoal) (seen move, err error) {
	did, screens := subgoal.Step(), []perception.Screen{p.screen}
	for _, m := range p.skippableMoves() {
		screens = append(screens, m.After)
	}
	check := cmp.Or(did.Condition, &did)
	seen = move{did: did, n: p.moves[min(p.at, len(p.moves)-1)].n}
	next, reads := p.at+len(screens)-1, did.Verb == step.Read || did.Verb == step.Collect
	if next < len(p.moves) && p.moves[next].scrolledFor(*check) && !reads {
		seen.Before, seen.Held = p.screen, true
		return seen, nil
	}
	var earlier []perception.Screen
	for _, m := range p.moves[:p.at] {
		earlier = append(earlier, m.Before)
	}
	told := false
	for _, screen := range screens {
		found, failure := groundOn(screen, subgoal, earlier...)
		if failure != nil {
			err = failure
			continue
		}
		seen.Before, seen.Value, told = screen, found.Value, true
		seen.Held, _ = strconv.ParseBool(found.Value)
		// What is absent from one view may be in the next.
		if !did.Steers() || seen.Held != (check.State == step.Gone) {
			break
		}
	}
	if told {
		return seen, nil
	}
	return seen, err
}

// act plays a line that touches the phone. The run must have made the same action next.
func (p *player) act(i int, subgoal lowlevel.Subgoal) *rejection {
	did, next := subgoal.Step(), p.at
	for ; next < len(p.moves); next++ {
		m := p.moves[next]
		if m.madeBy(subgoal, p.run.Apps) && p.leadsTo(next) {
			p.note(i, m)
			p.use(p.sop.Steps[i])
			p.made[i], p.at, p.screen, p.last = append(p.made[i], m), next+1, m.After, i
			return nil
		}
		if !m.redundant && !m.did.Observes() {
			break
		}
	}
	if p.canSkip(subgoal) {
		p.note(i, move{did: did, n: p.moves[min(p.at, len(p.moves)-1)].n, Step: highlevel.Step{Before: p.screen}})
		return nil
	}
	if next == len(p.moves) {
		fault := reject("would act after the run's last action. Leave it out, or put it under a condition that was false in this run.")
		fault.detail = p.known()
		return fault
	}
	m := p.moves[next]
	fault := reject("isn't what the run did next, which is its %s. Make that action here, in the same words apart from {names}.", m)
	fault.detail = fmt.Sprintf("With this run's values your step reads: %s.", subgoal)
	if m.madeBy(subgoal, p.run.Apps) {
		fault = reject("is on another page than the steps before it lead to. Keep the run's steps from its %s on.", p.moves[p.at])
	} else if _, err := groundOn(m.Before, subgoal); err != nil && did.Verb == m.did.Verb {
		fault.detail += fmt.Sprintf(" On that screen it fails: %v.", err)
	}
	return fault
}

// leadsTo reports whether a replay would get to a move without those between.
func (p *player) leadsTo(next int) bool {
	m, passed := p.moves[next], p.moves[p.at:next]
	if m.did.Verb == step.Open || m.presses("home") {
		return true
	}
	halfADetour := func(skipped move) bool {
		return !skipped.skippable && (skipped.detourWith < passed[0].n || skipped.detourWith >= m.n)
	}
	return !slices.ContainsFunc(passed, halfADetour) || firstpage.SamePage(p.screen, m.Before)
}

// canSkip reports whether a line had nothing to do in this run, such as turning on what was on.
func (p *player) canSkip(subgoal lowlevel.Subgoal) bool {
	switch did := subgoal.Step(); {
	case did.OpensApp():
		return isApp(did.Text, p.screen.App, p.run.Apps)
	case did.Verb == step.Turn || did.Verb == step.Set:
		found, err := groundOn(p.screen, subgoal)
		return err == nil && found.Action == nil
	default:
		return did.Verb == step.Scroll && (did.Text == "down" || did.Text == "up")
	}
}

// note keeps what a line assumed. Of a line in a loop, that is what held in every round.
func (p *player) note(i int, m move) {
	now := p.step(p.sop.Steps[i].Do, m, p.values)
	if m.Subgoal.Text == "" && !p.draft.own || !p.draft.own && !p.run.Taught {
		now.By, now.Replaces = ByModel, false
	}
	if earlier, ok := p.noted[i]; ok {
		now = earlier.commonWith(now)
	}
	p.noted[i] = now
}

// result is the steps with what was noted, and the last screen of an SOP that has only one way to end.
func (p *player) result() (steps []Step, end Screen) {
	for i, st := range p.sop.Steps {
		noted, played := p.noted[i]
		if did := st.parsed(nil); !played {
			needsNoReview := p.draft.own || did.Computes() && did.Verb != step.Expect
			noted = Step{Do: st.Do, By: either(needsNoReview, "", ByModel), Untried: !did.Observes()}
		}
		steps = append(steps, noted)
	}
	if p.last >= 0 {
		end = p.end(p.made[p.last][len(p.made[p.last])-1], p.values)
	}
	if p.last >= 0 && p.sop.branches() {
		steps[p.last].Then, end = end, Screen{}
	}
	for i := len(steps) - 1; i > p.last && i > 0 && steps[i].parsed(nil).Verb == step.Expect; i-- {
		steps[i].Screen = Screen{} // A closing check goes by the last screen.
	}
	begins := max(0, slices.IndexFunc(steps, func(st Step) bool { return !st.parsed(nil).Computes() }))
	if first := steps[begins].parsed(nil); first.Verb != step.Open && first.String() != "press home" {
		steps = append(opening(move{Step: highlevel.Step{Before: p.moves[0].Before}}), steps...)
	}
	return steps, end
}

// place says where in the run the play is.
func (p *player) place() string {
	if p.at == 0 {
		return "before its first step"
	}
	return "after its " + p.moves[p.at-1].String()
}

// known lists the values so far.
func (p *player) known() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		pairs = append(pairs, fmt.Sprintf("{%s} = %s", name, fold.Excerpt(p.values[name], 300)))
	}
	return either(len(pairs) == 0, "", "By then "+strings.Join(pairs, ", ")+".")
}
