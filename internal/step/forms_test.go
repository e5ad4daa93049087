package step

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var someValues = map[string]string{"price": "$5.00", "rows": "a\nb", "n": "3", "dot": "a.b"}

var examples = map[string]Step{
	`tap first "July 1"`:                    {Verb: Tap, Target: "July 1", Nth: 1},
	`tap 2nd "Edit" near "Bob"`:             {Verb: Tap, Target: "Edit", Near: "Bob", Nth: 2},
	`long press last "Reply"`:               {Verb: LongPress, Target: "Reply", Nth: Last},
	`type "a" into 12th "Name"`:             {Verb: Type, Text: "a", Target: "Name", Nth: 12},
	`turn on third "Alarm"`:                 {Verb: Turn, State: On, Target: "Alarm", Nth: 3},
	`tap element 7.`:                        {Verb: Tap, Element: 7},
	`read element {n} as {x}`:               {Verb: Read, Element: 3, As: "x"},
	`set element 2 to "5"`:                  {Verb: Set, Element: 2, Text: "5"},
	`tap at 500,966`:                        {Verb: Tap, At: &Point{500, 966}},
	`double-tap at (0, 1000)`:               {Verb: DoubleTap, At: &Point{0, 1000}},
	`drag from 100,500 to 900,500`:          {Verb: Drag, At: &Point{100, 500}, To: &Point{900, 500}},
	`swipe from 1,2 to 3,4`:                 {Verb: Swipe, At: &Point{1, 2}, To: &Point{3, 4}},
	`swipe "Row" left`:                      {Verb: Swipe, Target: "Row", Text: "left"},
	`append "\nMilk" to "Body"`:             {Verb: Append, Text: "\nMilk", Target: "Body"},
	`copy "{price}"`:                        {Verb: Copy, Text: "$5.00"},
	`paste into "Field"`:                    {Verb: Paste, Target: "Field"},
	`paste`:                                 {Verb: Paste},
	`select "two words" in "Field"`:         {Verb: Select, Text: "two words", Target: "Field"},
	`press select`:                          {Verb: Press, Text: "select"},
	`scroll up`:                             {Verb: Scroll, Text: "up"},
	`scroll to last "Row"`:                  {Verb: ScrollTo, Target: "Row", Nth: Last},
	`wait 1.5s`:                             {Verb: Wait, Duration: 1500 * time.Millisecond},
	`wait for "Done" within 30s`:            {Verb: WaitFor, Target: "Done", Duration: 30 * time.Second},
	`wait for "Busy" gone within 2m`:        {Verb: WaitFor, Target: "Busy", State: Gone, Duration: 2 * time.Minute},
	`wait for "Save" enabled`:               {Verb: WaitFor, Target: "Save", State: Enabled},
	`wait for "Left" is "0" within 1s`:      {Verb: WaitFor, Target: "Left", Op: Is, Text: "0", Duration: time.Second},
	`read notifications as {all}`:           {Verb: ReadNotifications, As: "all"},
	`collect "" as {all}`:                   {Verb: Collect, As: "all"},
	`open notifications`:                    {Verb: OpenNotifications},
	`open "notifications"`:                  {Verb: Open, Text: "notifications"},
	`screenshot "cart"`:                     {Verb: Screenshot, Text: "cart"},
	`look at {rows} from 3`:                 {Verb: Look, Name: "rows", Value: "a\nb", From: 3},
	`look`:                                  {Verb: Look},
	`expect "Save" disabled`:                {Verb: Expect, Target: "Save", State: Disabled},
	`expect "Name" is "Ada"`:                {Verb: Expect, Target: "Name", Op: Is, Text: "Ada"},
	`expect "Name" is ""`:                   {Verb: Expect, Target: "Name", Op: Is},
	`expect "Wi-Fi" is on`:                  {Verb: Expect, Target: "Wi-Fi", State: On},
	`expect {price} < 10`:                   {Verb: Expect, Name: "price", Value: "$5.00", Op: Less, Text: "10"},
	`expect {n} == {price}`:                 {Verb: Expect, Name: "n", Value: "3", Op: Equal, Text: "$5.00"},
	`expect {n} matches "\d{2}{dot}"`:       {Verb: Expect, Name: "n", Value: "3", Op: Matches, Text: `\d{2}a\.b`},
	`let {left} = {n} - {price}`:            {Verb: Let, As: "left", Formula: "{n} - {price}"},
	`expect "Milk" gone from "List"`:        {Verb: Expect, Target: "Milk", State: Gone, Page: "List"},
	`if "Allow" gone`:                       {Verb: If, Condition: &Step{Verb: Expect, Target: "Allow", State: Gone}},
	`while {n} >= 1`:                        {Verb: While, Condition: &Step{Verb: Expect, Name: "n", Value: "3", Op: AtLeast, Text: "1"}},
	`else`:                                  {Verb: Else},
	`end`:                                   {Verb: End},
	`for each {row} in {rows}`:              {Verb: ForEach, As: "row", Name: "rows", Value: "a\nb"},
	`finish "Too dear: {price}"`:            {Verb: Finish, Text: "Too dear: $5.00"},
	`finish`:                                {Verb: Finish},
	`run "tidy"`:                            {Verb: Run, Text: "tidy"},
	`run "add" name="Ada, L " number="{n}"`: {Verb: Run, Text: "add", Args: map[string]string{"name": "Ada, L ", "number": "3"}},
	`stop app "Shop"`:                       {Verb: StopApp, App: "Shop"},
	`restart app "Shop"`:                    {Verb: RestartApp, App: "Shop"},
	`clear app "Shop"`:                      {Verb: ClearApp, App: "Shop"},
	`install app "a.apk" "b c.apk"`:         {Verb: InstallApp, Files: []string{"a.apk", "b c.apk"}},
	`grant "CAMERA" to "Shop"`:              {Verb: Grant, Text: "CAMERA", App: "Shop"},
	`revoke "CAMERA" from "Shop"`:           {Verb: Revoke, Text: "CAMERA", App: "Shop"},
	`push "photo.jpg" to "Pictures"`:        {Verb: Push, Files: []string{"photo.jpg"}, Text: "Pictures"},
	`pull "Download/a.pdf" to "a.pdf"`:      {Verb: Pull, Text: "Download/a.pdf", Files: []string{"a.pdf"}},
}

