package main

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/perception"
)

const (
	contact     = "Grace Hopper"
	instruction = "Turn on dark theme, set the screen timeout to 2 minutes, and add a contact named " + contact
)

// A move is a tap on a label, typing into it, or with no label the Home key.
type move struct{ label, text string }

// course is what every agent's model tells it to do.
func course() []move {
	return []move{
		{label: "Settings"}, {label: "Display"}, {label: "Dark theme"}, {label: "Screen timeout"}, {label: "2 minutes"},
		{}, {label: "Contacts"}, {label: "Create contact"}, {label: "Name", text: contact}, {label: "Save"},
	}
}

// checkFinish looks at the apps, whatever the agent claimed.
func checkFinish(s *apps.State) error {
	switch {
	case !s.Settings.DarkTheme:
		return errors.New("dark theme is off")
	case s.Settings.ScreenTimeout != "2 minutes":
		return fmt.Errorf("the screen timeout is %s", s.Settings.ScreenTimeout)
	case !slices.ContainsFunc(s.Contacts, func(c apps.Contact) bool { return c.Name == contact }):
		return errors.New("the contact is missing")
	}
	return nil
}

// locate stands in for a model's eyes: where a label is, on a 0-1000 grid.
func locate(tree, label string) (image.Rectangle, error) {
	screen, err := perception.Parse([]byte(tree))
	if err != nil {
		return image.Rectangle{}, err
	}
	for _, e := range slices.Backward(screen.Elements) {
		if e.Title() == label {
			b := e.Bounds
			return image.Rect(b.Min.X*1000/screenWidth, b.Min.Y*1000/screenHeight, b.Max.X*1000/screenWidth, b.Max.Y*1000/screenHeight), nil
		}
	}
	return image.Rectangle{}, fmt.Errorf("%q is not on the screen", label)
}
