package exports_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/test/testenv"
)

// layers are the public packages, lowest first.
var layers = []string{"adb", "perception", "models", "models/provider", "lowlevel", "highlevel", "sop", "privacy", "memory", "agent"}

func TestImportsPointOneWay(t *testing.T) {
	graph := imports(t)
	for i, low := range layers {
		for _, high := range layers[i+1:] {
			if reaches(graph, low, high) {
				t.Errorf("%s depends on %s, which lies above it", low, high)
			}
		}
	}
	for from, all := range graph {
		if under(from, "internal/sim") && slices.ContainsFunc(layers, func(public string) bool { return reaches(graph, from, public) }) {
			t.Errorf("%s depends on the code that it is there to test", from)
		}
		for _, to := range all {
			if under(to, "internal/test") && reaches(graph, "cmd/tapir", from) {
				t.Errorf("%s links %s into the product", from, to)
			}
		}
	}
	if !reaches(graph, "cmd/tapir", "adb") {
		t.Error("the imports were not read")
	}
}

func TestOnlyTheCommandLineReachesTheBenchmarks(t *testing.T) {
	for from, all := range imports(t) {
		mayScore := under(from, "internal/lab") || under(from, "internal/test") || from == "internal/cli"
		if i := slices.IndexFunc(all, func(to string) bool { return under(to, "internal/lab") }); i >= 0 && !mayScore {
			t.Errorf("%s imports %s", from, all[i])
		}
	}
}

func TestTheAgentKnowsTheVirtualPhoneOnlyByItsName(t *testing.T) {
	for from, all := range imports(t) {
		if i := slices.IndexFunc(all, func(to string) bool { return under(to, "internal/sim") }); i >= 0 && under(from, "agent") {
			t.Errorf("%s imports %s", from, all[i])
		}
	}
}

func under(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func reaches(graph map[string][]string, from, to string) bool {
	seen := map[string]bool{from: true}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range graph[queue[0]] {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return seen[to]
}

// imports maps each package to those of this module that its source imports, on any platform.
func imports(t *testing.T) map[string][]string {
	root, graph := testenv.Root(t), map[string][]string{}
	err := filepath.WalkDir(root, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != root && (d.Name() == "testdata" || d.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(root, name)
		from := path.Dir(filepath.ToSlash(relative))
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if to, ours := strings.CutPrefix(imported, module); ours {
				graph[from] = append(graph[from], to)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return graph
}
