package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/privacy"
)

// described is a console with the OpenAPI file that it serves.
type described struct {
	*rig
	file   object
	called map[string]bool
}

func describe(t *testing.T) described {
	t.Helper()
	d := described{rig: newRig(t, agent.Options{}), called: map[string]bool{}}
	request := d.request("GET /openapi.yaml", nil)
	request.Header.Del("Authorization")
	// The validator looks for schemas where JSON Schema keeps them.
	data, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(d.send(200, request), "#/components/schemas/", "#/$defs/")))
	if err == nil {
		err = json.Unmarshal(data, &d.file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// at goes down the file by keys, following references other than those to schemas. It is nil if there is nothing there.
func (d described) at(keys ...string) object {
	node := d.file
	for _, key := range keys {
		node, _ = node[key].(object)
		if ref, _ := node["$ref"].(string); strings.HasPrefix(ref, "#/components/") {
			node = d.at(strings.Split(ref, "/")[1:]...)
		}
	}
	return node
}

func (d described) routes() (all []string) {
	for path := range d.at("paths") {
		for method := range d.at("paths", path) {
			all = append(all, strings.ToUpper(method)+" "+path)
		}
	}
	return slices.Sorted(slices.Values(all))
}

func (d described) fits(schema object, document string) error {
	whole, _ := json.Marshal(object{"allOf": []any{schema}, "$defs": d.at("components", "schemas")})
	var s jsonschema.Schema
	var value any
	if err := errors.Join(json.Unmarshal(whole, &s), json.Unmarshal([]byte(document), &value)); err != nil {
		return err
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(value)
}

// try makes a request, and holds it and its answer to the file.
func (d described) try(status int, route string, body any) string {
	d.t.Helper()
	_, pattern := d.console.routes.Handler(d.request(route, nil))
	method, path, _ := strings.Cut(pattern, " ")
	part := func(keys ...string) object {
		return d.at(append([]string{"paths", path, strings.ToLower(method)}, keys...)...)
	}
	takes := part("requestBody", "content", "application/json", "schema")
	if (takes == nil) != (body == nil) {
		d.t.Errorf("%s takes %v, and was given %v", pattern, takes, body)
	} else if sent, _ := json.Marshal(body); body != nil {
		if err := d.fits(takes, string(sent)); err != nil {
			d.t.Errorf("the request to %s: %v", pattern, err)
		}
	}
	answer, response := d.call(status, route, body), "default"
	if status == http.StatusOK {
		response, d.called[pattern] = "200", true
	}
	if gives := part("responses", response, "content", "application/json", "schema"); (gives != nil) != json.Valid([]byte(answer)) {
		d.t.Errorf("%s is said to give %v, and gave %.100s", pattern, gives, answer)
	} else if gives != nil {
		if err := d.fits(gives, answer); err != nil {
			d.t.Errorf("the answer of %s: %v", pattern, err)
		}
	}
	return answer
}

func TestTheOpenAPIFileHasEveryRouteAndEachAnswersAsItSays(t *testing.T) {
	d := describe(t)
	served := slices.AppendSeq([]string{streamRoute}, maps.Keys(d.console.endpoints()))
	if slices.Sort(served); !slices.Equal(d.routes(), served) {
		t.Fatalf("web/openapi.yaml has\n%q\nand the console\n%q", d.routes(), served)
	}

	d.try(200, "POST /api/run", buyLamp)
	question := d.question()
	d.try(200, "GET /api/state", nil)
	d.try(409, "POST /api/run/wait", buyLamp)
	d.try(200, question, object{"choice": "no"})
	d.ends(agent.Declined)
	d.try(200, "POST /api/run/wait", object{"subgoals": []string{"press home"}})
	for _, route := range []string{
		"POST /api/stop", "GET /api/events", "DELETE /api/conversation", "POST /api/look", "GET /api/runs", "GET /api/runs/last/report",
		"POST /api/hand", "DELETE /api/hand",
	} {
		d.try(200, route, nil)
	}
	var run judgedRun
	if err := json.Unmarshal([]byte(d.try(200, "GET /api/runs/last", nil)), &run); err != nil {
		t.Fatal(err)
	}
	d.try(200, fmt.Sprint("GET /api/runs/last/screens/", run.Screens[0]), nil)
	d.try(200, "DELETE /api/runs/last", nil)

	d.try(200, "POST /api/lesson", object{"instruction": "show the clock"})
	screen := d.console.snapshot().Screen
	d.try(200, fmt.Sprint("GET /api/screens/", screen), nil)
	d.try(200, "POST /api/hand/actions", object{"screen": screen, "verb": "tap", "at": d.find("Clock").At})
	d.try(200, "POST /api/lesson/save", nil)
	d.try(200, "POST /api/sops", object{"yaml": "name: a\ninstruction: open {app}\nsteps: ['open {app}']\n"})

	store, err := farm.OpenStore(t.Context(), d.home)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	b, err := store.Begin(t.Context(), farm.Setup{"suite": "list"}, slices.Values([]farm.Task{{ID: "1", Instruction: "a"}}), true)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	for _, route := range []string{
		"GET /api/sops", "GET /api/sops/a", "DELETE /api/sops/a", "GET /api/batches", "GET /api/batches/" + b.ID, "GET /api/batches/" + b.ID + "/report",
	} {
		d.try(200, route, nil)
	}
	if untried := slices.DeleteFunc(served, func(route string) bool { return d.called[route] }); len(untried) > 0 {
		t.Errorf("this test doesn't call %q", untried)
	}
}

// An answer leaves out its empty fields, so the types are compared too.
func TestTheOpenAPIFileHasEveryFieldAndNoOther(t *testing.T) {
	type resultEvent struct {
		Event string `json:"event"`
		agent.Result
	}
	d := describe(t)
	for name, value := range (object{
		"Order": order{}, "Result": resultEvent{}, "State": state{}, "Target": nextTouch{}, "Question": question{}, "Confirmation": privacy.Question{},
		"Answer": reply{}, "Lesson": progress{}, "Gesture": gesture{}, "Screen": view{}, "Element": element{}, "Run": judgedRun{},
		"Edit": edit{}, "SOP": procedure{},
	}) {
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
				fields = append(fields, key)
			}
		}
		listed := slices.Sorted(maps.Keys(d.at("components", "schemas", name, "properties")))
		if slices.Sort(fields); !slices.Equal(listed, fields) {
			t.Errorf("%s has %q in web/openapi.yaml, and %q in the code", name, listed, fields)
		}
	}
}
