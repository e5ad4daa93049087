// Package reply reads what a model said, and asks again when it is unusable.
package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Limits on a reply. The search for an object is quadratic at worst.
const (
	maxSize   = 1 << 20
	maxStarts = 256
)

// thinking lists how models mark their thinking.
var thinking = []struct {
	open, close string
	shared      bool // the closing mark ends other things too, so alone it says nothing
}{
	{open: "<think>", close: "</think>"},
	{open: "<thinking>", close: "</thinking>"},
	{open: "<reasoning>", close: "</reasoning>"},
	{open: "<thought>", close: "</thought>"},
	{open: "<seed:think>", close: "</seed:think>"},
	{open: "[THINK]", close: "[/THINK]"},                          // Mistral
	{open: "◁think▷", close: "◁/think▷"},                          // Kimi
	{open: "<|channel>thought", close: "<channel|>"},              // Gemma
	{open: "<|channel|>analysis", close: "<|end|>", shared: true}, // gpt-oss
}

// Spoken returns a reply without its thinking: blocks in <think> tags and the
// like, one that never closes, and all before a closing tag whose opening was
// in the chat template. A tag inside a JSON string is only text.
func Spoken(text string) string {
	var spoken strings.Builder
	for starts := 0; text != ""; {
		n := 1
		if text[0] == '{' && starts < maxStarts {
			starts++
			object, _ := objectAt(text)
			n = max(n, len(object))
		} else if rest, closing, found := cutThinking(text); found {
			if text = rest; closing {
				spoken.Reset()
			}
			continue
		}
		spoken.WriteString(text[:n])
		text = text[n:]
	}
	return strings.TrimSpace(spoken.String())
}

// cutThinking removes the block of thinking that text begins with, or the closing mark of one.
func cutThinking(text string) (rest string, closing, found bool) {
	for _, marks := range thinking {
		if strings.HasPrefix(text, marks.open) {
			_, rest, _ = strings.Cut(text, marks.close)
			return rest, false, true
		}
		if rest, ok := strings.CutPrefix(text, marks.close); ok && !marks.shared {
			return rest, true, true
		}
	}
	return text, false, false
}

// objectAt returns the JSON object that text begins with.
func objectAt(text string) (json.RawMessage, error) {
	var object json.RawMessage
	err := json.NewDecoder(strings.NewReader(text)).Decode(&object)
	return object, err
}

// Object decodes into v the JSON object in a reply that has the given key. It
// may lie in a code fence or in prose, but not in thinking or inside another
// object. Two that differ are refused, since either might be a mere example or
// a quotation of the screen. Errors are worded for the model.
func Object(text, key string, v any) error {
	if len(text) > maxSize {
		return errors.New("it is far too long")
	}
	objects, err := Objects(Spoken(text))
	if err != nil {
		return err
	}
	var found json.RawMessage
	var said string
	for _, object := range objects {
		var fields map[string]any
		if json.Unmarshal(object, &fields) != nil || fields[key] == nil {
			continue
		}
		canonical, _ := json.Marshal(fields) // it was JSON a moment ago
		if found != nil && said != string(canonical) {
			return errors.New("it holds more than one answer")
		}
		found, said = object, string(canonical)
	}
	if found == nil {
		return fmt.Errorf("it holds no JSON object with %q", key)
	}
	err = json.Unmarshal(found, v)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q can't be a JSON %s", e.Field, strings.Fields(e.Value)[0])
	}
	return err
}

// Objects returns the outermost JSON objects in text. One that begins properly
// and then breaks is an error, since what follows might be its insides.
func Objects(text string) ([]json.RawMessage, error) {
	var objects []json.RawMessage
	for range maxStarts {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return objects, nil
		}
		text = text[start:]
		object, err := objectAt(text)
		_, malformed := errors.AsType[*json.SyntaxError](err)
		switch {
		case err == nil:
			objects, text = append(objects, object), text[len(object):]
		case !malformed:
			return nil, errors.New("it was cut off before its JSON ended")
		case strings.HasPrefix(strings.TrimSpace(text[1:]), `"`):
			return nil, errors.New("its JSON is malformed")
		default:
			text = text[1:] // a brace in prose
		}
	}
	return nil, errors.New("it holds too many braces")
}
