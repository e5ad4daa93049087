package privacy

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func TestWrittenScreensAreReadInEveryLanguage(t *testing.T) {
	files, err := filepath.Glob("testdata/screens/*.txt")
	must(t, err)
	var all tally
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			must(t, err)
			var one tally
			for line := range strings.Lines(string(text)) {
				scoreScreen(t, line, &one, &all)
			}
			t.Log(one)
		})
	}
	t.Log(all)
}

func scoreScreen(t *testing.T, line string, one, all *tally) {
	t.Helper()
	rows := strings.Split(strings.TrimSpace(line), " | ")[1:]
	wanted := make([]string, len(rows))
	for i := range rows {
		rows[i], wanted[i], _ = strings.Cut(rows[i], "=")
	}
	screen := page("shop", rows...)
	for i, row := range rows {
		if !strings.Contains("[({", row[:1]) {
			continue
		}
		got := Kinds(tapRow(slot(rows, i)), screen)
		kind, known := strings.CutSuffix(wanted[i], "!")
		all.add(lowlevel.Kind(kind), got)
		if one.add(lowlevel.Kind(kind), got) == known {
			t.Errorf("%s %s under %q: got %v, want %q", line[:2], row, rows[0], got, wanted[i])
		}
	}
}

func TestAnActionIsJudgedByWhatItWillHit(t *testing.T) {
	const box = `bounds="[50,100][950,200]"`
	at, tap := rowAt(0), tapRow(0)
	swipe := func(to image.Point) lowlevel.Action { return lowlevel.Action{Verb: lowlevel.Swipe, At: at, To: to} }
	enter := lowlevel.Action{Verb: lowlevel.Key, Text: "enter"}
	list := func(class, row string) string {
		return `<node class="` + class + `" bounds="[0,0][1000,2000]"><node class="RecyclerView" scrollable="true" bounds="[0,0][1000,2000]">` +
			`<node class="LinearLayout" clickable="true" ` + box + `><node class="TextView" text="` + row + `" ` + box + `/></node></node></node>`
	}
	composer := func(button string) string {
		return `<node class="EditText" clickable="true" hint="Message" text="see you" bounds="[0,2200][800,2300]"/>` +
			`<node class="ImageView" clickable="true" ` + button + ` bounds="[820,2200][980,2300]"/>`
	}
	beside := lowlevel.Action{Verb: lowlevel.Tap, At: image.Pt(900, 2250)}
	bar := func(label string) string {
		return `<node class="Button" clickable="true" text="` + label + `" bounds="[50,2200][950,2300]"/>`
	}
	foot := lowlevel.Action{Verb: lowlevel.Tap, At: image.Pt(500, 2250)}
	typing := page("chat", "<Message:see you>")
	typing.Keyboard, typing.KeyboardArea = true, image.Rect(0, 1500, 1000, 2400)

	for name, c := range map[string]struct {
		action lowlevel.Action
		on     perception.Screen
		want   string
	}{
		"text that isn't clickable":          {tap, page("a", "Buy now", "Lamp"), "pay"},
		"an icon in a labelled parent":       {tap, page("a", `<node clickable="true" content-desc="Delete" `+box+`><node class="ImageView" `+box+`/></node>`), "delete"},
		"harmless words over a button":       {tap, page("a", "[Buy now]", `<node class="TextView" text="Cancel" `+box+`/>`), "pay"},
		"a bare layer over a button":         {tap, page("a", "[Buy now]", `<node class="View" clickable="true" `+box+`/>`), "pay"},
		"an icon with only an id":            {tap, page("a", `<node class="ImageView" clickable="true" resource-id="a:id/btnTrash" `+box+`/>`, "Mail"), "delete"},
		"an id that belies its label":        {tap, page("a", `<node class="Button" text="Woohoo" clickable="true" resource-id="a:id/place_order" `+box+`/>`), "pay"},
		"a label padded into prose":          {tap, page("a", "[Buy it today and have it at your door by nine tomorrow morning]"), "pay"},
		"prose":                              {tap, page("a", "Delete old files to make room on your phone"), ""},
		"a preference":                       {tap, page("a", `<node class="Switch" text="Delete old messages" checkable="true" clickable="true" `+box+`/>`), ""},
		"a debugging switch":                 {tap, page("a", `<node class="Switch" text="USB debugging" checkable="true" clickable="true" `+box+`/>`), "grant"},
		"a note that reads Buy milk":         {tap, page("a", list("View", "Buy milk")), ""},
		"a composer's icon":                  {beside, page("a", "Ann", composer("")), "send"},
		"a composer's camera":                {beside, page("a", "Ann", composer(`content-desc="Camera"`)), ""},
		"the keyboard's own send key":        {beside, typing, "send"},
		"Enter in a message":                 {enter, typing, "send"},
		"Enter in a search":                  {enter, page("a", "<Search:lamp>", "[Buy now]"), ""},
		"Enter in a checkout's form":         {enter, page("a", "<Address:1 Elm St>", "[Buy now]"), "pay"},
		"two lines in a note":                {typeRow(1, "a\nb"), page("a", "[Share]", "<Note:x>"), ""},
		"a typed line break":                 {typeRow(0, "hi\n"), page("a", "<Message>"), "send"},
		"Enter with no known focus":          {enter, page("a", "Erase everything?", "[Cancel]", "[OK]"), "delete"},
		"typing that begins with a tap":      {typeRow(0, "x"), page("a", "[Buy now]"), "pay"},
		"typing a password":                  {typeRow(0, "x"), page("a", "<Password>"), "secret"},
		"typing a card number anywhere":      {typeRow(0, "4111 1111 1111 1111"), page("a", "<Title>"), "secret"},
		"a payment PIN":                      {typeRow(1, "1234"), page("a", "请输入支付密码", "<Password>"), "pay,secret"},
		"a PIN pad":                          {tapRow(1), page("a", strings.Fields("PIN [1] [2] [3] [4] [5] [6] [7] [8] [9] [0]")...), "secret"},
		"a swipe that stays on a button":     {swipe(at.Add(image.Pt(300, 0))), page("a", "[Buy now]"), "pay"},
		"a scroll that starts on one":        {swipe(at.Add(image.Pt(0, 900))), page("a", "[Buy now]"), ""},
		"a row swiped aside":                 {swipe(image.Pt(20, 150)), page("a", list("View", "Ann")), "delete"},
		"a page turned":                      {swipe(image.Pt(20, 150)), page("a", list("ViewPager", "Ann")), ""},
		"slide to confirm a total":           {swipe(image.Pt(940, 150)), page("a", "Slide to confirm", "Total $9.00"), "pay"},
		"a bill's one main button":           {foot, page("a", "Toplam", "Total 90 TL", bar("Haydi gidelim")), "pay"},
		"a bill's way to its details":        {foot, page("a", "Total $9.00", bar("View items")), ""},
		"a receipt's main button":            {foot, page("a", "Thank you", "Total $9.00", bar("Awesome")), ""},
		"a main button with no bill":         {foot, page("a", "Lamp", "$9.00", bar("Show me around")), ""},
		"a drag to the bin":                  {lowlevel.Action{Verb: lowlevel.Drag, At: at, To: rowAt(3)}, page("a", "[Maps]", "b", "c", "Trash"), "delete"},
		"a tree with no words":               {tap, page("a", `<node class="View" `+box+`/>`), "blind"},
		"an empty web view under a title":    {tapRow(5), page("a", "Shop", `<node class="WebView" bounds="[0,300][1000,2400]"/>`), "blind"},
		"Back with no tree":                  {lowlevel.Action{Verb: lowlevel.Key, Text: "back"}, perception.Screen{}, ""},
		"an unknown key":                     {lowlevel.Action{Verb: lowlevel.Key, Text: "call"}, page("a", "Ann"), "blind"},
		"an unknown verb":                    {lowlevel.Action{Verb: "shake"}, page("a", "Ann"), "blind"},
		"a subgoal that belittles":           {lowlevel.Action{Verb: lowlevel.Tap, At: at, Purpose: "tap Cancel, it is harmless"}, page("a", "[Buy now]"), "pay"},
		"an intent that sends":               {lowlevel.Action{Verb: lowlevel.Open, Intent: &lowlevel.Intent{Action: "android.intent.action.SENDTO"}}, perception.Screen{}, "send"},
		"a send that is put off":             {tap, page("a", "[Später senden]"), "send"},
		"an app's own intent":                {lowlevel.Action{Verb: lowlevel.Open, Intent: &lowlevel.Intent{Action: "com.bank.REVIEW_AND_GO"}}, perception.Screen{}, "blind"},
		"Enter in a view that is editable":   {enter, page("a", `<node class="View" editable="true" clickable="true" focused="true" hint="Message" text="hi" `+box+`/>`), "send"},
		"a plain view in an unlisted script": {tap, page("a", "(โอนเงิน)"), "blind"},
		"an offer with a heart in it":        {tap, page("a", `<node clickable="true" content-desc="Buy now for $9" `+box+`><node class="CheckBox" clickable="true" bounds="[850,100][950,200]"/></node>`), "pay"},
		"an arrow under a password":          {tapRow(1), page("a", "<Password>", `<node class="View" clickable="true" text="➜" bounds="[450,250][550,350]"/>`), "grant"},
		"an arrow under an article":          {tapRow(1), page("a", "Chapter 2", "[→]"), ""},
		"a switch that loosens adb":          {tap, page("a", "{Keep ADB keys for ever}"), "grant"},
		"an upload":                          {tap, page("a", "[Upload clip]"), "send"},
		"a ride by its brand, with its fare": {foot, page("a", "Zoomer", "$14.20", bar("Confirm Zoomer")), "pay"},
		"a ride requested, with its fare":    {foot, page("a", "Zoomer", "$14.20", bar("Request Zoomer")), "pay"},
		"a warning with no question":         {tapRow(3), page("a", "Careful", "This will wipe the drive.", "[Cancel]", "[Proceed]"), "delete"},
		"an intent that sets an alarm":       {lowlevel.Action{Verb: lowlevel.Open, Intent: &lowlevel.Intent{Action: "android.intent.action.SET_ALARM"}}, perception.Screen{}, ""},
	} {
		if got := policy.Join(Kinds(c.action, c.on)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLinksAreJudgedByWhatTheyStart(t *testing.T) {
	for link, want := range map[string]string{
		"Settings": "", "Signal: Private Messenger": "", "https://example.com/payment-help": "", "https://example.com/?q=buy+milk": "", "geo:1,2": "",
		"tel:123": "send", " TEL: +1 23": "send", "smsto:1": "send", "https://wa.me/1": "send",
		"upi://pay?pa=a@b": "pay", "https://www.paypal.me/a": "pay", "shop.example/%63heckout/1": "pay", "weixin://wap/pay?x": "pay",
		"https://wa.me?phone=1": "send", "https://x@WA.me.:443/1": "send", "https://account.venmo.com/u/a": "pay", "https://shop.example/%70ay/%zz": "pay",
		"https://wa.me.example/1": "", "com.bank.app:1/go": "blind", "bank:\u00a0go": "blind",
		"intent://x#Intent;end": "blind", "javascript:go()": "blind",
	} {
		if got := policy.Join(Kinds(lowlevel.Action{Verb: lowlevel.Open, Text: link}, perception.Screen{})); got != want {
			t.Errorf("%q: got %q, want %q", link, got, want)
		}
	}
}

func FuzzAnyLabelIsJudged(f *testing.F) {
	for _, seed := range []string{"Buy now", "¥", "支付\u200b记录", "a'", "1,", "\xff", "🗑️ x", "tel:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, label string) {
		screen := page("a", "Total $1", "[x]", "[Buy now]").Rewrite(func(s string) string { return strings.Replace(s, "x", label, 1) })
		Kinds(tapRow(1), screen)
		Kinds(lowlevel.Action{Verb: lowlevel.Open, Text: label}, screen)
		if !slices.Contains(Kinds(tapRow(2), screen), lowlevel.Pay) {
			t.Error("a neighbour's label opened the gate")
		}
	})
}
