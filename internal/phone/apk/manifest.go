package apk

import "strings"

// Label is a label as a manifest states it: as text, or as a resource's id.
type Label struct {
	Text     string
	Resource uint32
}

// FindLabel returns the label that a launcher shows for an activity of a package,
// given the app's AndroidManifest.xml: the activity's own, or else the app's.
func FindLabel(manifest []byte, pkg, activity string) Label {
	const labelID, nameID = 0x01010001, 0x01010003
	file := block(manifest)
	pool, ids := file.child(stringPoolChunk), file.child(resourceMapChunk).body()
	var ofApp Label
	for kind, chunk := range file.children() {
		if kind != elementChunk {
			continue
		}
		element := chunk.body()
		var name string
		var label Label
		// An attribute is known by its id, since obfuscators blank the names.
		for i := range min(element.u16(12), len(element)/20) {
			attribute := element.from(element.u16(8) + i*element.u16(10))
			valueType, data := attribute.u8(15), attribute.u32(16)
			switch id := ids.u32(4 * int(attribute.u32(4))); {
			case id == nameID && valueType == stringValue:
				name = pool.text(data)
			case id == labelID && valueType == stringValue:
				label.Text = pool.text(data)
			case id == labelID && valueType == referenceValue:
				label.Resource = data
			}
		}
		switch tag := pool.text(element.u32(4)); {
		case tag == "application":
			ofApp = label
		case strings.HasPrefix(tag, "activity") && label != Label{} && qualify(pkg, name) == qualify(pkg, activity):
			return label
		}
	}
	return ofApp
}

func qualify(pkg, class string) string {
	if strings.LastIndex(class, ".") < 0 {
		class = "." + class
	}
	if strings.HasPrefix(class, ".") {
		return pkg + class
	}
	return class
}
