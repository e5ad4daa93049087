package dialect

import (
	"image"
	"reflect"
	"strings"
	"testing"
	"time"
)

func tool(arguments string) string {
	return "Action: do {it}\n<tool_call>\n{\"name\": \"mobile_use\", \"arguments\": {" + arguments + "}}\n</tool_call>"
}

const xmlType = "<tool_call>\n<function=mobile_use>\n<parameter=action>\ntype\n</parameter>\n<parameter=text>\n a\n007\n</parameter>\n</function>\n</tool_call>"

var stated = []struct {
	profile, text string
	want          Call
}{
	{Standard, `{"action":"tap","element":7,"x":3,"y":4,"x2":0,"y2":0,"text":""}`, Call{Verb: Tap, Element: 7}},
	{Standard, `{"action":"tap","element":"7"}`, Call{Verb: Tap, Element: 7}},
	{Standard, `{"action":"swipe","x":0,"y":500,"x2":800,"y2":500}`, Call{Verb: Swipe, At: &Point{0, 500}, To: &Point{800, 500}}},
	{Standard, `{"action":"type","text":""}`, Call{Verb: Type}},
	{Standard, `{"action":"key","text":"KEYCODE_BACK"}`, Call{Verb: Key, Text: "back"}},
	{Standard, `{"action":"none","text":"Done: 6:45"}`, Call{Verb: Finish, Text: "6:45"}},
	{Standard, `{"action":"none","text":"Done is not here"}`, Call{Verb: GiveUp, Text: "Done is not here"}},
	{"qwen3-vl", tool(`"action":"long_press","coordinate":[5,6],"time":2`), Call{Verb: LongPress, At: &Point{5, 6}, Duration: 2 * time.Second}},
	{"qwen3-vl", tool(`"action":"system_button","button":"Home"`), Call{Verb: Key, Text: "home"}},
	{"qwen3-vl", tool(`"action":"terminate","status":"success"`), Call{Verb: Finish}},
	{"qwen3.5", xmlType, Call{Verb: Type, Text: " a\n007"}},
	{"mai-ui", "<thinking>x</thinking>" + tool(`"action":"swipe","direction":"up"`), Call{Verb: Swipe, Finger: image.Pt(0, -1)}},
	{"mai-ui", tool(`"action":"drag","start_coordinate":[1,2],"end_coordinate":[3,4]`), Call{Verb: Drag, At: &Point{1, 2}, To: &Point{3, 4}}},
	{"mai-ui", tool(`"action":"terminate","status":"fail"`), Call{Verb: GiveUp}},
	{"ui-tars", "Thought: not press_back()\nAction: click(start_box='<|box_start|>(10,20,30,40)<|box_end|>')", Call{Verb: Tap, At: &Point{20, 30}}},
	{"ui-tars", `Action: scroll(point='<point>3 7</point>', direction='down')`, Call{Verb: Swipe, At: &Point{3, 7}, Finger: image.Pt(0, -1)}},
	{"ui-tars", `Action: type(content='it's \'a\' (b)\n')`, Call{Verb: Type, Text: "it's 'a' (b)"}},
	{"ui-tars", `Action: finished(content='42')`, Call{Verb: Finish, Text: "42"}},
	{"autoglm", `<think>do(action="Back")</think><answer>do(action="Tap", element=[5,6], message="付款")</answer>`, Call{Verb: Tap, At: &Point{5, 6}, Flagged: true}},
	{"autoglm", "先打开。\ndo(action=\"Launch\", app=\"闲鱼\")", Call{Verb: Open, Text: "闲鱼"}},
	{"autoglm", `do(action="Type", text="finish(message='x')")`, Call{Verb: Type, Text: "finish(message='x')"}},
	{"autoglm", `do(action="Wait", duration="9999 seconds")`, Call{Verb: Wait, Duration: 10 * time.Second}},
	{"gta1", "(336,742)", Call{Verb: Tap, At: &Point{336, 742}}},
}

func profile(t testing.TB, name string) Profile {
	p, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEachDialectIsRead(t *testing.T) {
	for _, c := range stated {
		if got, err := profile(t, c.profile).Read(c.text); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %v", c.text, got, err)
		}
	}
}

func TestACutReplyIsRefusedOrSaysTheSame(t *testing.T) {
	for _, c := range stated {
		for end := range len(c.text) {
			if got, err := profile(t, c.profile).Read(c.text[:end]); err == nil && !reflect.DeepEqual(got, c.want) {
				t.Errorf("%s: got %+v", c.text[:end], got)
			}
		}
	}
}

func TestAnActionInTheThinkingIsNeverRead(t *testing.T) {
	for _, c := range stated {
		if strings.Contains(c.text, "<think") {
			continue
		}
		for _, text := range []string{"<think>" + c.text + "</think>", "<think>" + c.text, c.text + "</think>Hmm."} {
			if got, err := profile(t, c.profile).Read(text); err == nil {
				t.Errorf("%s: got %+v", text, got)
			}
		}
	}
}

