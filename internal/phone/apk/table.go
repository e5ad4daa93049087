package apk

import (
	"cmp"
	"slices"
	"strings"
)

// Resolve returns a string resource in a locale such as zh-Hans-CN, from the
// resources.arsc of an app's base APK and of its language's split, or "".
func Resolve(id uint32, locale string, tables ...[]byte) string {
	tags := strings.Split(locale, "-")
	for range 8 { // a resource may refer to another
		var best struct {
			fit, valueType int
			data           uint32
			table          block
		}
		for _, table := range tables {
			for _, chunk := range typeChunks(table, id) {
				fit := fitness(chunk.from(20), tags)
				if valueType, data, ok := entry(chunk, int(id&0xffff)); ok && fit > best.fit {
					best.fit, best.valueType, best.data, best.table = fit, valueType, data, table
				}
			}
		}
		switch best.valueType {
		case stringValue:
			return best.table.child(stringPoolChunk).text(best.data)
		case referenceValue:
			id = best.data
		default:
			return ""
		}
	}
	return ""
}

// typeChunks returns the chunks that may hold id, one for each configuration.
func typeChunks(table block, id uint32) (found []block) {
	for kind, pkg := range table.children() {
		if kind != packageChunk || pkg.u32(8) != id>>24 {
			continue
		}
		for kind, chunk := range pkg.children() {
			if kind == typeChunk && chunk.u8(8) == int(id>>16&0xff) {
				found = append(found, chunk)
			}
		}
	}
	return found
}

// fitness ranks a configuration for a locale; 0 rules it out.
func fitness(config block, tags []string) int {
	code := func(at int) string {
		return strings.TrimRight(string([]byte{byte(config.u8(at)), byte(config.u8(at + 1))}), "\x00")
	}
	language, region := code(8), code(10)
	wanted := cmp.Or(map[string]string{"he": "iw", "id": "in", "yi": "ji"}[tags[0]], tags[0]) // Java's old codes
	switch {
	case config.u32(4) != 0: // for one carrier only
		return 0
	case language == "":
		return 2
	case language != wanted && language != tags[0]:
		return 0
	case region == "":
		return 4
	case slices.Contains(tags[1:], region):
		return 5
	case language == "en": // the default is English too, and en-XA is a test's gibberish
		return 1
	}
	return 3
}

// entry finds a simple value in a type's chunk, whose index has one of three forms.
func entry(chunk block, n int) (valueType int, data uint32, ok bool) {
	const sparse, short = 0x01, 0x02
	index, count, offset := chunk.body(), int(chunk.u32(12)), -1
	switch flags := chunk.u8(9); {
	case flags&sparse != 0:
		for i := range min(count, len(index)/4) {
			if index.u16(4*i) == n {
				offset = 4 * index.u16(4*i+2)
			}
		}
	case n >= count:
	case flags&short != 0:
		if index.u16(2*n) != 0xffff {
			offset = 4 * index.u16(2*n)
		}
	default:
		offset = int(int32(index.u32(4 * n)))
	}
	const composite, compact = 0x01, 0x08
	e := chunk.from(int(chunk.u32(16))).from(offset)
	switch flags := e.u16(2); {
	case len(e) < 8 || flags&composite != 0:
		return 0, 0, false
	case flags&compact != 0:
		return flags >> 8, e.u32(4), true
	}
	value := e.from(e.u16(0))
	return value.u8(3), value.u32(4), true
}
