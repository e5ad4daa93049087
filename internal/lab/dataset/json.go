// Package dataset reads what benchmarks give in place of a phone: JSON files,
// screenshots, and flat lists of views.
package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tapir/tapir/internal/text/textfile"
)

// ReadJSON decodes a file, which should be what is described. An error in its text names the line.
func ReadJSON(path, what string, into any) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	if err = json.Unmarshal([]byte(text), into); err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
	}
	return fmt.Errorf("it is not %s: %w", what, err)
}

// Numbers is a list of coordinates. Unlike a plain slice, it doesn't take null for 0.
type Numbers[T float32 | float64] []T

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Numbers[T]) UnmarshalJSON(data []byte) error {
	if string(data) != "null" && strings.Contains(string(data), "null") {
		return fmt.Errorf("a number is missing from %.60s", strings.Join(strings.Fields(string(data)), " "))
	}
	return json.Unmarshal(data, (*[]T)(n))
}
