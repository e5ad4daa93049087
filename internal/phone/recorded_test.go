package phone

import (
	"image"
	"slices"
	"testing"

	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/playback"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/lowlevel"
)

// Real apps' fields have no ids, lose their focus and vanish once filled.
func TestRecordedTypingSucceedsWithNoStrayAction(t *testing.T) {
	t.Parallel()
	episodes, err := recording.LoadAll(testenv.Data(t, "recordings"))
	if err != nil {
		t.Fatal(err)
	}
	typed := 0
	for _, episode := range episodes {
		steps := episode.Steps
		last := len(steps) - 1
		for last >= 0 && steps[last].Action.Type != recording.Type {
			last--
		}
		if last < 0 || episode.Name() == "clock-01" { // there a model typed at a keypad, which has no field
			continue
		}
		// The recorder's own tap on a field is part of our Type.
		first := slices.IndexFunc(steps, func(s recording.Step) bool { return s.Action.Type == recording.Type })
		episode.Steps = steps[max(first-1, 0):min(last+2, len(steps))]
		player, err := playback.New([]recording.Episode{episode})
		if err != nil {
			t.Fatal(err)
		}
		r := rigWith(t, android.Options{Display: player})
		r.limits.keyboard, r.limits.spinner = 0, 0
		r.look()
		made := episode.Steps[:last+1-max(first-1, 0)]
		for i, step := range made {
			if err := r.try(replay(step.Action)); err != nil {
				t.Errorf("%s, %s: %v", episode.Name(), step.Tree, err)
			}
			if score := player.Score(); score.Progress != i+1 || score.Actions != i+1 {
				t.Errorf("%s, %s: progress %d after %d actions, want %d", episode.Name(), step.Tree, score.Progress, score.Actions, i+1)
				break
			}
			if step.Action.Type == recording.Type {
				typed++
			}
		}
	}
	if t.Logf("%d texts typed", typed); typed == 0 {
		t.Error("no recording types anything")
	}
}

func replay(a recording.Action) lowlevel.Action {
	box := a.Rect()
	at := box.Min.Add(box.Max).Div(2)
	switch a.Type {
	case recording.Type:
		return lowlevel.Action{Verb: lowlevel.Type, At: at, Text: a.Text}
	case recording.Key:
		return keyAction(a.Key)
	case recording.Swipe:
		way := map[string]image.Point{"up": {0, -150}, "down": {0, 150}, "left": {-150, 0}, "right": {150, 0}}[a.Finger]
		return lowlevel.Action{Verb: lowlevel.Swipe, At: at, To: at.Add(way)}
	}
	return lowlevel.Action{Verb: lowlevel.Tap, At: at}
}
