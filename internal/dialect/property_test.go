package dialect

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"
)

// taps are how each family's makers document a tap, and the span of its grid (0 for pixels).
var taps = map[string]struct {
	form string
	grid float64
}{
	Standard:      {`{"action":"tap","element":0,"x":%d,"y":%d,"x2":0,"y2":0,"text":""}`, 1000},
	"qwen2.5-vl":  {tool(`"action":"click","coordinate":[%d, %d]`), 0},
	"gui-owl":     {tool(`"action":"click","coordinate":[%d, %d]`), 0},
	"gui-owl-1.5": {tool(`"action":"click","coordinate":[%d, %d]`), 1000},
	"qwen3-vl":    {tool(`"action":"click","coordinate":[%d, %d]`), 999},
	"mai-ui":      {"<thinking>Go.</thinking>" + tool(`"action":"click","coordinate":[%d,%d]`), 999},
	"qwen3.5":     {"<tool_call>\n<function=mobile_use>\n<parameter=action>\nclick\n</parameter>\n<parameter=coordinate>\n[%d, %d]\n</parameter>\n</function>\n</tool_call>", 1000},
	"ui-tars":     {"Thought: Go.\nAction: click(start_box='<|box_start|>(%d,%d)<|box_end|>')", 1000},
	"ui-tars-1.5": {"Thought: Go.\nAction: click(point='<point>%d %d</point>')", 0},
	"autoglm":     {`<think>Go.</think><answer>do(action="Tap", element=[%d,%d])</answer>`, 1000},
	"gta1":        {"(%d,%d)", 0},
}

func TestEveryDialectsPointLandsWithinTwoPixels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range Names() {
		p, tap, worst := profile(t, name), taps[name], 0
		for range 2000 {
			screen := image.Pt(240+random.IntN(2321), 320+random.IntN(3521)) // up to 2560 by 3840
			if random.IntN(2) == 0 {
				screen.X, screen.Y = screen.Y, screen.X
			}
			view := View{Screen: screen, Sent: p.ImageSize(screen)}
			want := image.Pt(4+random.IntN(screen.X-4), random.IntN(screen.Y))
			across, down := tap.grid, tap.grid
			if tap.grid == 0 {
				across, down = float64(view.Sent.X), float64(view.Sent.Y)
			}
			call, err := p.Read(fmt.Sprintf(tap.form, int(math.Round(across*float64(want.X)/float64(screen.X))), int(math.Round(down*float64(want.Y)/float64(screen.Y)))))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			got, err := p.Space.Locate(*call.At, view)
			miss := max(got.X-want.X, want.X-got.X, got.Y-want.Y, want.Y-got.Y)
			if worst = max(worst, miss); err != nil || miss > 2 {
				t.Fatalf("%s on %v: got %v, want %v, %v", name, screen, got, want, err)
			}
		}
		t.Logf("%s: at worst %d pixels", name, worst)
	}
}

// A tap is damaged by cutting, repeating and splicing. Whatever is still read
// must be a tap, on numbers that the damaged reply spells out.
func TestNoBrokenReplyFinishesOrStatesAnotherAction(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	junk := []string{"", "", "{", "}", `"`, "'", "(", ")", ",", "\n", "\\", "\x00", "\xff", "```", "<think>", "</think>", "done", "finished", "null", "-"}
	numbers := regexp.MustCompile(`-?\d+`)
	for _, name := range Names() {
		p, read := profile(t, name), 0
		for range 3000 {
			text := fmt.Sprintf(taps[name].form, 123, 456)
			for range 1 + random.IntN(3) {
				from := random.IntN(len(text) + 1)
				to := min(max(from+random.IntN(16)-4, 0), len(text))
				text = text[:from] + junk[random.IntN(len(junk))] + text[to:]
			}
			call, err := p.Read(text)
			if err != nil {
				continue
			}
			read++
			written := map[float64]bool{}
			for _, number := range numbers.FindAllString(text, -1) {
				n, _ := strconv.ParseFloat(number, 64)
				written[n] = true
			}
			isBox := len(numbers.FindAllString(text, -1)) >= 4 && name != Standard // its centre is meant
			if call.Verb != Tap || call.At != nil && !isBox && (!written[call.At.X] || !written[call.At.Y]) {
				t.Fatalf("%s: %q gave %+v at %v", name, text, call, call.At)
			}
		}
		if read == 0 || read == 3000 {
			t.Errorf("%s: %d were read, so the damage tests nothing", name, read)
		}
	}
}
