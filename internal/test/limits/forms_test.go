package limits

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tapir/tapir/internal/problem"
)

const sopHead = "name: a\ninstruction: b\n"

// Each sample must be read as holding its text, and its other forms must give the same.
var samples = map[string]struct {
	plain, holds string
	forms        []string
}{
	"sop.yaml": {
		"name: 007\ninstruction: call {who} on +49\nparameters: {who: name}\nsteps:\n  - open Zoë\n  - do: tap {who}\n    kinds: [pay, send]\n    find: {label: no, role: button}\n",
		`"name":"007","instruction":"call {who} on +49"`,
		[]string{
			"Name: “007”\nINSTRUCTION: ‘call {who} on +49’\nParameters: {who: Name}\nSteps:\n- „open Zoë“\n- Do: tap {who}\n  Kinds: Pay; Send\n  Find: {Label: “no”, Role: Button}\n",
			"# A title\nname:\u00a0007\ninstruction: call {who}\n  on +49\nparameters: {who: name}\nsteps:\n\u00a0 -\u00a0open Zoë # first\n\u00a0 - do: tap {who}\n\u00a0 \u00a0 kinds: pay, send\n    find: {label: no, role: button}",
		},
	},
	"config.yaml": {
		"device: 0123\nmodel: ollama:A\nallow: [send, pay]\nmax_steps: 30\ntimeout: 5m\nmemory: off\nmodels:\n  m: {provider: openai, name: 1.50}\n",
		`"Device":"0123","Model":"ollama:A"`,
		[]string{"Device: “0123”\nmodel: ollama:A\nAllow: Send; Pay\nMax Steps: 30\nTimeout: 5 M\nMemory: Off\nmodels:\n  m: {Provider: OpenAI, Name: 1.50}\n"},
	},
	"policy.yaml": {
		"off_limits: [My Bank, com.a]\nhide: ['Doe, Zoë', 007]\nrules:\n  - deny: [pay, send]\n    label: Log out\n    up_to: $20\n",
		`"OffLimits":["My Bank","com.a"],"Hide":["Doe, Zoë","007"]`,
		[]string{"Off limits: [“My Bank”, ‘com.a’]\nHide:\n\u00a0\u00a0- “Doe, Zoë”\n\u00a0\u00a0- 007\nRules:\n- Deny: PAY; send\n  Label: “Log out”\n  up-to: $20\n"},
	},
	"tasks.csv": {
		"id,instruction,max_actions\n007,\"open Zoë, then stop\",12\n8,\"tap \"\"Save\"\"\",\n",
		`"task":"007","instruction":"open Zoë, then stop"`,
		[]string{
			"sep=;\nID;Instruction;Max Actions\n007;open Zoë, then stop;12.00\n;;\n8;tap \"Save\";\n",
			"Task,,\n# Exported: 2026; \"all\"\n,,\nid, instruction, max_actions\n007, \"open Zoë, then stop\", 1.2E+01\n8, tap \"Save\",",
			"```csv\nid\tgoal\tmaxActions\n007\topen Zoë, then stop\t12\n\ufeffid\tgoal\tmaxActions\n8\ttap \"Save\"\t\n```\n",
		},
	},
	"tasks.txt": {
		"open Zoë, then stop\ntap \"Save\"\n", `"instruction":"tap \"Save\""`,
		[]string{"```\n# A title\nopen Zoë, then stop\ntap \"Save\"\n```", "Instruction\nopen Zoë, then stop\ntap \"Save\"", "A title\nid\ttask\n1\topen Zoë, then stop\n2\t\"tap \"\"Save\"\"\""},
	},
	"tasks.jsonl": {`{"id":7,"instruction":"open Zoë"}` + "\n", `"task":"7"`, []string{`{"ID":"7","Goal":"open Zo\u00eb"}`}},
	"manual.md": {
		"# Café\n1. Open Settings.\n2. Tap \"Dark theme\".\n", `"tap \"Dark theme\""`,
		[]string{"Café\n====\n1) OPEN Settings.\n2)\u00a0Tap “Dark\u00a0theme”.\n"},
	},
	"manual.html":  {"<h1>Café</h1>\n<ol><li>Open Settings.\n<li>Tap \"Dark theme\".</ol>\n", `"instruction":"Café"`, []string{"<H1>Caf&eacute;</H1><OL><LI>Open Settings.<LI>Tap “Dark&nbsp;theme”.</OL>"}},
	"dump.xml":     {"<hierarchy>\n<node text=\"Zoë\" bounds=\"[0,0][99,99]\"/>\n</hierarchy>\n", "Zoë", nil},
	"episode.json": {"{\"instruction\":\"open Zoë\",\n\"steps\":[{\"tree\":\"0.xml\",\"action\":{\"type\":\"done\"}}]}\n", "open Zoë", nil},
	"splits.json":  {"{\"test\":\n[\"007\", 12345678901234567890123]}\n", `"007":true,"12345678901234567890123":true`, nil},
}