func TestEveryVerbIsReadAndWrittenBack(t *testing.T) {
	seen := map[Verb]bool{}
	for text, want := range examples {
		seen[want.Verb] = true
		for _, line := range []string{text, want.String()} {
			if got, err := Parse(line, someValues); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s\n got %#v, %v\nwant %#v", line, got, err, want)
			}
		}
	}
	for _, f := range table {
		if !seen[f.verb] {
			t.Errorf("%s has no example", f.verb)
		}
	}
}

func TestEveryVerbIsDescribedToUsersAndToMCPCallers(t *testing.T) {
	for _, path := range []string{"../../docs/reference/steps.md", "../mcp/steps.txt"} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range examples {
			forUsersOnly := s.NamesFile() && strings.Contains(path, "mcp")
			if !forUsersOnly && !strings.Contains(string(text), string(s.Verb)) {
				t.Errorf("%s doesn't have %q", path, s.Verb)
			}
		}
	}
}

func TestALineThatOnlyLooksLikeAFormIsNotOne(t *testing.T) {
	for _, text := range []string{
		`If prompted, tap "Allow"`, "if prompted", `If "Allow" appears, tap it`, "Select a network", `Select "Wi-Fi"`, "Copy the link",
		"Paste it here", "Look for the icon", "Finish", "Finish the setup", "End the call", "Let it load", "Run the test", "wait a moment",
		"While it loads", "swipe left", "Swipe the card left", "Stop app updates", `Install "Maps"`, "for each photo, tap it", "Grant access to it",
	} {
		if got, err := Parse(text, nil); !errors.Is(err, ErrNotAStep) {
			t.Errorf("%q parsed as %+v, %v", text, got, err)
		}
	}
	for text, target := range map[string]string{
		"tap first name": "first name", "tap at home": "at home", "tap element picker": "element picker", "read Notifications as {x}": "Notifications",
		"expect Bluetooth enabled": "Bluetooth enabled", "expect Total is 5": "Total is 5", "wait for reply within reason": "reply within reason",
	} {
		if got, err := Parse(text, nil); err != nil || got.Target != target || got.State != "" {
			t.Errorf("%q parsed as %+v, %v", text, got, err)
		}
	}
}

func TestAValueThatMakesNoSenseIsAMistake(t *testing.T) {
	for text, want := range map[string]string{
		"tap element 0": "starts at 1", "tap element 1.5": "whole", `tap 0th "A"`: "from 1st", "tap at 1200,50": "1200", "tap at 0.5,0.5": "whole",
		"drag from 1,1 to 5,-5": "-5", "tap at {price},5": "$5.00", "wait -3s": "-3s", "wait 3": "3s", `wait for "A" within 0s`: "0s",
		`expect {n} matches "("`: "regular expression", `if {n} matches "["`: "regular expression", `stop app ""`: "quotes",
		`copy "{{secret:PIN}}"`: "secret", `run "a" x="1" x="2"`: "twice", `run "a" x=1`: "quotes",
	} {
		if _, err := Parse(text, someValues); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a mistake that says %q", text, err, want)
		}
	}
}

func TestANameWithNoValueIsMissing(t *testing.T) {
	for text, missing := range map[string]bool{
		`type "{t}"`: true, `type "\{t}"`: false, `read "A" as {t}`: false, `let {t} = {t} + 1`: true, `let {t} = {n}`: false,
		`for each {t} in {rows}`: false, `for each {n} in {t}`: true, `choose {t}`: true, `tap element {t}`: true,
	} {
		if err := Missing(text, someValues); (err != nil) != missing {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestSplitKnowsEveryForm(t *testing.T) {
	for text, want := range map[string][]string{
		`tap at 5,6, wait 3s and copy "a"`:          {"tap at 5,6", "wait 3s", `copy "a"`},
		`let {a} = round({b}, 2), finish "{a}"`:     {"let {a} = round({b}, 2)", `finish "{a}"`},
		`tap Copy and paste`:                        {"tap Copy and paste"},
		`if "OK" then tap first "OK"; end`:          {`if "OK"`, `tap first "OK"`, "end"},
		`run "add" name="a, b", then tap element 0`: {`run "add" name="a, b"`, "tap element 0"},
	} {
		if got := Split(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
