package suite

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/sop"
)

const priced = `name: price
instruction: check that {count} {product_name} cost {price}
parameters: {price: amount, count: {type: number, default: 1}}
tags: [Smoke]
data: rows.csv
steps: ['type "{count}"', 'expect "{product_name}" is "{price}"']
`

func load(t *testing.T, chosen Selection) []Test {
	t.Helper()
	tests, err := Load(chosen)
	if err != nil {
		t.Fatal(err)
	}
	return tests
}

func names(tests []Test) (all []string) {
	for _, t := range tests {
		all = append(all, t.Name)
	}
	return all
}

func TestTagsChooseTestsAndProceduresAreNone(t *testing.T) {
	for want, chosen := range map[string]Selection{
		"sign-in checkout": {Paths: []string{shop}, Tags: []string{"Smoke"}},
		"sign-in":          {Paths: []string{shop}, Tags: []string{"smoke"}, Skip: []string{"pays"}},
		"help search":      {Paths: []string{shop + "/help.yaml", shop + "/search.yaml", shop + "/" + File, "./" + shop + "/help.yaml"}},
		"login":            {Paths: []string{shop + "/shared/login.yaml"}},
	} {
		if got := strings.Join(names(load(t, chosen)), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	inOrder, shuffled := names(load(t, Selection{Paths: []string{shop}})), names(load(t, Selection{Paths: []string{shop}, Shuffle: 7}))
	if slices.Equal(inOrder, shuffled) || !slices.Equal(slices.Sorted(slices.Values(inOrder)), slices.Sorted(slices.Values(shuffled))) {
		t.Errorf("%v shuffled is %v", inOrder, shuffled)
	}
	for want, chosen := range map[string]Selection{
		`Did you mean "smoke"`:   {Paths: []string{shop}, Tags: []string{"smok"}},
		`no parameter "quantiy"`: {Paths: []string{shop}, Values: map[string]string{"quantiy": "2"}},
		"no test to run":         {Paths: []string{shop + "/shared"}},
	} {
		_, err := Load(chosen)
		wantAll(t, fmt.Sprint(err), want)
	}
}

func TestRowsReadTheSameHoweverTheyWereSaved(t *testing.T) {
	want := []map[string]string{{"product_name": "Café, small", "price": "$2.50", "count": "007"}, {"product_name": "Tea", "price": "$3", "count": "4"}}
	for _, rows := range []string{
		"product_name,price,count\n\"Café, small\",$2.50,007\nTea,$3,\n",
		"\ufeffsep=;\r\nPrices for May\r\n\r\nProduct Name;Notes;PRICE;Count\r\nCafé, small;new; $2.50 ;007\r\n;;;\r\nTea;;$3;",
		"count\tprice\tproductName\n007\t$2.50\tCafé, small\n\n\t$3\tTea\n",
	} {
		tests := load(t, Selection{Paths: []string{write(t, "t.yaml", priced, "rows.csv", rows)}, Values: map[string]string{"count": "4"}})
		if !slices.EqualFunc(tests, want, func(t Test, values map[string]string) bool { return maps.Equal(t.task.Values, values) }) {
			t.Errorf("%q gives %+v", rows, tests)
		}
	}
}

func TestAMistakeHasItsLineAndBreaksOnlyItsOwnTests(t *testing.T) {
	const header = "id,product_name,price,count\n"
	for want, files := range map[string][]string{
		"t.yaml:3: unknown key":                {"t.yaml", "name: t\ninstruction: t\nstep: [press home]\n"},
		"t.yaml:5: can't read":                 {"t.yaml", priced},
		"t.yaml:3: the default \"one\"":        {"t.yaml", strings.Replace(priced, "default: 1", "default: one", 1)},
		"rows.csv:3: the SOP price can't take": {"t.yaml", priced, "rows.csv", header + "a,Tea,$3,1\nb,Tea,free,1\n"},
		"rows.csv:2: line 2 has 5 cells":       {"t.yaml", priced, "rows.csv", header + "a,Tea,$1,250,1\n"},
		"rows.csv:3: line 3 has the id":        {"t.yaml", priced, "rows.csv", header + "a,Tea,$3,1\na,Tea,$6,2\n"},
		"rows.csv:1: line 1 has the column":    {"t.yaml", priced, "rows.csv", "product_name,price,cuont\nTea,$3,2\n"},
		"rows.csv:4: line 4 adds up":           {"t.yaml", priced, "rows.csv", header + "a,Tea,$3,1\nb,Tea,$6.50,2\nTotal,,$9.50,\n"},
		"rows.csv: it has no rows":             {"t.yaml", priced, "rows.csv", header},
		"sub.yaml:4: a quote isn't closed":     {"t.yaml", sopFile("t", `run "part"`), "sub.yaml", sopFile("part", `tap "Save`)},
		File + ":1: unknown key \"set\"":       {"t.yaml", sopFile("t", "press home"), File, "set: [press home]\n"},
		File + ":3: {apk} is not among":        {"t.yaml", sopFile("t", "press home"), File, "setup:\n- press home\n- install app \"{apk}\"\n"},
		File + ":2: step 1 (if \"A\")":         {"t.yaml", sopFile("t", "press home"), File, "teardown:\n- if \"A\"\n- press home\n"},
		File + ":1: there is no shard":         {"t.yaml", sopFile("t", "press home"), File, "procedures: [shard]\n"},
	} {
		paths := []string{write(t, files...), shop + "/help.yaml"}
		tests := load(t, Selection{Paths: paths})
		if last := len(tests) - 1; tests[last].Broken != nil || tests[last-1].Broken == nil {
			t.Errorf("%s: got %+v", want, tests)
		}
		findings, _, err := Check(paths, nil)
		if len(findings) != 1 || err != nil {
			t.Errorf("%s: got %v, %v", want, findings, err)
		}
		wantAll(t, fmt.Sprint(findings), string(filepath.Separator)+want)
	}
}

func TestCheckTellsASlipFromWordingForAModel(t *testing.T) {
	stored := []sop.SOP{{Name: "login", Instruction: "sign in as {user}"}}
	for line, want := range map[string]string{
		`tpa "Save"`:                   `Did you mean: tap "Save"`,
		`type "Ada" itno "Name"`:       `Did you mean: type "Ada" into "Name"`,
		`expect "Milk" gnoe`:           `Did you mean: expect "Milk" gone`,
		`press bacm`:                   `Did you mean: press back`,
		`top up the card`:              "needs a model",
		`run "logn" user="Ada"`:        `Did you mean "login"?`,
		`run "login"`:                  "needs a value for {user}",
		`run "login" usr="Ada"`:        `no parameter "usr"`,
		`tap at 5000,1`:                "a point is two whole numbers",
		`tap "{nme}"`:                  "{nme} is not in the instruction",
		`dismiss whatever is in front`: "needs a model",
	} {
		c := newChecker(stored)
		c.file(parseFile("t.yaml", sopFile("t", `run "login" user="Ada"`, line)), func() []*file { return nil })
		findings := c.findings
		if len(findings) != 1 || findings[0].Line != 5 || findings[0].NeedsModel != (want == "needs a model") {
			t.Errorf("%s: got %+v", line, findings)
		}
		wantAll(t, fmt.Sprint(findings), want)
	}
	if findings, files, err := Check([]string{shop}, nil); len(findings) > 0 || files != 10 || err != nil {
		t.Errorf("the Shop's %d files: %v, %v", files, findings, err)
	}
}

func TestATestsOwnKeysSurviveBeingWrittenAgain(t *testing.T) {
	first, err := sop.Parse("t.yaml", []byte(strings.Replace(priced, "price: amount", `product_name: {default: ""}`, 1)))
	if err != nil {
		t.Fatal(err)
	}
	if second, err := sop.Parse("t.yaml", first.YAML()); err != nil || !reflect.DeepEqual(first, second) {
		t.Errorf("got %v from:\n%s", err, first.YAML())
	}
}
