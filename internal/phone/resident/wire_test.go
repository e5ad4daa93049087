package resident

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"testing"
)

// A checkout that converts line endings would break the dex silently.
func TestTheEmbeddedDexIsIntactAndOldEnoughForAndroid8(t *testing.T) {
	if version := string(dex[:8]); version > "dex\n038\x00" {
		t.Errorf("the format is %q", version)
	}
	if binary.LittleEndian.Uint32(dex[8:]) != adler32.Checksum(dex[12:]) {
		t.Error("the checksum is wrong")
	}
}

func FuzzReplies(f *testing.F) {
	f.Add([]byte("linker: x{\"protocol\":1,\"pid\":5}\n{\"id\":1,\"tree\":4,\"image\":2}\n<a/>\xff\xd8"))
	f.Add([]byte("{\"protocol\":1}\n{\"id\":1,\"error\":\"taken\",\"message\":\"\\u001b[2J\"}\n"))
	f.Add([]byte("{\"protocol\":1}\n{\"tree\":9}\nshort"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		in := bufio.NewReader(bytes.NewReader(stream))
		for r, err := readGreeting(in); err == nil; r, err = readReply(in) {
			if got := r.result(); got.Tree != nil && len(got.Tree) != r.TreeSize {
				t.Errorf("a tree of %d bytes, where %d were announced", len(got.Tree), r.TreeSize)
			}
			if err := r.check(1); err != nil && bytes.ContainsAny([]byte(err.Error()), "\x1b\n") {
				t.Errorf("the error holds control characters: %q", err)
			}
		}
	})
}
