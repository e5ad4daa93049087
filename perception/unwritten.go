package perception

import "image"

// Parse reads a uiautomator dump.
func Parse(dump []byte) (Screen, error) { panic("unwritten") }

// Dump writes the tree back in uiautomator's form.
func (s Screen) Dump() []byte { panic("unwritten") }

// Readable reports whether the tree says anything about what is shown.
func (s Screen) Readable() bool { panic("unwritten") }

// Render is the screen as a model reads it, in at most budget bytes (0 for the default).
func (s Screen) Render(budget int) string { panic("unwritten") }

// Find returns the elements that fit sel best. More than one means ambiguous.
func (s Screen) Find(sel Selector) []Element { panic("unwritten") }

// Select describes e so that Find finds it again.
func (s Screen) Select(e Element) Selector { panic("unwritten") }

// At returns the topmost node under p, clickable or not, or nil.
func (s Screen) At(p image.Point) *Node { panic("unwritten") }

// Rewrite returns a deep copy with every text passed through f. Element numbers are kept.
func (s Screen) Rewrite(f func(string) string) Screen { panic("unwritten") }

// Picture is the image resized to size (zero: as it is), with the elements' numbers if marked.
func (s Screen) Picture(size image.Point, marked bool) image.Image { panic("unwritten") }

// Compare says what changed.
func Compare(before, after Screen) Change { panic("unwritten") }

// None reports that nothing changed.
func (c Change) None() bool { panic("unwritten") }

// String is one short line of bounded length.
func (c Change) String() string { panic("unwritten") }
