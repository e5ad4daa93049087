package tfrecord

import (
	"errors"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// MaxValues is the most features and values that an example may have between them.
const MaxValues = 1 << 20

// Example is a tf.Example's features, by name.
type Example map[string]Feature

// Feature is a list of one of three kinds. Bytes point into the record.
type Feature struct {
	Bytes  [][]byte
	Floats []float32
	Ints   []int64
}

var (
	errMalformed = errors.New("it is not a tf.Example")
	errTooMany   = errors.New("it has too many values")
)

// ParseExample reads a record. Fields that it doesn't know are skipped.
func ParseExample(record []byte) (Example, error) {
	example, p := Example{}, parser{}
	err := nested(record, 1, func(features []byte) error {
		return nested(features, 1, func(entry []byte) error {
			var name string
			var feature Feature
			err := fields(entry, func(n protowire.Number, _ protowire.Type, value []byte) error {
				switch n {
				case 1:
					name = string(value)
				case 2:
					return p.feature(value, &feature)
				}
				return nil
			})
			example[name] = feature
			return errors.Join(err, p.count())
		})
	})
	return example, err
}

type parser struct{ values int }

func (p *parser) count() error {
	if p.values++; p.values > MaxValues {
		return errTooMany
	}
	return nil
}

func (p *parser) feature(message []byte, f *Feature) error {
	return fields(message, func(kind protowire.Number, _ protowire.Type, list []byte) error {
		if kind > 3 {
			return nil
		}
		return fields(list, func(n protowire.Number, _ protowire.Type, value []byte) error {
			switch {
			case n != 1:
				return nil
			case kind == 1:
				f.Bytes = append(f.Bytes, value)
				return p.count()
			}
			return p.numbers(value, kind == 2, f)
		})
	})
}

// numbers reads a packed list. One number that isn't packed has the same bytes as a list of one.
func (p *parser) numbers(packed []byte, floats bool, f *Feature) error {
	for n := 0; len(packed) > 0; packed = packed[n:] {
		if floats {
			var bits uint32
			bits, n = protowire.ConsumeFixed32(packed)
			f.Floats = append(f.Floats, math.Float32frombits(bits))
		} else {
			var v uint64
			v, n = protowire.ConsumeVarint(packed)
			f.Ints = append(f.Ints, int64(v))
		}
		if n < 0 {
			return errMalformed
		}
		if err := p.count(); err != nil {
			return err
		}
	}
	return nil
}

// nested visits the messages in one field of a message.
func nested(message []byte, number protowire.Number, visit func([]byte) error) error {
	return fields(message, func(n protowire.Number, t protowire.Type, value []byte) error {
		if n != number || t != protowire.BytesType {
			return nil
		}
		return visit(value)
	})
}

// fields visits each field's bytes, without its tag or length.
func fields(message []byte, visit func(protowire.Number, protowire.Type, []byte) error) error {
	for len(message) > 0 {
		number, kind, tag := protowire.ConsumeTag(message)
		if tag < 0 {
			return errMalformed
		}
		size := protowire.ConsumeFieldValue(number, kind, message[tag:])
		if size < 0 {
			return errMalformed
		}
		value := message[tag : tag+size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if err := visit(number, kind, value); err != nil {
			return err
		}
		message = message[tag+size:]
	}
	return nil
}
