package androidworld

import (
	"regexp"
	"strings"
	"time"
)

// reword puts an answer in the form that the goal asks for, since the checker
// splits it on commas and gives prose nothing. It never chooses between values.
func reword(goal, answer string) string {
	answer = strings.TrimSpace(answer)
	switch {
	case strings.Contains(goal, "single integer") || strings.Contains(goal, "single number"):
		if numbers := regexp.MustCompile(`-?\d+(,\d{3})*(\.\d+)?`).FindAllString(answer, 2); len(numbers) == 1 {
			return strings.ReplaceAll(numbers[0], ",", "")
		}
		return answer
	case strings.Contains(goal, "<month name> <day> <year>"):
		return rewordMoment(answer)
	}
	var items []string
	decoration := regexp.MustCompile(`^(?:[-*•] +|and +)?["“]?|["”]?\.?["”]?$`)
	for item := range strings.FieldsFuncSeq(answer, func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = decoration.ReplaceAllString(strings.TrimSpace(item), ""); item != "" {
			items = append(items, item)
		}
	}
	if len(items) == 0 {
		return answer
	}
	return strings.Join(items, ", ")
}

func rewordMoment(answer string) string {
	plain := strings.NewReplacer(",", " ", " AT ", " ", ".", "").Replace(strings.ToUpper(answer))
	plain = strings.Join(strings.Fields(plain), " ")
	for _, day := range []string{"January 2 2006", "Jan 2 2006", "2 January 2006", "Monday January 2 2006", "2006-01-02"} {
		for _, clock := range []string{" 15:04", " 3:04 PM", " 3:04PM"} {
			if moment, err := time.Parse(day+clock, plain); err == nil {
				return moment.Format("January 2 2006 15:04")
			}
		}
	}
	return answer
}
