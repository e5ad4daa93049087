package console

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"

	"github.com/tapir/tapir/internal/report"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
)

func (c *Console) listRuns(r *http.Request) (any, error) {
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "100"))
	if err != nil || limit < 1 {
		return nil, refuse(http.StatusBadRequest, "limit must be a number, from 1")
	}
	runs, err := c.store.Runs(r.Context(), limit)
	return append([]memory.Run{}, runs...), err
}

func (c *Console) entries(r *http.Request) (memory.Run, []memory.Entry, error) {
	run, err := c.store.Run(r.Context(), r.PathValue("id"))
	if err != nil {
		return run, nil, err
	}
	entries, err := c.store.Entries(r.Context(), run.ID)
	return run, entries, err
}

func (c *Console) getRun(r *http.Request) (any, error) {
	run, entries, err := c.entries(r)
	if err != nil {
		return nil, err
	}
	type entry struct {
		memory.Entry
		Screen bool `json:"screen"`
	}
	all := []entry{}
	for _, e := range entries {
		all = append(all, entry{e, e.Image != nil || e.Tree != nil})
	}
	return struct {
		memory.Run
		Entries []entry `json:"entries"`
	}{run, all}, nil
}

func (c *Console) getRunScreen(r *http.Request) (any, error) {
	_, entries, err := c.entries(r)
	if err != nil {
		return nil, err
	}
	seq, _ := strconv.Atoi(r.PathValue("seq"))
	var found *view
	var screens []perception.Screen
	for _, e := range entries {
		screen, _ := perception.Parse(e.Tree) // a screen may have only an image
		if screens = append(screens, screen); e.Seq == seq && (e.Image != nil || e.Tree != nil) {
			v := viewOf(screen)
			v.Image, found = e.Image, &v
		}
	}
	if found == nil {
		return nil, refuse(http.StatusNotFound, "that entry has no screen")
	}
	// A dialog's tree stops short of the display's edges, which the run's other trees show.
	for _, s := range screens {
		if s.Width >= found.Width && s.Height >= found.Height {
			found.Width, found.Height = s.Width, s.Height
		}
	}
	return found, nil
}

func (c *Console) getRunReport(r *http.Request) (any, error) {
	run, err := report.Load(r.Context(), c.store, r.PathValue("id"), report.Options{Home: c.options.Home})
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = run.HTML(&page)
	return download(page.Bytes()), err
}

func (c *Console) removeRun(r *http.Request) (any, error) {
	run, err := c.store.Run(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if run.Outcome == "" && c.snapshot().Running {
		return nil, errRunning()
	}
	return map[string]int{"erased": 1}, c.store.RemoveRuns(r.Context(), run.ID)
}
