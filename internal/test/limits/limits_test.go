package limits

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/test/testenv"
)

const mb = 1 << 20

func dump(nodes string) string { return "<hierarchy>" + nodes + "</hierarchy>" }

// pngOf is the start of a PNG that claims a size.
func pngOf(width, height uint32) string {
	chunk := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("IHDR"), width), height)
	chunk = append(chunk, 8, 6, 0, 0, 0)
	return "\x89PNG\r\n\x1a\n\x00\x00\x00\x0d" + string(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk)))
}

// recordOf is the start of a TFRecord that claims a length.
func recordOf(length uint64) string {
	head := binary.LittleEndian.AppendUint64(nil, length)
	sum := crc32.Checksum(head, crc32.MakeTable(crc32.Castagnoli))
	return string(binary.LittleEndian.AppendUint32(head, (sum>>15|sum<<17)+0xa282ead8))
}

// excess is a file that is past a limit.
type excess struct {
	file, content string
	size          int64  // if set, the file is made this long with zeros
	says          string // the refusal
	stated        string // the limit in docs/reference/files.md
}

func (e excess) save(t testing.TB) string {
	path := save(t, e.file, e.content)
	if e.size > 0 {
		if err := os.Truncate(path, e.size); err != nil {
			t.Fatal(err)
		}
	}
	return path
}

func excesses() map[string]excess {
	var indented strings.Builder
	for i := range 17 {
		indented.WriteString(strings.Repeat(" ", i) + "a:\n")
	}
	return map[string]excess{
		"dump size":     {"dump.xml", "<hierarchy>", 32*mb + 1, "larger than 32 MB", "32 MB"},
		"dump depth":    {"dump.xml", dump(strings.Repeat("<node>", 1000)), 0, "more than 1000 deep", "1,000 levels"},
		"dump nodes":    {"dump.xml", dump(strings.Repeat("<node/>", 100_001)), 0, "more than 100000 nodes", "100,000 nodes"},
		"image":         {"image.png", pngOf(8193, 8192), 0, "1 to 67108864 pixels", "67 million pixels"},
		"reply size":    {"reply", "{", mb + 1, "far too long", "1 MB, 256 opening braces"},
		"reply braces":  {"reply", strings.Repeat("{", mb), 0, "too many braces", "256 opening braces"},
		"YAML size":     {"config.yaml", strings.Repeat("#", mb+1), 0, "larger than 1 MB", "1 MB, 50,000"},
		"YAML values":   {"policy.yaml", "hide: [" + strings.Repeat("a,", 25_000) + "]", 0, "more than 50000 values", "50,000 values and marks"},
		"YAML marks":    {"policy.yaml", strings.Repeat("[", mb), 0, "more than 50000 values", "50,000 values and marks"},
		"YAML brackets": {"config.yaml", "a: " + strings.Repeat("[", 16), 0, "more than 16 deep", "16 levels"},
		"YAML indents":  {"config.yaml", indented.String(), 0, "more than 16 deep", "16 levels"},
		"YAML keys":     {"config.yaml", numbered("a%d: 1\n", 1001), 0, "more than 1000 keys", "1,000 keys"},
		"YAML key":      {"config.yaml", "{" + strings.Repeat("a", 129) + ": 1}", 0, "longer than 128 bytes", "128 bytes"},
		"SOP size":      {"sop.yaml", strings.Repeat("#", 256<<10+1), 0, "over 256 KiB", "256 KB"},
		"SOP steps":     {"sop.yaml", sopHead + "steps:\n" + strings.Repeat("- open A\n", 201), 0, "1 to 200 steps", "200 steps"},
		"list size":     {"tasks.csv", "", 16*mb + 1, "larger than 16 MB", "16 MB, 200,000"},
		"list tasks":    {"tasks.txt", strings.Repeat("a\n", 200_001), 0, "more than 200000 tasks", "200,000 tasks"},
		"list line":     {"tasks.csv", "task\n" + strings.Repeat(",", mb+1), 0, "line 2 is longer than 1 MB", "1 MB a line"},
		"manual size":   {"manual.md", "a", 16*mb + 1, "larger than 16 MB", "16 MB"},
		"manual lines":  {"manual.md", strings.Repeat("a\n", 300_001), 0, "more than 300000 lines", "300,000 lines"},
		"HTML tags":     {"manual.html", strings.Repeat("<p>", 300_001), 0, "more than 300000 tags", "300,000 tags"},
		"HTML depth":    {"manual.html", strings.Repeat("<div>", 513), 0, "512", "512 levels"},
		"PDF size":      {"manual.pdf", "%PDF-", 200*mb + 1, "larger than 200 MB", "200 MB"},
		"episode":       {"episode.json", `{"instruction":"a","steps":[{}` + strings.Repeat(",{}", 1000) + "]}", 0, "1 to 1000", "1,000 steps"},
		"record":        {"records", recordOf(128*mb + 1), 0, "the most is " + strconv.Itoa(128*mb), "128 MB"},
		"splits":        {"splits.json", "{", 256*mb + 1, "larger than 256 MB", "256 MB"},
	}
}

func TestJustPastAStatedLimitTheRefusalNamesIt(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "reference", "files.md"))
	if err != nil {
		t.Fatal(err)
	}
	for name, e := range excesses() {
		t.Run(name, func(t *testing.T) {
			if _, err := read(t.Context(), e.save(t)); err == nil || !strings.Contains(err.Error(), e.says) {
				t.Errorf("got %.300v, want %q", err, e.says)
			}
			if !strings.Contains(string(page), e.stated) {
				t.Errorf("the manual doesn't state %q", e.stated)
			}
		})
	}
}
