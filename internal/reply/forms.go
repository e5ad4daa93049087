package reply

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Form is one kind of reply: for each key, the values that it may have. A key
// that it leaves out must be empty: "", 0 or []. For a key that holds a list,
// they are the values of its one item.
type Form map[string][]any

// node is as much of JSON Schema as a narrowed schema uses.
type node struct {
	Type       string          `json:"type,omitempty"`
	Enum       []any           `json:"enum,omitempty"`
	Items      *node           `json:"items,omitempty"`
	MinItems   int             `json:"minItems,omitempty"`
	MaxItems   int             `json:"maxItems,omitempty"`
	Properties map[string]node `json:"properties,omitempty"`
	Required   []string        `json:"required,omitempty"`
	AnyOf      []node          `json:"anyOf,omitempty"`
}

// Narrow returns a flat object's schema, with only these forms allowed. Each
// form is written out whole and in the keys' order, because llama.cpp makes its
// grammar of anyOf alone, and has the keys written as it finds them.
func Narrow(schema string, forms ...Form) json.RawMessage {
	var base node
	_ = json.Unmarshal([]byte(schema), &base) // it is a constant of the caller's
	branches := make([]string, len(forms))
	for i, form := range forms {
		properties := make([]string, len(base.Required))
		for j, key := range base.Required {
			properties[j] = Compact(key) + ":" + Compact(base.Properties[key].only(form[key]))
		}
		branches[i] = `{"type":"object","properties":{` + strings.Join(properties, ",") +
			`},"required":` + Compact(base.Required) + `,"additionalProperties":false}`
	}
	return json.RawMessage(strings.TrimSuffix(schema, "}") + `,"anyOf":[` + strings.Join(branches, ",") + "]}")
}

func (n node) only(values []any) node {
	switch {
	case len(values) == 0:
		empty := map[string]any{"string": "", "integer": 0, "array": []any{}}
		return node{Type: n.Type, Enum: []any{empty[n.Type]}}
	case n.Items != nil:
		return node{Type: n.Type, Items: new(n.Items.only(values)), MinItems: 1, MaxItems: 1}
	}
	return node{Type: n.Type, Enum: values}
}

// Allowed lists every reply that a schema from [Narrow] allows, and none for any other.
func Allowed(schema json.RawMessage) (replies []string) {
	var narrowed node
	_ = json.Unmarshal(schema, &narrowed) // what isn't a schema has no forms
	for _, form := range narrowed.AnyOf {
		begun := []string{""}
		for _, key := range form.Required {
			var longer []string
			for _, start := range begun {
				for _, value := range form.Properties[key].values() {
					longer = append(longer, start+","+Compact(key)+":"+value)
				}
			}
			begun = longer
		}
		for _, members := range begun {
			replies = append(replies, "{"+members[1:]+"}")
		}
	}
	return replies
}

func (n node) values() (all []string) {
	for _, value := range n.Enum {
		all = append(all, Compact(value))
	}
	if n.Items != nil {
		for _, item := range n.Items.values() {
			all = append(all, "["+item+"]")
		}
	}
	return all
}

// Compact is JSON in which & and < are themselves, as they are on the screen.
func Compact(v any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // callers pass only text and finite numbers
	return strings.TrimSuffix(b.String(), "\n")
}
