package dialect

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/tapir/tapir/internal/reply"
)

// readToolCall reads the mobile_use call of Qwen's family, in JSON or in XML.
func readToolCall(text string) (Call, error) {
	args, err := toolArguments(reply.Spoken(text))
	if err != nil {
		return Call{}, err
	}
	c, err := points(args.text("coordinate", "start_coordinate"), args.text("coordinate2", "end_coordinate"))
	if err != nil {
		return Call{}, err
	}
	if c.Element, err = element(json.Number(args["element"])); err != nil {
		return Call{}, err
	}
	switch action := strings.ToLower(args["action"]); action {
	case "click", "tap":
		c.Verb = Tap
	case "double_click", "double_tap":
		c.Verb = DoubleTap
	case "long_press":
		c.Verb, c.Duration = LongPress, seconds(args["time"])
	case "swipe":
		c.Verb, c.Finger = Swipe, finger(args["direction"])
	case "scroll":
		c.Verb, c.Finger = Swipe, finger(args["direction"]).Mul(-1)
	case "drag":
		c.Verb = Drag
	case "type":
		return typing(c, args.get("text"))
	case "key", "system_button":
		return key(args.text("button", "text"))
	case "open":
		c = Call{Verb: Open, Text: args["text"]}
	case "wait":
		c = Call{Verb: Wait, Duration: seconds(args["time"])}
	case "answer":
		if args["text"] == "" {
			return Call{}, errors.New("its answer has no text")
		}
		c = Call{Verb: Finish, Text: args["text"]}
	case "terminate":
		return terminate(args)
	case "interact", "ask_user":
		c = Call{Verb: Ask, Text: args["text"]}
	case "none":
		c = Call{Verb: GiveUp, Text: args["text"]}
	default:
		return Call{}, unknown(action)
	}
	return c, nil
}

func terminate(args arguments) (Call, error) {
	switch strings.ToLower(args["status"]) {
	case "success":
		return Call{Verb: Finish}, nil
	case "failure", "fail":
		return Call{Verb: GiveUp, Text: args["text"]}, nil
	}
	return Call{}, errors.New("its status is neither success nor failure")
}

var (
	errSeveral   = errors.New("it holds more than one action")
	xmlParameter = regexp.MustCompile(`(?s)<parameter=(\w+)>\n?(.*?)\n?</parameter>`)
)

func toolArguments(text string) (arguments, error) {
	// The Thought and Action lines before the tag are not the call.
	if _, tagged, ok := strings.Cut(text, "<tool_call>"); ok {
		text = strings.TrimSpace(tagged)
	}
	if body, ok := strings.CutPrefix(text, "<function=mobile_use>"); ok {
		return xmlArguments(body)
	}
	objects, err := reply.Objects(text)
	switch {
	case err != nil:
		return nil, err
	case len(objects) == 0:
		return nil, errors.New("it holds no mobile_use call")
	case len(objects) > 1:
		return nil, errSeveral
	}
	var call struct {
		Name      string
		Arguments map[string]json.RawMessage
	}
	err = json.Unmarshal(objects[0], &call)
	if err == nil && call.Name == "" && call.Arguments == nil {
		err = json.Unmarshal(objects[0], &call.Arguments) // small models leave out the wrapping
	}
	if err != nil || call.Name != "" && call.Name != "mobile_use" {
		return nil, errors.New("it is not a mobile_use call")
	}
	args := arguments{}
	for name, raw := range call.Arguments {
		value := string(raw)
		if value != "null" {
			_ = json.Unmarshal(raw, &value) // what isn't a string stays as it was written
			args[name] = value
		}
	}
	return args, nil
}

func xmlArguments(body string) (arguments, error) {
	body, rest, closed := strings.Cut(body, "</function>")
	if !closed {
		return nil, errors.New("it was cut off before its call ended")
	}
	if strings.Contains(rest, "<function=") {
		return nil, errSeveral
	}
	args := arguments{}
	for _, match := range xmlParameter.FindAllStringSubmatch(body, -1) {
		if args.get(match[1]) != nil || strings.Contains(match[2], "<parameter=") {
			return nil, errors.New("its call is malformed")
		}
		args[match[1]] = match[2]
	}
	return args, nil
}
