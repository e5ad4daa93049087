// Package apk reads an app's label from the two compiled files of its APK that
// hold it, whose layout is in Android's androidfw/ResourceTypes.h. Time and
// memory are linear in their size, and damage reads as "no label".
package apk

import (
	"encoding/binary"
	"iter"
	"unicode/utf16"
)

// The kinds of chunk.
const (
	stringPoolChunk  = 0x0001
	elementChunk     = 0x0102
	resourceMapChunk = 0x0180
	packageChunk     = 0x0200
	typeChunk        = 0x0201
)

// The types of value.
const (
	referenceValue = 0x01
	stringValue    = 0x03
)

const maxString = 1024 // units; a label or a class's name is far shorter

// block is bytes that read as zero beyond their end.
type block []byte

func (b block) from(at int) block {
	if at < 0 || at > len(b) {
		return nil
	}
	return b[at:]
}

func (b block) u32(at int) uint32 {
	var word [4]byte
	copy(word[:], b.from(at))
	return binary.LittleEndian.Uint32(word[:])
}

func (b block) u16(at int) int { return int(b.u32(at) & 0xffff) }
func (b block) u8(at int) int  { return int(b.u32(at) & 0xff) }

// body is what follows a chunk's header.
func (b block) body() block { return b.from(b.u16(2)) }

// children yields the kind and the bytes of each chunk in a chunk's body.
func (b block) children() iter.Seq2[int, block] {
	return func(yield func(int, block) bool) {
		for rest := b.body(); ; {
			size := int(rest.u32(4))
			if size < 8 || size > len(rest) || !yield(rest.u16(0), rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (b block) child(kind int) block {
	for k, child := range b.children() {
		if k == kind {
			return child
		}
	}
	return nil
}

// text returns a string of a string pool.
func (b block) text(index uint32) string {
	if index >= b.u32(8) {
		return ""
	}
	s := b.from(int(b.u32(20))).from(int(b.body().u32(4 * int(index))))
	const isUTF8 = 0x100
	if b.u32(16)&isUTF8 == 0 {
		n := s.u16(0)
		if n > maxString || 2+2*n > len(s) {
			return ""
		}
		units := make([]uint16, n)
		for i := range units {
			units[i] = uint16(s.u16(2 + 2*i))
		}
		return string(utf16.Decode(units))
	}
	n := 0
	for range 2 { // its length in UTF-16 units, then in bytes; each takes one byte or two
		if n, s = s.u8(0), s.from(1); n&0x80 != 0 {
			n, s = n&0x7f<<8|s.u8(0), s.from(1)
		}
	}
	if n > maxString || n > len(s) {
		return ""
	}
	return string(s[:n])
}
