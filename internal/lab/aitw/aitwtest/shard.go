// Package aitwtest writes shards of Android in the Wild for tests.
package aitwtest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tapir/tapir/internal/lab/aitw"
)

// Record is a step with a black image, framed with its length and checksums.
func Record(s aitw.Step) []byte {
	field := func(n protowire.Number, value []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, n, protowire.BytesType), value)
	}
	var features []byte
	add := func(name string, kind protowire.Number, list []byte) {
		features = append(features, field(1, append(field(1, []byte(name)), field(2, field(kind, list))...))...)
	}
	positions, texts := []float32{}, []string{}
	for _, m := range s.Marks {
		positions, texts = append(positions, m.Y, m.X, m.H, m.W), append(texts, m.Text)
	}
	for name, values := range map[string][]string{
		"episode_id": {s.Episode}, "goal_info": {s.Instruction}, "results/type_action": {s.Action.Text},
		"image/encoded": {string(make([]byte, 3*s.Size.X*s.Size.Y))}, "image/ui_annotations_text": texts,
	} {
		var list []byte
		for _, value := range values {
			list = append(list, field(1, []byte(value))...)
		}
		add(name, 1, list)
	}
	touch, lift := s.Action.Touch, s.Action.Lift
	for name, values := range map[string][]float32{"results/yx_touch": {touch.Y, touch.X}, "results/yx_lift": {lift.Y, lift.X}, "image/ui_annotations_positions": positions} {
		var packed []byte
		for _, value := range values {
			packed = protowire.AppendFixed32(packed, math.Float32bits(value))
		}
		add(name, 2, field(1, packed))
	}
	for name, value := range map[string]int{"step_id": s.N, "image/width": s.Size.X, "image/height": s.Size.Y, "image/channels": 3, "results/action_type": int(s.Action.Kind)} {
		add(name, 3, protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), uint64(value))) // not packed, which is as valid
	}
	example := field(1, features)
	return append(summed(binary.LittleEndian.AppendUint64(nil, uint64(len(example)))), summed(example)...)
}

func summed(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, bits.RotateLeft32(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)), -15)+0xa282ead8)
}

// Shard compresses records into a file of the general subset, and returns its path.
func Shard(t testing.TB, records ...[]byte) string {
	t.Helper()
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	for _, record := range records {
		_, _ = writer.Write(record) // a Buffer doesn't fail
	}
	writer.Close()
	path := filepath.Join(t.TempDir(), "general-00000-of-00001")
	if err := os.WriteFile(path, packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
