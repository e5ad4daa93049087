// Package exports_test keeps the library's exported names to a committed list,
// since each is promised for good, and its packages to their layers.
package exports_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/test/testenv"
)

var update = flag.Bool("update", false, "rewrite exports.txt")

const module = "github.com/tapir/tapir/"

func TestExportsAreThoseListed(t *testing.T) {
	var got []string
	eachExport(t, func(_ *ast.File, line string, _ ast.Expr) { got = append(got, line) })
	slices.Sort(got)
	got = slices.Compact(got)
	if *update {
		if err := os.WriteFile("exports.txt", []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	listed, err := os.ReadFile("exports.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := strings.FieldsFunc(string(listed), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("gone or changed, which breaks its users: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("not listed; if it is meant to be public, run make api: %s", line)
		}
	}
}

func TestNoExportNamesAnInternalOrThirdPartyType(t *testing.T) {
	eachExport(t, func(file *ast.File, line string, typ ast.Expr) {
		if strings.HasPrefix(line, "lowlevel.Subgoal.Step ") {
			return // The parsed step travels between Tapir's own packages. Others use the subgoal's text.
		}
		if strings.HasPrefix(line, "privacy.Options.") {
			return // Only Tapir's own packages set up a gate. A program gets one from agent.Open.
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			host, _, _ := strings.Cut(imported, "/")
			public := !strings.Contains(host, ".") || strings.HasPrefix(imported, module) && !strings.Contains(imported, "/internal/")
			if !public && typ != nil && strings.Contains(types.ExprString(typ), path.Base(imported)+".") {
				t.Errorf("%s names %s", line, imported)
			}
		}
	})
}

// eachExport visits every exported function, type, field, method and value of
// the packages that other modules can import.
func eachExport(t *testing.T, visit func(file *ast.File, line string, typ ast.Expr)) {
	root := testenv.Root(t)
	err := filepath.WalkDir(root, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != root && (d.Name() == "internal" || d.Name() == "testdata" || d.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil || file.Name.Name == "main" || !ast.FileExports(file) {
			return err
		}
		declarations(file, func(what string, typ ast.Expr) {
			line := file.Name.Name + "." + what
			if typ != nil {
				line += " " + types.ExprString(withoutNames(typ))
			}
			visit(file, line, typ)
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func declarations(file *ast.File, add func(what string, typ ast.Expr)) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil {
				add(n.Name.Name, n.Type)
			} else if owner := strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*"); ast.IsExported(owner) {
				add(owner+"."+n.Name.Name, n.Type)
			}
		case *ast.ValueSpec:
			for _, name := range n.Names {
				add(name.Name, n.Type)
			}
		case *ast.TypeSpec:
			members(n, add)
		default:
			return true
		}
		return false
	})
}

func members(spec *ast.TypeSpec, add func(what string, typ ast.Expr)) {
	var fields *ast.FieldList
	switch typ := spec.Type.(type) {
	case *ast.StructType:
		add(spec.Name.Name+" struct", nil)
		fields = typ.Fields
	case *ast.InterfaceType:
		add(spec.Name.Name+" interface", nil)
		fields = typ.Methods
	default:
		add(spec.Name.Name, typ)
		return
	}
	for _, field := range fields.List {
		if len(field.Names) == 0 {
			add(spec.Name.Name+" embeds", field.Type)
		}
		for _, name := range field.Names {
			add(spec.Name.Name+"."+name.Name, field.Type)
		}
	}
}

// withoutNames drops the names of parameters and results, which callers don't depend on.
func withoutNames(typ ast.Expr) ast.Expr {
	f, ok := typ.(*ast.FuncType)
	if !ok {
		return typ
	}
	bare := func(list *ast.FieldList) *ast.FieldList {
		if list == nil {
			return nil
		}
		var out ast.FieldList
		for _, field := range list.List {
			for range max(1, len(field.Names)) {
				out.List = append(out.List, &ast.Field{Type: field.Type})
			}
		}
		return &out
	}
	return &ast.FuncType{Params: bare(f.Params), Results: bare(f.Results)}
}
