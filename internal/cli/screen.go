package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

func (a *app) screenCommand() *cobra.Command {
	var dump, picture string
	cmd := &cobra.Command{
		Use:     "screen",
		Short:   "Print a screen as a model reads it",
		Example: "  tapir screen --png marked.png\n  tapir screen --xml window_dump.xml --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var s perception.Screen
			if cmd.Flags().Changed("xml") {
				s, err = readScreen(dump)
			} else {
				s, err = a.lookAtPhone(cmd.Context(), perception.Want{Image: picture != ""})
			}
			if err == nil && picture != "" {
				err = a.saveMarked(s, picture, dump)
			}
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(listScreen(s))
			}
			_, err = io.WriteString(a.out, s.Render(0))
			return err
		},
	}
	cmd.Flags().StringVar(&dump, "xml", "", "read a uiautomator or Appium dump from this `file` (- for standard input), not a phone")
	cmd.Flags().StringVar(&picture, "png", "", "save the image, with the elements' numbers on it, in this `file`")
	return cmd
}

func readScreen(path string) (s perception.Screen, err error) {
	const remedy = "Save one with: adb exec-out uiautomator dump /dev/tty > screen.xml"
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return s, problem.New(problem.Usage, "%w", err).Try(remedy)
		}
		defer file.Close()
	}
	// Reading past Parse's limit lets it say so, and a device such as /dev/zero still ends.
	dump, err := io.ReadAll(io.LimitReader(file, 33<<20))
	if err == nil {
		s, err = perception.Parse(dump)
	}
	if err != nil {
		return s, problem.New(problem.Usage, "%s: %w", file.Name(), err).Try(remedy)
	}
	return s, nil
}

func (a *app) lookAtPhone(ctx context.Context, want perception.Want) (s perception.Screen, err error) {
	p, dir, err := a.openPhone(ctx, "")
	if err != nil {
		return s, err
	}
	err = watch(ctx, p, dir, false, func(gate *privacy.Gate, _ map[string]string) (err error) {
		s, err = gate.Look(ctx, want)
		return err
	})
	return s, cmp.Or(err, p.Close())
}

func (a *app) saveMarked(s perception.Screen, path, dump string) error {
	if out, err := os.Stat(path); err == nil {
		if in, err := os.Stat(dump); err == nil && os.SameFile(in, out) {
			return problem.New(problem.Usage, "--png would overwrite the dump %s", dump).Try("Name another file.")
		}
	}
	if s.Image == nil {
		if s.Width == 0 || s.Height == 0 {
			return errors.New("the screen has neither an image nor a size, so there is nothing to save")
		}
		s.Image = blankPage(s.Width, s.Height)
		fmt.Fprintln(a.errOut, "This screen has no image, so the marks are on a blank page.")
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, s.Picture(perception.PictureOptions{Marked: true})); err != nil {
		return err
	}
	if err := os.WriteFile(path, encoded.Bytes(), 0o600); err != nil {
		return problem.New(problem.Usage, "the image can't be saved: %w", err).Try("Give --png a file in a folder that exists.")
	}
	return nil
}

func blankPage(width, height int) image.Image {
	shrink := max(width, height)/4096 + 1 // a dump may claim any size
	page := image.NewGray(image.Rect(0, 0, max(1, width/shrink), max(1, height/shrink)))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	return page
}

type screenListing struct {
	App      string           `json:"app"`
	Activity string           `json:"activity,omitempty"`
	Width    int              `json:"width"`
	Height   int              `json:"height"`
	Rotation int              `json:"rotation,omitempty"`
	Keyboard bool             `json:"keyboard,omitempty"`
	Notes    []string         `json:"notes,omitempty"`
	Elements []elementListing `json:"elements"`
}

type elementListing struct {
	N         int             `json:"n"`
	Role      perception.Role `json:"role"`
	Label     string          `json:"label"`
	Value     string          `json:"value,omitempty"`
	ID        string          `json:"id"`
	Bounds    [4]int          `json:"bounds"`
	Checked   *bool           `json:"checked,omitempty"`
	Selected  bool            `json:"selected,omitempty"`
	Focused   bool            `json:"focused,omitempty"`
	Disabled  bool            `json:"disabled,omitempty"`
	Password  bool            `json:"password,omitempty"`
	Sensitive []lowlevel.Kind `json:"sensitive,omitempty"`
}

func listScreen(s perception.Screen) screenListing {
	listing := screenListing{s.App, s.Activity, s.Width, s.Height, s.Rotation, s.Keyboard, s.Notes, []elementListing{}}
	s.Keyboard = false // a control under the keyboard is tapped once that is closed
	for _, e := range s.Elements {
		item := elementListing{
			N: e.N, Role: e.Role, Label: e.Label, Value: cleanLines(e.Value), ID: e.ID,
			Bounds:   [4]int{e.Bounds.Min.X, e.Bounds.Min.Y, e.Bounds.Max.X, e.Bounds.Max.Y},
			Selected: e.Selected, Focused: e.Focused, Disabled: e.Disabled, Password: e.Password,
		}
		if e.Checkable {
			item.Checked = &e.Checked
		}
		if e.Role != perception.List { // a tap in a list is a tap on a row
			item.Sensitive = privacy.Kinds(lowlevel.Action{Verb: lowlevel.Tap, At: e.Point}, s)
		}
		listing.Elements = append(listing.Elements, item)
	}
	return listing
}
