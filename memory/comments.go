package memory

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tapir/tapir/internal/text/yamlfile"
	"github.com/tapir/tapir/sop"
)

// commentedFile returns the SOP's file with the user's comments, or "" if there are none.
// File may be that of the version before, as it is after a repair.
func (s Stored) commentedFile() string {
	comments := yamlfile.Comments(s.File)
	if len(comments) == 0 {
		return ""
	}
	before, err := sop.Parse(s.SOP.Name, []byte(s.File))
	if err != nil {
		return ""
	}
	text := string(s.SOP.YAML())
	if string(before.YAML()) == text {
		return s.File
	}
	moved := movedLines(before, s.SOP, yamlfile.LinesOf(s.File), yamlfile.LinesOf(text))
	starts := slices.Sorted(maps.Keys(moved))
	for i, c := range comments {
		for _, start := range starts {
			if start <= c.About {
				comments[i].About = moved[start]
			}
		}
	}
	return yamlfile.AddComments(text, comments)
}

// movedLines maps the line on which each key and step began to the one on which it begins now.
// A step that is gone is mapped to the step that took its place.
func movedLines(before, after sop.SOP, old, now yamlfile.Lines) map[int]int {
	moved := map[int]int{}
	for _, key := range []string{"name", "instruction", "also", "parameters", "tags", "data", "steps", "end"} {
		moved[old.Of(key)] = now.Of(key)
	}
	moved[1] = 1
	for name := range before.Parameters {
		moved[old.Of("parameters", name)] = now.Of("parameters", name)
	}
	next := 0
	for i, was := range before.Steps {
		place := next
		if ahead := slices.IndexFunc(after.Steps[next:], func(s sop.Step) bool { return s.Do == was.Do }); ahead >= 0 {
			place, next = next+ahead, next+ahead+1
		}
		place = min(place, len(after.Steps)-1)
		moved[old.Of("steps", strconv.Itoa(i))] = now.Of("steps", strconv.Itoa(place))
	}
	return moved
}