func utf16(order unicode.Endianness, text string) string {
	text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return text
}

func TestAFileGivesTheSameHoweverItWasSaved(t *testing.T) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			want := result(t, name, s.plain)
			if !strings.Contains(want, s.holds) {
				t.Fatalf("%s lacks %s", want, s.holds)
			}
			ends := func(end string) string { return strings.ReplaceAll(s.plain, "\n", end) }
			for _, form := range append([]string{
				"\ufeff" + s.plain, ends("\r\n"), ends("\r"), "\n" + ends("\n\n"), ends(" \n"),
				utf16(unicode.LittleEndian, ends("\r\n")), utf16(unicode.BigEndian, s.plain),
			}, s.forms...) {
				if got := result(t, name, form); got != want {
					t.Errorf("%q\n got %s\nwant %s", form, got, want)
				}
			}
		})
	}
}

func TestWhatCouldBeMisreadIsRefusedWithItsCause(t *testing.T) {
	for _, c := range [][3]string{
		{"policy.yaml", "off_limits: com.a, com.b", ":1: off_limits could be one entry or several"},
		{"policy.yaml", "off_limits:\n  com.a\n  com.b", ":2: off_limits could be"},
		{"policy.yaml", "off_limits:\n  -com.a", ":2: off_limits could be"},
		{"policy.yaml", "off_limits:\n  – com.a", ":2: off_limits could be"},
		{"policy.yaml", "off_limits:\n- com.a\n  - com.b", ":3: an entry of off_limits runs on"},
		{"policy.yaml", "off_limits:\n- a\n- com.a; com.b", ":3: an entry of off_limits is \"com.a; com.b\", which could be several"},
		{"policy.yaml", "rules:\n- deny: pay\n  app: Shop, Bank", "could be several apps"},
		{"policy.yaml", "hide: [“Doe, Zoë”]", "a curly quote isn't closed"},
		{"policy.yaml", "hide:\n- #4711", ":2: hide has an empty entry"},
		{"policy.yaml", "rules:\n- allow: pay\n  Up To:", ":3: up_to has no value"},
		{"policy.yaml", "rules: [{allow: pay, app}]", "app has no value"},
		{"policy.yaml", "hide: a\nHide: b", ":2: hide is given twice"},
		{"sop.yaml", sopHead + "steps:\n  1. open A\n  2. tap B", ":4: steps could be"},
		{"sop.yaml", sopHead + "steps: |\n  open A\n  tap B", ":3: steps could be"},
		{"sop.yaml", sopHead + "steps:\n  - open A\n   - tap B", ":5: an entry of steps runs on"},
		{"sop.yaml", sopHead + "steps:\n\t- open A", "not tabs"},
		{"sop.yaml", "```yaml\n" + sopHead, "lines of ```"},
		{"sop.yaml", "My SOP\n" + sopHead, "Begin a title"},
		{"sop.yaml", "name: a\ninstruction: “note: b”", "not curly"},
		{"config.yaml", "device:demo", "a space after each colon"},
		{"config.yaml", "device: caf\xe9", "Save it as UTF-8"},
		{"tasks.xlsx", "PK\x03\x04\x14\x00", "is a workbook"},
		{"tasks.txt", `{\rtf1\ansi open Clock}`, "a document"},
		{"tasks.csv", "A title\ntask,max_actions\na,1.000", `line 3: max_actions is "1.000"`},
		{"tasks.csv", "task,Task\na,b", `names the column "task" twice`},
		{"tasks.csv", "id,task\n1,\"Wi-Fi\" on\n2,b", `line 2: a cell that begins with "`},
		{"tasks.csv", "task,id\ntap \"A\",\"1\nb,2", `line 2: a cell that begins with "`},
		{"tasks.csv", "id,task\n1,a\n2,type \"b, c\"", "line 3 has 3 cells"},
	} {
		_, err := read(t.Context(), save(t, c[0], c[1]))
		if problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q\n got %v\nwant %s", c[1], err, c[2])
		}
	}
}
