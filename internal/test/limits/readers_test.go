package limits

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/lab/dataset"
	"github.com/tapir/tapir/internal/lab/tfrecord"
	"github.com/tapir/tapir/internal/manual"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/sop"
)

// read gives a file to the reader that its name calls for.
func read(ctx context.Context, path string) (any, error) {
	switch name, _, _ := strings.Cut(filepath.Base(path), "."); name {
	case "config":
		return config.Load(filepath.Dir(path))
	case "policy":
		p, err := policy.Load(filepath.Dir(path))
		for i := range p.Rules {
			p.Rules[i].Source = ""
		}
		return p, err
	case "tasks":
		return farm.ReadList(path)
	case "manual":
		return manual.Read(ctx, path, manual.Options{})
	case "episode":
		return recording.Load(filepath.Dir(path))
	case "splits":
		return aitw.ReadSplit(path, "test")
	case "image":
		return dataset.ReadImage(path)
	default:
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return parse(name, data)
	}
}

func parse(name string, data []byte) (any, error) {
	switch name {
	case "sop":
		return sop.Parse(name, data)
	case "dump":
		screen, err := perception.Parse(data)
		return screen.Render(0), err
	case "reply":
		var said struct{ Status string }
		err := reply.Object(string(data), "status", &said)
		return said, err
	case "records":
		records, err := tfrecord.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		return records.Next()
	}
	panic("no reader for " + name)
}

func save(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// result is what a file is read as, in JSON.
func result(t *testing.T, name, content string) string {
	t.Helper()
	value, err := read(t.Context(), save(t, name, content))
	if err != nil {
		t.Errorf("%.200q: %v", content, err)
	}
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// numbered repeats a piece n times, with its number in place of each %d.
func numbered(piece string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(piece, "%d", fmt.Sprint(i+1)))
	}
	return b.String()
}
