package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/zalando/go-keyring"

	"github.com/tapir/tapir/internal/test/doctest"
	"github.com/tapir/tapir/internal/test/testenv"
)

// This binary is also the tests' tapir, so none of them reaches the user's keyring.
func init() { keyring.MockInit() }

func docs(t *testing.T) doctest.Manual {
	return doctest.Manual{Root: testenv.Root(t), Scenes: "testdata/docs", Tapir: func() *cobra.Command {
		return (&app{out: io.Discard, errOut: io.Discard}).rootCommand()
	}}
}

func TestDocsAreTrueOfTheProduct(t *testing.T) {
	manual := docs(t)
	pages, err := manual.Pages()
	if err != nil || len(pages) == 0 {
		t.Fatalf("%d pages: %v", len(pages), err)
	}
	for _, page := range pages {
		t.Run(page.Path, func(t *testing.T) {
			t.Parallel()
			if err := manual.Check(page); err != nil {
				t.Error(err)
			}
			if err := manual.Follow(t, page); err != nil {
				t.Error(err)
			}
		})
	}
	t.Run("tapir-train", func(t *testing.T) {
		if err := manual.CheckTraining(t, pages...); err != nil {
			t.Error(err)
		}
	})
}

func TestDocsInTheHelpNameRealFlags(t *testing.T) {
	manual := docs(t)
	for commands := []*cobra.Command{manual.Tapir()}; len(commands) > 0; commands = commands[1:] {
		cmd, language := commands[0], "sh"
		if strings.HasPrefix(strings.TrimSpace(cmd.Example), "{") {
			language = "json"
		}
		if err := manual.Check(doctest.Parse(cmd.CommandPath()+" --help", fenced(language, cmd.Example))); err != nil {
			t.Error(err)
		}
		commands = append(commands, cmd.Commands()...)
	}
}

func fenced(language, body string) string { return "```" + language + "\n" + body + "\n```\n" }

func wantFault(t *testing.T, page string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "docs/wrong.md:") || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\ngot %v, want its place and %q", page, err, want)
	}
}

func TestDocsThatNameWhatIsNotThereFail(t *testing.T) {
	for page, want := range map[string]string{
		fenced("sh", "tapir run --max-step 3 go # needs a real phone"): "--max-step",
		fenced("sh", "X='--ap Notes'\ntapir tip add $X Hello"):         "--ap",
		fenced("sh", "tapir pair 123456"):                              "arg",
		fenced("", "tapir devices"):                                    "must be labelled",
		fenced("json", `{"a":}`):                                       "invalid character",
		fenced("json", `{"mcpServers":{"tapir":{"args":["mpc"]}}}`):    `"mpc"`,
		fenced("go", "adb.NoSuch()"):                                   "no example_test.go has",
		fenced("toml", "a = 1"):                                        "no test reads",
		"`tapir sop lst`":                                              `"lst"`,
		"`sop list --allow`":                                           "tapir sop list has no flag --allow",
		"`--max-step N`":                                               "no command has a flag --max-step",
		"`make instal`":                                                "no target instal",
		"`make install PREFX=/usr`":                                    "doesn't use PREFX",
		"`go test ./nowhere`":                                          "no nowhere/*.go",
		"`go test ./internal/cli -run 'Docs\\|Nonesuch'`":              "matches Nonesuch",
		"`go test ./internal/cli -run - -bench Docs`":                  "matches Docs",
		"`go test ./internal/cli -nonesuch`":                           "no flag -nonesuch",
		"`internal/cli/nowhere.go`":                                    "no internal/cli/nowhere.go",
		"[a](nowhere.md)":                                              "no docs/nowhere.md",
		"[a](../README.md#nowhere)":                                    "README.md has no heading for #nowhere",
		"# Here\n[a](#there)":                                          "no heading for #there",
	} {
		wantFault(t, page, docs(t).Check(doctest.Parse("docs/wrong.md", page)), want)
	}
	t.Run("tapir-train", func(t *testing.T) {
		page := fenced("sh", "tapir-train merge --lora a --out b --rank 4 # takes minutes")
		wantFault(t, page, docs(t).CheckTraining(t, doctest.Parse("docs/wrong.md", page)), "--rank")
	})
}

func TestDocsThatCannotBeFollowedFail(t *testing.T) {
	for page, want := range map[string]string{
		fenced("sh", "tapir sop show nonesuch"):                          "exits 2, not 0",
		fenced("sh", "tapir sop show nonesuch || echo never mind"):       "exits 2, not 0",
		fenced("sh", "# Needs a real phone.\nrish\n\ntapir sop show no"): "exits 2, not 0",
		fenced("sh", "tapir version # exits 3"):                          "exits 0, not 3",
		fenced("console", "$ tapir version\nokapi"):                      `doesn't print "okapi"`,
		fenced("sh", "rish"):                                             "needs a real phone",
		fenced("sh", "make demo-gif"):                                    "neither this test nor CI",
		fenced("sh", "tapir version --help elsewhere.invalid:7233"):      "started no server",
		fenced("sh", "tapir version > ../version.txt"):                   "is outside",
		fenced("yaml", "modell: builtin"):                                "modell",
		fenced("yaml", "rules:\n  - deny: pya"):                          "pya",
		fenced("yaml", "format: 1\nnme: a\nsteps: [press home]"):         "nme",
	} {
		wantFault(t, page, docs(t).Follow(t, doctest.Parse("docs/wrong.md", page)), want)
	}
}