func TestUnusableRepliesAreRefused(t *testing.T) {
	for name, texts := range map[string][]string{
		Standard: {
			`{"action":"tap"}`, `{"action":"tap","element":0,"x":0,"y":0}`, `{"action":"tap","x":500}`, `{"action":"tap","element":1.5}`,
			`{"action":"type","element":3}`, `{"action":"swipe","x":5,"y":5}`, `{"action":"open","text":" "}`, `{"action":"key","text":"power"}`,
			`{"action":"shell","text":"ls"}`, `{"action":"finish"}`,
		},
		"qwen3-vl": {
			"The task is finished.", tool(`"action":"terminate"`), tool(`"action":"click","coordinate":[1]`), tool(`"action":"type","text":null`),
			tool(`"action":"wait"`) + tool(`"action":"wait"`), `<tool_call>{"name":"bash","arguments":{"action":"wait"}}`, xmlType + xmlType,
		},
		"ui-tars": {"Thought: I am finished(content='x')", "Action: wait()\n\npress_back()", "Action: type(content='smile :')')", "Action: click()", "Action: type()"},
		"autoglm": {"完成", `I could do(action="Back") but won't`, `do(action="Back")` + "\n" + `finish(message="ok")`, `do(action=__import__("os"))`},
		"gta1":    {"no", "(1,2) or (3,4)"},
	} {
		for _, text := range texts {
			if got, err := profile(t, name).Read(text); err == nil {
				t.Errorf("%s: got %+v", text, got)
			}
		}
	}
}

func TestTheProfileFollowsTheModelsName(t *testing.T) {
	for name, want := range map[string]string{
		"ollama:qwen2.5vl:7b": "qwen2.5-vl", "openai:Qwen/Qwen2.5-VL-7B-Instruct": "qwen2.5-vl", "ollama:qwen3-vl:8b-instruct": "qwen3-vl",
		"ollama:qwen3.8:27b": "qwen3.5", "ollama:qwen3:8b": Standard, "openai:Qwen/Qwen3-0.6B": Standard, "openai:Qwen/Qwen3-8B": Standard, "openai:gpt-5": Standard,
		"openai:mPLUG/GUI-Owl-7B": "gui-owl", "openai:GUI-Owl-1.5-8B-Instruct": "gui-owl-1.5", "openai:MAI-UI-8B": "mai-ui",
		"openai:UI-TARS-7B-DPO": "ui-tars", "openai:UI-TARS-1.5-7B": "ui-tars-1.5", "openai:autoglm-phone-9b": "autoglm", "openai:GTA1-7B": "gta1",
	} {
		if got := ForModel(name).Name; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestSystemPromptsAreShort(t *testing.T) {
	for _, name := range Names() {
		p := profile(t, name)
		prompt := strings.Replace(p.Prompt(), "{points}", p.Space.Describe(View{Sent: image.Pt(1000, 1000)}), 1)
		t.Logf("%s: %d characters", name, len(prompt))
		if len(prompt) > 3000 || !strings.Contains(prompt, "bottom right") {
			t.Errorf("%s: %d characters", name, len(prompt))
		}
	}
}

func TestImagesAreSizedAsQwenWouldSizeThem(t *testing.T) {
	for _, c := range []struct {
		profile string
		pixels  int
		want    image.Point
	}{{"qwen2.5-vl", 0, image.Pt(672, 1484)}, {"qwen2.5-vl", 12845056, image.Pt(1092, 2408)}, {"qwen3-vl", 12845056, image.Pt(1088, 2400)}} {
		p, _ := Choose(Choice{Profile: c.profile, MaxPixels: c.pixels})
		if got := p.ImageSize(image.Pt(1080, 2400)); got != c.want || p.ImageSize(got) != got {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestASmallScreenIsSentAtASizeThatOllamaWillNotEnlarge(t *testing.T) {
	p := ForModel("qwen2.5vl:7b")
	for _, screen := range []image.Point{{412, 732}, {480, 800}, {540, 1080}, {960, 540}} {
		if got := p.ImageSize(screen); p.ImageTokens(got) < 1024 || got.X*got.Y > p.MaxPixels || p.ImageSize(got) != got {
			t.Errorf("%v is sent as %v", screen, got)
		}
	}
}

func TestPixelsAreThoseOfTheImageThatWasSent(t *testing.T) {
	got, err := Pixels.Locate(Point{270, 480}, View{Screen: image.Pt(1080, 2424), Sent: image.Pt(540, 960)})
	if got != image.Pt(540, 1212) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range stated {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		view := View{Screen: image.Pt(1080, 2400), Sent: image.Pt(672, 1484)}
		for _, p := range profiles {
			if call, err := p.Read(text); err == nil && call.At != nil {
				if at, err := p.Space.Locate(*call.At, view); err == nil && !at.In(image.Rectangle{Max: view.Screen}) {
					t.Errorf("%s: %v is off the screen", p.Name, at)
				}
			}
		}
	})
}
