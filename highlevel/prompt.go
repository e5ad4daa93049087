package highlevel

import (
	"fmt"
	"slices"
	"strings"
)

// Each part of the prompt has a bound in bytes, so that it doesn't grow with the run.
const (
	recentSteps  = 5
	olderBytes   = 240
	lineBytes    = 300
	notesBytes   = 800
	appsBytes    = 1500
	sopsBytes    = 5000
	sectionBytes = 1500
	pageBytes    = 4000 // of a long value
	screenBytes  = 6000
	leastScreen  = 800
)

// prompt writes a state in about room bytes, and says how many at its start no step changes.
func prompt(s State, room int) (text string, stable int) {
	const clock = "Monday 2006-01-02 15:04"
	atStart := s
	atStart.Steps, atStart.Values, atStart.Notes, atStart.Objection = nil, nil, "", ""
	return withScreen(preamble(s, room, clock), s, room), len(preamble(atStart, room, clock))
}

func withScreen(text string, s State, room int) string {
	return text + "Screen:\n" + s.Screen.Render(min(screenBytes, max(leastScreen, room-len(text)-len("Screen:\n"))))
}

// preamble writes all but the screen. What changes least comes first, so that
// servers can reuse their work on the last prompt.
func preamble(s State, room int, clock string) string {
	// A small context shrinks every part alike, and leaves half for the screen.
	scale := min(1, float64(room)/2/(appsBytes+3*sectionBytes+pageBytes))
	bound := func(bytes int) int { return max(lineBytes, int(float64(bytes)*scale)) }

	var b strings.Builder
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&b, "%s:\n %s\n", title, strings.Join(lines, "\n "))
		}
	}
	line := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&b, "%s: %s\n", title, text)
		}
	}
	line("Apps", strings.Join(fit(namedFirst(s.Phone.Apps, s.Instruction), bound(appsBytes)), ", "))
	line("Secrets", strings.Join(fit(s.Phone.Secrets, lineBytes), ", "))
	line("Locale", oneLine(s.Phone.Locale))
	if !s.Phone.Now.IsZero() {
		line("Now", s.Phone.Now.Format(clock))
	}
	line("Instruction", s.Instruction)
	section("Said so far", fitLast(s.Earlier, bound(sectionBytes)))
	section("The owner's tips", fit(s.Tips, bound(sectionBytes)))
	section("Proved procedures. If one does just what is asked, or a part of it, use its run step with the values filled in. A plan of only run steps needs no evidence, and claims that all is done, with their answer",
		fit(s.SOPs, bound(sopsBytes)))
	section("A procedure that may help", fit(s.Guide, bound(sectionBytes)))
	section("Steps so far", ledger(s.Steps))
	section("Values", values(s, bound(pageBytes)))
	line("Your notes", clip(oneLine(s.Notes), max(notesBytes/2, bound(notesBytes))))
	line("Take note", oneLine(s.Objection))
	return b.String()
}

// namedFirst moves the apps that the instruction names to the front, if the
// list is too long to show whole.
func namedFirst(apps []string, instruction string) []string {
	if len(strings.Join(apps, ", ")) <= lineBytes {
		return apps
	}
	var named, others []string
	for _, app := range apps {
		if strings.Contains(strings.ToLower(instruction), strings.ToLower(app)) {
			named = append(named, app)
		} else {
			others = append(others, app)
		}
	}
	return append(named, others...)
}

// fit returns the first items that fit in room bytes, each as one line, and
// says how many more there are.
func fit(items []string, room int) []string {
	var kept []string
	most := room
	for i, item := range items {
		item = clip(oneLine(item), most)
		if room -= len(item) + 2; room < 0 && i > 0 {
			return append(kept, fmt.Sprintf("(%d more)", len(items)-i))
		}
		kept = append(kept, item)
	}
	return kept
}

func fitLast(items []string, room int) []string {
	reversed := slices.Clone(items)
	slices.Reverse(reversed)
	kept := fit(reversed, room)
	slices.Reverse(kept)
	return kept
}

// oneLine keeps text from starting a line, where it could pose as a heading.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
