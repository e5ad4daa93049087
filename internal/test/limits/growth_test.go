//go:build unix

package limits

import (
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/manual/pdftest"
)

// shape is a file that grows by repeating its piece n times.
type shape struct {
	file, head, piece, tail string
	n                       int
}

func (s shape) times(factor int) string { return s.head + numbered(s.piece, s.n*factor) + s.tail }

// The usual shapes, and those that once were or might be quadratic.
var shapes = map[string]shape{
	"dump":              {"dump.xml", "<hierarchy><node>", `<node text="Row %d" clickable="true" bounds="[0,%d00][999,%d99]"/>`, "</node></hierarchy>", 1000},
	"dump stacked":      {"dump.xml", "<hierarchy><node>", `<node text="Row %d" clickable="true" bounds="[0,0][999,999]"/>`, "</node></hierarchy>", 500},
	"dump lines":        {"dump.xml", `<hierarchy><node bounds="[0,0][9,9]" text="`, "line %d\n", `"/></hierarchy>`, 5000},
	"reply":             {"reply", "<think>", "Step %d is next. ", `</think>{"status":"act"}`, 2000},
	"SOP":               {"sop.yaml", sopHead + "steps:\n", "- do: tap \"Row %d\"\n  find: {id: row, role: button}\n  screen: {app: a.b, shows: [One, Two]}\n", "", 20},
	"SOP long step":     {"sop.yaml", sopHead + "steps:\n- tap ", "row %d near ", "a", 1000},
	"config":            {"config.yaml", "models:\n", "  m%d: {provider: openai, name: a}\n", "", 100},
	"policy":            {"policy.yaml", "rules:\n", "- allow: pay\n  app: com.a%d\n  up_to: $20\n", "", 400},
	"list CSV":          {"tasks.csv", "id,instruction\n", "%d,\"open Clock, then stop\"\n", "", 5000},
	"list typed CSV":    {"tasks.csv", "id,instruction\n", "%d,tap \"Save\"\n", "", 2000},
	"list JSONL":        {"tasks.jsonl", "", `{"id":%d,"instruction":"open Clock"}` + "\n", "", 2000},
	"manual":            {"manual.md", "", "# Part %d\nYour phone keeps a copy.\n1. Open **Settings**.\n2. Tap Display > Row %d.\n", "", 50},
	"manual choices":    {"manual.md", "1. Open Settings.\n2. Choose:\n", "   - the choice with the number %d\n", "", 1000},
	"manual paragraph":  {"manual.md", "", "and the text goes on for %d\n", "", 1000},
	"manual one title":  {"manual.md", "", "# Part\n1. Open Settings.\n2. Tap Row %d.\n", "", 100},
	"manual long title": {"manual.md", "", "# " + strings.Repeat("Word ", 15) + "%d\n1. Open Settings.\n2. Tap Row.\n", "", 150},
	"manual HTML":       {"manual.html", "", "<h2>Part %d</h2><ol><li>Open <b>Settings</b>.<li>Tap Display &gt; Row %d.</ol>", "", 50},
	"manual HTML spans": {"manual.html", "<p>", "<span>word %d</span> ", "", 2000},
	"episode":           {"episode.json", `{"instruction":"a","steps":[`, `{"tree":"%d.xml","action":{"type":"key","key":"back"}},`, `{"tree":"a","action":{"type":"done"}}]}`, 99},
}

// sample makes a file of the usual size, or of a multiple of it.
type sample struct {
	file  string
	times func(factor int) string
}

func growing() map[string]sample {
	all := map[string]sample{
		"PDF":            {"manual.pdf", func(factor int) string { return guide(20*factor, 5) }},
		"PDF dense page": {"manual.pdf", func(factor int) string { return guide(1, 60*factor) }},
		"PNG":            {"image.png", func(factor int) string { return screenshot(factor, png.Encode) }},
		"JPEG": {"image.jpg", func(factor int) string {
			return screenshot(factor, func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) })
		}},
	}
	for name, s := range shapes {
		all[name] = sample{s.file, s.times}
	}
	return all
}

// guide is a PDF with so many procedures on each page, in two columns.
func guide(pages, each int) string {
	all := make([]string, pages)
	for page := range all {
		for i := range each {
			x, y := 50+270*(i%2), 100+50*(i/2%12)
			all[page] += pdftest.Text(x, y, 14, fmt.Sprint("Part ", page, "-", i)) + pdftest.Text(x, y+16, 10, "1. Open Settings.") +
				pdftest.Text(x, y+30, 10, fmt.Sprintf("2. Tap Row %d.", i))
		}
	}
	return pdftest.File("", all...)
}

// screenshot has as many pixels as factor phones' screens.
func screenshot(factor int, encode func(io.Writer, image.Image) error) string {
	m := image.NewRGBA(image.Rect(0, 0, 1080, 2400*factor))
	for i := range m.Pix {
		m.Pix[i] = byte(i / 4 / 37 * 11 * (i%4 + 1))
		if i%4 == 3 {
			m.Pix[i] = 0xff
		}
	}
	var b strings.Builder
	_ = encode(&b, m) // A builder can't fail.
	return b.String()
}

// cost is the processor time of a call, which other work on the machine hardly
// disturbs, and the bytes that it allocates.
func cost(b *testing.B, call func()) (time.Duration, float64) {
	now := func() (time.Duration, float64) {
		var usage syscall.Rusage
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), float64(memory.TotalAlloc)
	}
	runtime.GC()
	start, before := now()
	call()
	end, after := now()
	return end - start, after - before
}

// BenchmarkTenTimes reports how many times dearer a file of ten times the size is.
// The smaller is read ten times over, so that both meet the garbage collector.
func BenchmarkTenTimes(b *testing.B) {
	all := growing()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		b.Run(name, func(b *testing.B) {
			s := all[name]
			content := s.times(10)
			usual, large := save(b, s.file, s.times(1)), save(b, s.file, content)
			reads := func(path string, n int) func() {
				return func() {
					for range n {
						if _, err := read(b.Context(), path); err != nil {
							b.Fatal(err)
						}
					}
				}
			}
			tenUsual, oneLarge, growth := time.Hour, time.Hour, 0.0
			for b.Loop() {
				usualTime, usualBytes := cost(b, reads(usual, 10))
				largeTime, largeBytes := cost(b, reads(large, 1))
				tenUsual, oneLarge, growth = min(tenUsual, usualTime), min(oneLarge, largeTime), 10*largeBytes/usualBytes
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(content))/1024, "large-KB")
			b.ReportMetric(oneLarge.Seconds()*1000, "large-ms")
			b.ReportMetric(10*oneLarge.Seconds()/tenUsual.Seconds(), "x-time")
			b.ReportMetric(growth, "x-bytes")
		})
	}
}
