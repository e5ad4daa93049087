package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"io"
	"strings"

	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
)

//go:embed page/*.html
var templates embed.FS

//go:embed page/style.css
var style string

//go:embed page/player.js
var script string

// HTML writes the run as a page that steps through it.
func (r *Run) HTML(w io.Writer) error { return writePage(w, "run.html", r.view()) }

func writePage(w io.Writer, name string, data any) error {
	digest := sha256.Sum256([]byte(script))
	t, err := template.New("").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) },
		"script":  func() template.JS { return template.JS(script) },
		"digest":  func() string { return base64.StdEncoding.EncodeToString(digest[:]) },
		"seconds": seconds,
		"ruling":  present.Ruling,
		"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"spaced":  func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	}).ParseFS(templates, "page/*.html")
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, name, data)
}

func seconds(s float64) string {
	if s < 1 {
		return fmt.Sprintf("%.2f s", s)
	}
	return fmt.Sprintf("%.1f s", s)
}

// runView is a run as the templates take it.
type runView struct {
	journal.Run
	Verdict    string
	Redacted   bool
	Wireframes bool
	Screens    []screenView
	Frames     []frameView
}

type screenView struct {
	Width, Height int
	Image         template.URL
	Shapes        []shape
}

type frameView struct {
	frame
	Again               bool // another action of the same step
	Width, Height, Ring int
	Target              image.Rectangle
}

func (r *Run) view() runView {
	v := runView{Run: r.summary, Verdict: r.outcome(), Redacted: r.redacted}
	for _, s := range r.screens {
		drawn := screenView{Width: s.Width, Height: s.Height}
		if s.jpeg != nil {
			drawn.Image = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(s.jpeg))
		} else {
			drawn.Shapes, v.Wireframes = s.wireframe(), true
		}
		v.Screens = append(v.Screens, drawn)
	}
	for i, f := range r.frames {
		s := r.screens[f.Screen]
		shown := frameView{frame: f, Again: i > 0 && r.frames[i-1].Step == f.Step, Width: s.Width, Height: s.Height, Ring: min(s.Width, s.Height) / 20}
		if f.At != nil && f.To == nil {
			shown.Target = s.target(*f.At)
		}
		v.Frames = append(v.Frames, shown)
	}
	return v
}
