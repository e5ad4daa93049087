package main

import (
	"fmt"
	"io"
	"slices"
	"time"
)

func printHeats(w io.Writer, names []string, results map[string]result) {
	fmt.Fprint(w, "| Heat | Whole task | Learning | To first request | Per action | Model calls | Input tokens | Peak memory | Of it, private |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, name := range names {
		r := results[name]
		ms := func(d time.Duration) string {
			if r.Calls == 0 {
				return "-"
			}
			return fmt.Sprintf("%d ms", d.Milliseconds())
		}
		fmt.Fprintf(w, "| %s | %.1f s | %.1f s | %s | %s | %d | %d | %.0f MB | %.0f MB |\n",
			name, r.Total.Seconds(), r.Learning.Seconds(), ms(r.Startup), ms(r.PerAction), r.Calls, r.Tokens, r.Resident, r.Private)
	}
}

// printRatios divides each of Tapir's figures by the best of the peers' for it. It leaves out what wasn't run.
func printRatios(w io.Writer, results map[string]result) {
	total := func(r result) float64 { return r.Total.Seconds() }
	tokens := func(r result) float64 { return float64(r.Tokens) }
	row := func(title string, cell func(way string) string) {
		fmt.Fprintf(w, "| %s | %s | %s | %s |\n", title, cell(stock), cell(helper1), cell(helper5))
	}
	ratios := func(title string, figure func(result) float64, ours string, theirs ...string) {
		row(title, func(way string) string { return ratio(results, figure, way+ours, theirs) })
	}

	fmt.Fprint(w, "\n| Tapir over the best peer | Stock commands | Modelled helper | The same, 5 times slower |\n|---|--:|--:|--:|\n")
	ratios("Time per action outside the model", func(r result) float64 { return r.PerAction.Seconds() }, "", "")
	row("... of which beyond the phone's own transitions", func(way string) string {
		return fmt.Sprintf("%d ms", (results[way].PerAction - results[way].Transition).Milliseconds())
	})
	ratios("Whole task, first time, one subgoal a call", total, "", "")
	ratios("... on new screens", total, unseen, "")
	ratios("... against quicker settings", total, "", quicker)
	ratios(fmt.Sprintf("Whole task, first time, %d subgoals a call", lookAhead), total, ahead, "")
	ratios("... on new screens", total, ahead+unseen, "")
	ratios("... against quicker settings, with several moves a call", total, ahead, quicker, quicker+ahead)
	ratios("Whole task, repeated", total, repeated, "")
	ratios("... against quicker settings, with a cached plan or a macro", total, repeated, quicker+repeated)
	ratios("Input tokens, one subgoal a call", tokens, "", "")
	ratios("... on new screens", tokens, unseen, "")
	ratios("Start to first model request, no delays", func(r result) float64 { return r.Startup.Seconds() }, instant, instant)
	ratios("Peak memory, no delays", func(r result) float64 { return r.Resident }, instant, instant)
	ratios("Peak private memory, no delays", func(r result) float64 { return r.Private }, instant, instant)
}

// ratio compares one heat with the best of the peers' heats of some kinds.
func ratio(results map[string]result, figure func(result) float64, heat string, kinds []string) string {
	var theirs []float64
	for _, kind := range kinds {
		for _, peer := range []string{midsceneName, mobilerunName} {
			if r, ran := results[peer+kind]; ran {
				theirs = append(theirs, figure(r))
			}
		}
	}
	ours, ran := results[heat]
	if !ran || len(theirs) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3f", figure(ours)/slices.Min(theirs))
}
