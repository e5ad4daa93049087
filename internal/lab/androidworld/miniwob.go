package androidworld

import (
	"context"
	_ "embed" // for the tasks' names
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/farm"
)

// The families of tasks, as the server names them.
const (
	Apps    = "android_world"
	MiniWoB = "miniwob" // MiniWoB++'s web pages, in an app that gives some of their fields Android's own widgets
)

// The server lists only the family that it last ran, and to change that would spoil a task under way.
//
//go:embed miniwob_tasks.txt
var miniWoBTable string

func miniWoBNames() []string { return strings.Fields(miniWoBTable) }

// familyOf goes by the name, since no two families share one.
func familyOf(name string) string {
	if slices.Contains(miniWoBNames(), name) {
		return MiniWoB
	}
	return Apps
}

// miniWoBActions is every such task's budget. The page ends the episode, so no step goes on saying done.
const miniWoBActions = 30

const askReward = "am broadcast -a com.google.androidenv.miniwob.app.GET_REWARD_ACTION"

// episodeEnded reports whether the page has given its reward. The official runner stops
// there, so a wrong answer gets no second try. The server tells only of a right one.
func (t trial) episodeEnded(ctx context.Context) bool {
	if t.serial == "" {
		score, err := t.score(ctx)
		return err == nil && score > 0
	}
	// A phone that can't be reached is left for the run's next action to meet.
	out, err := adb.Client{Addr: t.adb}.Device(t.serial).Shell(ctx, askReward)
	_, reward, _ := strings.Cut(string(out.Stdout), "data=")
	reward = strings.Trim(reward, "\"\r\n")
	return err == nil && reward != "" && reward != "0"
}

// judgePage needs no declared finish, since a reward ends the episode.
func (t trial) judgePage(ctx context.Context, _ farm.Ending) (farm.Verdict, error) {
	score, err := t.score(ctx)
	v := t.measured(score)
	if score < 1 {
		v.Fault = fmt.Sprintf("the page gave %v", score)
	}
	return v, err
}
