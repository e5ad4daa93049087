package limits

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/manual/pdftest"
	"github.com/tapir/tapir/internal/test/testenv"
)

// memoryCap is RLIMIT_DATA. RLIMIT_AS won't do: it also counts the address space that Go only reserves.
const memoryCap = 512 * mb

// command is the arguments that make Tapir read a file, or nil if only a model's server can send one.
func command(t testing.TB, path string) []string {
	dir := filepath.Dir(path)
	switch name, _, _ := strings.Cut(filepath.Base(path), "."); name {
	case "dump":
		return []string{"screen", "--xml", path}
	case "config", "policy":
		return []string{"policy", "pay"}
	case "sop":
		return []string{"sop", "add", path}
	case "tasks":
		return []string{"farm", "run", path, "-d", "demo", "-m", "builtin", "--list"}
	case "manual":
		return []string{"sop", "import", path, "-m", "builtin", "--dry-run"}
	case "episode":
		return []string{"bench", "recorded", dir, "-m", "builtin", "--list"}
	case "records":
		return []string{"bench", "aitw-offline", path, "-m", "builtin", "--list"}
	case "splits":
		return []string{"bench", "aitw-offline", save(t, "records", ""), "--splits", path, "-m", "builtin", "--list"}
	case "image":
		index := save(t, "spots.json", `[{"img_filename":"image.png","instruction":"a","bbox":[0,0,1,1],"data_type":"icon"}]`)
		return []string{"bench", "screenspot", index, "--images", dir, "-m", "builtin", "--list"}
	}
	return nil
}

// farPast adds files that would fill the memory of a reader that checked only after reading.
func farPast(all map[string]excess) {
	for name, e := range maps.Clone(all) {
		if strings.HasSuffix(name, " size") || name == "splits" {
			e.size, e.says = 4096*mb, ""
			all[name+" 4 GB"] = e
		}
	}
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(bytes.Repeat([]byte(pdftest.Text(1, 1, 1, strings.Repeat("ab ", 300))), 40_000)) // A buffer can't fail.
	w.Close()
	page := strings.Replace(pdftest.File("", hex.EncodeToString(packed.Bytes())), "<</Length", "<</Filter[/AHx/Fl]/Length", 1)
	all["PDF that unpacks"] = excess{file: "manual.pdf", content: page, says: "memory"}
	all["PDF pages"] = excess{file: "manual.pdf", content: pdftest.File("", make([]string, 2001)...), says: "2000 pages"}
	all["HTML all tags"] = excess{file: "manual.html", content: strings.Repeat("<p>a", 4*mb), says: "tags"}
	all["manual all lines"] = excess{file: "manual.md", content: strings.Repeat("- a\n", 4*mb), says: "lines"}
	all["episode all steps"] = excess{file: "episode.json", content: `{"instruction":"a","steps":[{}` + strings.Repeat(",{}", 5*mb) + "]}", says: "1 to 1000"}
}

// BenchmarkRefusal gives each file to the real program, under the kernel's cap on memory.
func BenchmarkRefusal(b *testing.B) {
	tapir := filepath.Join(b.TempDir(), "tapir")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-C", testenv.Root(b), "-o", tapir, "./cmd/tapir").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	all := excesses()
	farPast(all)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		b.Run(name, func(b *testing.B) {
			path := all[name].save(b)
			args := command(b, path)
			if args == nil {
				b.Skip("no command reads it from a file")
			}
			// The peak of a process starts at its parent's, so it is taken by a small one.
			capped := []string{"-f", "\n%U %S %M", "prlimit", "--data=" + strconv.Itoa(memoryCap), tapir}
			var user, system, peak float64
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), testenv.Program(b, "time"), append(capped, args...)...)
				cmd.Env = append(os.Environ(), "TAPIR_HOME="+filepath.Dir(path))
				out, err := cmd.CombinedOutput()
				text := strings.TrimSpace(string(out))
				if cmd.ProcessState.ExitCode() != 2 || !strings.HasPrefix(text, "tapir: ") || !strings.Contains(text, all[name].says) {
					b.Fatalf("%v: %.300s", err, text)
				}
				if _, err := fmt.Sscan(text[strings.LastIndex(text, "\n"):], &user, &system, &peak); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric((user+system)*1000, "ms")
			b.ReportMetric(peak/1024, "peak-MB")
		})
	}
}
