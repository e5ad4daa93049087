package tfrecord

import (
	"slices"
	"testing"
)

// sample has one feature, "n", with the packed integers 1 and 300.
const sample = "\x0a\x0e\x0a\x0c\x0a\x01n\x12\x07\x1a\x05\x0a\x03\x01\xac\x02"

func TestAnExampleIsReadWholeOrNotAtAll(t *testing.T) {
	if example, err := ParseExample([]byte(sample)); err != nil || !slices.Equal(example["n"].Ints, []int64{1, 300}) {
		t.Errorf("%v: %v", err, example)
	}
	for n := 1; n < len(sample); n++ {
		if _, err := ParseExample([]byte(sample[:n])); err == nil {
			t.Errorf("its first %d bytes were read", n)
		}
	}
}

func FuzzParseExample(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, record []byte) {
		example, _ := ParseExample(record)
		for name, feature := range example {
			if len(feature.Bytes)+len(feature.Floats)+len(feature.Ints) > len(record) {
				t.Errorf("%s has more values than the record has bytes", name)
			}
		}
	})
}
