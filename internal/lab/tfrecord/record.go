// Package tfrecord reads TensorFlow's record files, and the tf.Example in each record.
package tfrecord

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// MaxRecord is the most bytes that a record may have.
const MaxRecord = 128 << 20

// Reader reads a stream of records. It holds one at a time.
type Reader struct {
	stream io.Reader
	buffer bytes.Buffer
	count  int
}

// NewReader reads records from r, which may be compressed with gzip.
func NewReader(r io.Reader) (*Reader, error) {
	buffered := bufio.NewReaderSize(r, 1<<16)
	// A plain file's first length may begin like gzip, but then its checksum fits.
	head, _ := buffered.Peek(12)
	if !bytes.HasPrefix(head, []byte{0x1f, 0x8b}) || len(head) == 12 && intact(head[:8], head[8:]) {
		return &Reader{stream: buffered}, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, fmt.Errorf("record 1 can't be read: %w", err)
	}
	return &Reader{stream: unzipped}, nil
}

// Next returns a record, which is good until the next call, or io.EOF after the
// last. Any other error names the record.
func (r *Reader) Next() ([]byte, error) {
	var head [12]byte
	n, err := io.ReadFull(r.stream, head[:])
	if n == 0 && errors.Is(err, io.EOF) {
		return nil, io.EOF
	}
	if r.count++; err != nil {
		return nil, r.unreadable(err)
	}
	length := binary.LittleEndian.Uint64(head[:8])
	switch {
	case !intact(head[:8], head[8:]):
		return nil, fmt.Errorf("record %d has a bad checksum on its length", r.count)
	case length > MaxRecord:
		return nil, fmt.Errorf("record %d has %d bytes, and the most is %d", r.count, length, MaxRecord)
	}
	r.buffer.Reset()
	if _, err := io.CopyN(&r.buffer, r.stream, int64(length)+4); err != nil {
		return nil, r.unreadable(err)
	}
	data := r.buffer.Bytes()
	if !intact(data[:length], data[length:]) {
		return nil, fmt.Errorf("record %d has a bad checksum", r.count)
	}
	return data[:length], nil
}

func (r *Reader) unreadable(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("record %d is cut short", r.count)
	}
	return fmt.Errorf("record %d can't be read: %w", r.count, err)
}

func intact(data, masked []byte) bool {
	sum := crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
	return (sum>>15|sum<<17)+0xa282ead8 == binary.LittleEndian.Uint32(masked)
}
