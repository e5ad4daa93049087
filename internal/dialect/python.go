package dialect

import (
	"errors"
	"regexp"
	"strings"

	"github.com/tapir/tapir/internal/reply"
)

// These dialects look like Python. They are only ever matched, never evaluated.
var (
	callStart = regexp.MustCompile(`^[\s` + "`" + `]*(?:python\s+)?(\w+)\(`)
	// A string ends at the first quote before a comma or a bracket, because
	// models leave apostrophes unescaped.
	operand  = regexp.MustCompile(`(?s)^\s*(\w+)\s*=\s*(?:'((?:\\.|[^\\])*?)'|"((?:\\.|[^\\])*?)"|(\[[^\]]*\]|\([^)]*\)|[\w.-]+))\s*([,)])`)
	nextCall = regexp.MustCompile(`(?m)^\s*(Action:|<answer>|\w+\()`)
	glmStart = regexp.MustCompile(`\b(do\(\s*action|finish\(\s*message)\s*=`)
	onePoint = regexp.MustCompile(`[(\[]\s*-?[\d.]+(\s*,\s*-?[\d.]+)+\s*[)\]]`)
)

// pythonCall reads the call that text begins with, which must end its line and be the only one.
func pythonCall(text string) (name string, args arguments, err error) {
	start := callStart.FindStringSubmatch(text)
	if start == nil {
		return "", nil, errors.New("it holds no action")
	}
	args = arguments{}
	unescape := strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t")
	rest, closed := strings.CutPrefix(strings.TrimSpace(text[len(start[0]):]), ")")
	for !closed {
		m := operand.FindStringSubmatch(rest)
		if m == nil || args.get(m[1]) != nil {
			return "", nil, errors.New("its action is malformed or cut off")
		}
		args[m[1]] = unescape.Replace(m[2] + m[3] + m[4])
		rest, closed = rest[len(m[0]):], m[5] == ")"
	}
	if nextCall.MatchString(rest) {
		return "", nil, errSeveral
	}
	if line, _, _ := strings.Cut(rest, "\n"); strings.Trim(line, " \r`") != "" && !strings.HasPrefix(strings.TrimSpace(line), "<") {
		return "", nil, errors.New("something follows its action")
	}
	return start[1], args, nil
}

// readTars reads UI-TARS: a Thought line, then an Action line.
func readTars(text string) (Call, error) {
	text = reply.Spoken(text)
	if _, action, ok := strings.Cut("\n"+text, "\nAction:"); ok {
		text = action
	} else if _, action, ok := strings.Cut(text, " Action:"); ok {
		text = action
	}
	name, args, err := pythonCall(text)
	if err != nil {
		return Call{}, err
	}
	c, err := points(args.text("point", "start_point", "start_box"), args.text("end_point", "end_box"))
	if err != nil {
		return Call{}, err
	}
	switch name {
	case "click", "left_single":
		c.Verb = Tap
	case "left_double":
		c.Verb = DoubleTap
	case "long_press":
		c.Verb = LongPress
	case "scroll":
		c.Verb, c.Finger = Swipe, finger(args["direction"]).Mul(-1)
	case "drag": // its only word for a swipe between two points
		c.Verb = Swipe
	case "type":
		// A last line break asks for Enter. That is a second action, which the
		// gate must see apart, so the model is left to ask again.
		c, err = typing(c, args.get("content"))
		c.Text = strings.TrimSuffix(c.Text, "\n")
	case "press_back", "press_home", "press_enter":
		return key(strings.TrimPrefix(name, "press_"))
	case "open_app":
		c = Call{Verb: Open, Text: args["app_name"]}
	case "wait":
		c = Call{Verb: Wait}
	case "finished":
		c = Call{Verb: Finish, Text: args["content"]}
	case "call_user":
		c = Call{Verb: Ask, Text: args["content"]}
	default:
		return Call{}, unknown(name)
	}
	return c, err
}

// readGLM reads AutoGLM, whose tags are often missing, so that its thinking is
// whatever comes before the call.
func readGLM(text string) (Call, error) {
	text = reply.Spoken(text)
	if _, answer, ok := strings.Cut(text, "<answer>"); ok {
		text = answer
	} else if at := glmStart.FindStringIndex(text); at != nil {
		text = text[at[0]:]
	}
	name, args, err := pythonCall(text)
	switch {
	case err != nil:
		return Call{}, err
	case name == "finish":
		return Call{Verb: Finish, Text: args["message"]}, nil
	case name != "do":
		return Call{}, unknown(name)
	}
	c, err := points(args.text("element", "start"), args["end"])
	if err != nil {
		return Call{}, err
	}
	c.Flagged = args["message"] != ""
	switch action := strings.ReplaceAll(strings.ToLower(args["action"]), " ", "_"); action {
	case "tap", "double_tap", "long_press", "swipe":
		c.Verb = Verb(action)
	case "type", "type_name":
		return typing(c, args.get("text"))
	case "back", "home":
		return key(action)
	case "launch":
		c = Call{Verb: Open, Text: args["app"]}
	case "wait":
		c = Call{Verb: Wait, Duration: seconds(args["duration"])}
	case "take_over", "interact":
		c = Call{Verb: Ask, Text: args["message"]}
	default:
		return Call{}, unknown(action)
	}
	return c, nil
}

// readPoint reads a model that only locates.
func readPoint(text string) (Call, error) {
	found := onePoint.FindAllString(reply.Spoken(text), 2)
	if len(found) != 1 {
		return Call{}, errors.New("it must hold exactly one point")
	}
	at, err := point(found[0])
	return Call{Verb: Tap, At: at}, err
}
