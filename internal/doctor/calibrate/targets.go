package calibrate

import (
	"fmt"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/perception"
)

const (
	screensUsed      = 4
	targetsPerScreen = 2
)

// target is an element to ask for, and the screen that it is on.
type target struct {
	perception.Element
	screen perception.Screen
}

// pickTargets takes targets from the launcher and the first pages of apps. They
// are the same each time, so that two reports can be compared.
func pickTargets() ([]target, error) {
	now := time.Date(2026, time.March, 2, 9, 41, 0, 0, time.UTC)
	phone := apps.New(apps.Seed(now), apps.Options{})
	var targets []target
	for _, next := range phone.Apps() {
		frame := phone.Frame(now)
		screen, err := perception.Parse(frame.XML(false))
		if err != nil {
			return nil, fmt.Errorf("reading the virtual phone's screen: %w", err)
		}
		screen.Width, screen.Height, screen.Image = frame.Size.X, frame.Size.Y, frame.Image()
		if fair := fairTargets(screen); len(fair) >= targetsPerScreen && !frame.Secure {
			targets = append(targets, target{fair[(len(fair)-1)/3], screen}, target{fair[len(fair)-1], screen})
		}
		if len(targets) == screensUsed*targetsPerScreen {
			break
		}
		phone.Start(now, display.Intent{Component: next.Package + "/" + next.Activity})
	}
	return targets, nil
}

// fairTargets are those whose name is drawn, and is theirs alone. They keep away
// from the top, where every space gives nearly the same point.
func fairTargets(screen perception.Screen) []perception.Element {
	return slices.DeleteFunc(slices.Clone(screen.Elements), func(e perception.Element) bool {
		if !e.Clickable || e.Role == perception.Field || e.Bounds.Min.Y < screen.Height/5 {
			return true
		}
		return !draws(e.Node, e.Title()) || len(screen.Find(perception.Selector{Label: e.Title()})) != 1
	})
}

func draws(n *perception.Node, text string) bool {
	return n != nil && text != "" && (n.Text == text || slices.ContainsFunc(n.Children, func(child *perception.Node) bool { return draws(child, text) }))
}
