package console

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/erase"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/report"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

func (c *Console) listRuns(r *http.Request) (any, error) {
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "100"))
	if err != nil || limit < 0 {
		return nil, refuse(http.StatusBadRequest, "limit must be a number; 0 gives all")
	}
	words := strings.Fields(fold.Text(r.URL.Query().Get("q")))
	if len(words) == 0 {
		return c.journal.Runs(r.Context(), limit)
	}
	runs, err := c.journal.Runs(r.Context(), 0)
	runs = slices.DeleteFunc(runs, func(run journal.Run) bool { return !hasWords(run, words) })
	return runs[:min(len(runs), cmp.Or(limit, len(runs)))], err
}

// hasWords reports whether each word is somewhere in what a run was, or how it ended.
func hasWords(run journal.Run, words []string) bool {
	outcome := cmp.Or(shownAs[run.Outcome], run.Outcome)
	text := fold.Text(strings.Join([]string{run.Instruction, run.Answer, run.SOP, run.Device, outcome, run.Started.Format(time.DateOnly)}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// shownAs adds the page's own words for an outcome.
var shownAs = map[string]string{"": "unfinished", "cancelled": "cancelled stopped", "unverified": "unverified not verified", "device_error": "device_error phone"}

func (c *Console) entries(r *http.Request) (journal.Run, []journal.Entry, error) {
	run, err := c.journal.Run(r.Context(), r.PathValue("id"))
	if err != nil {
		return run, nil, err
	}
	entries, err := c.journal.Entries(r.Context(), run.ID)
	return run, entries, err
}

// judgedRun is a run, with why a batch took it for no success if one did.
type judgedRun struct {
	present.Run
	Fault string `json:"fault,omitempty"`
}

func (c *Console) getRun(r *http.Request) (any, error) {
	run, entries, err := c.entries(r)
	if err != nil {
		return nil, err
	}
	fault, err := farm.FaultOf(r.Context(), c.options.Home, run.ID)
	return judgedRun{present.RunOf(run, entries), fault}, err
}

func (c *Console) getRunScreen(r *http.Request) (any, error) {
	_, entries, err := c.entries(r)
	if err != nil {
		return nil, err
	}
	i, err := strconv.Atoi(r.PathValue("index"))
	if err != nil || i < 0 || i >= len(entries) || len(entries[i].Tree) == 0 {
		return nil, refuse(http.StatusNotFound, "that event has no screen")
	}
	screen, err := perception.Parse(entries[i].Tree)
	v := viewOf(screen)
	v.Image = entries[i].Image
	return v, err
}

func (c *Console) getRunReport(r *http.Request) (any, error) {
	run, err := report.Load(r.Context(), c.journal, r.PathValue("id"), report.Options{Home: c.options.Home})
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = run.HTML(&page)
	return download(page.Bytes()), err
}

func (c *Console) removeRun(r *http.Request) (any, error) {
	run, err := c.journal.Run(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if c.journal.Live(run.ID) {
		return nil, errRunning()
	}
	return map[string]int{"erased": 1}, erase.Runs(r.Context(), c.options.Home, c.journal, run.ID)
}
