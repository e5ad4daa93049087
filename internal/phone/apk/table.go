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
	config = config[:min(len(config), int(config.u32(0)&0xffff))] // an older one has fewer fields
	code := func(at, n int) string {
		field := config.from(at)
		return strings.TrimRight(string(field[:min(len(field), n)]), "\x00")
	}
	language, region, written := code(8, 2), code(10, 2), code(36, 4)
	if computed := config.u8(52) != 0; computed {
		written = ""
	}
	written = script([]string{language, written, region})
	wanted := cmp.Or(map[string]string{"he": "iw", "id": "in", "yi": "ji"}[tags[0]], tags[0]) // Java's old codes
	switch {
	case config.u32(4) != 0: // for one carrier only
		return 0
	case language == "":
		return 2
	case language != wanted && language != tags[0], written != "" && written != script(tags):
		return 0
	case slices.Contains(tags[1:], region):
		return 6
	case region == "" && written != "":
		return 5
	case region == "":
		return 4
	case language == "en": // the default is English too, and en-XA is a test's gibberish
		return 1
	}
	return 3
}

// script is the way of writing that a locale names or, for Chinese, implies.
// Android prefers an app's default to its own language in another script.
func script(tags []string) string {
	switch {
	case len(tags) > 1 && len(tags[1]) == 4:
		return tags[1]
	case tags[0] != "zh":
		return ""
	case slices.Contains(tags, "TW"), slices.Contains(tags, "HK"), slices.Contains(tags, "MO"):
		return "Hant"
	}
	return "Hans"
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
