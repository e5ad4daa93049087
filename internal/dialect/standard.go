package dialect

import (
	"encoding/json"
	"errors"
	"math"
	"strings"

	"github.com/tapir/tapir/internal/reply"
)

// Schema is the standard reply. It keeps to what every server's strict mode takes.
const Schema = `{"type":"object","properties":{` +
	`"action":{"type":"string","enum":["tap","double_tap","long_press","type","swipe","key","open","wait","none"]},` +
	`"element":{"type":"integer"},"x":{"type":"integer"},"y":{"type":"integer"},"x2":{"type":"integer"},"y2":{"type":"integer"},` +
	`"text":{"type":"string"}},"required":["action","element","x","y","x2","y2","text"],"additionalProperties":false}`

func readStandard(text string) (Call, error) {
	var r struct {
		Action       string
		Element      json.Number
		X, Y, X2, Y2 json.Number
		Text         *string
	}
	if err := reply.Object(text, "action", &r); err != nil {
		return Call{}, err
	}
	c := Call{Verb: Verb(strings.ToLower(strings.TrimSpace(r.Action)))}
	var errs [3]error
	c.Element, errs[0] = element(r.Element)
	if c.Element == 0 {
		c.At, errs[1] = pair(r.X, r.Y)
	}
	if c.Verb == Swipe {
		c.To, errs[2] = pair(r.X2, r.Y2)
	}
	for _, err := range errs {
		if err != nil {
			return Call{}, err
		}
	}
	var words string
	if r.Text != nil {
		words = *r.Text
	}
	switch c.Verb {
	case Tap, DoubleTap, LongPress, Swipe:
		return c, nil
	case Type:
		return typing(c, r.Text)
	case Key:
		return key(words)
	case Open:
		return Call{Verb: Open, Text: words}, nil
	case Wait:
		return Call{Verb: Wait}, nil
	case "none":
		// The schema has no verb for finishing, and trained models depend on it as it is.
		if word, answer, _ := strings.Cut(words, ":"); strings.EqualFold(strings.TrimSpace(word), "done") {
			return Call{Verb: Finish, Text: strings.TrimSpace(answer)}, nil
		}
		return Call{Verb: GiveUp, Text: words}, nil
	}
	return Call{}, unknown(r.Action)
}

func element(number json.Number) (int, error) {
	if number == "" {
		return 0, nil
	}
	n, err := number.Float64()
	if err != nil || n != math.Trunc(n) || n < 0 || n > math.MaxInt32 {
		return 0, errors.New("its element is not a number from the list")
	}
	return int(n), nil
}

// pair is nil for (0,0), which means none.
func pair(x, y json.Number) (*Point, error) {
	if (x == "" || x == "0") && (y == "" || y == "0") {
		return nil, nil
	}
	p, err := point(string(x + "," + y))
	if err != nil || *p == (Point{}) {
		return nil, err
	}
	return p, nil
}
