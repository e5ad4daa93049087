package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/sim/shell"
)

const (
	maxPath  = 1024
	maxChunk = 64 << 10
)

type syncer struct {
	files  *shell.FS
	stream io.ReadWriter
}

// serveSync moves files. As in adbd, the first failure ends the session.
func serveSync(files *shell.FS, stream io.ReadWriter) {
	s := syncer{files, stream}
	for {
		id, size, err := s.header()
		if err != nil || id == "QUIT" {
			return
		}
		if err := s.serve(id, size); err != nil {
			_ = s.reply("FAIL", []byte(err.Error()), uint32(len(err.Error())))
			return
		}
	}
}

func (s syncer) header() (id string, n uint32, err error) {
	var header [8]byte
	_, err = io.ReadFull(s.stream, header[:])
	return string(header[:4]), binary.LittleEndian.Uint32(header[4:]), err
}

func (s syncer) reply(id string, data []byte, words ...uint32) error {
	frame := []byte(id)
	for _, word := range words {
		frame = binary.LittleEndian.AppendUint32(frame, word)
	}
	_, err := s.stream.Write(append(frame, data...))
	return err
}

func (s syncer) serve(id string, size uint32) error {
	if size > maxPath {
		return errors.New("path too long")
	}
	name := make([]byte, size)
	if _, err := io.ReadFull(s.stream, name); err != nil {
		return errors.New("filename read failure")
	}
	switch id {
	case "STAT":
		info, err := s.files.Stat(string(name))
		if err != nil {
			return s.reply("STAT", nil, 0, 0, 0)
		}
		return s.reply("STAT", nil, describe(info)...)
	case "LIST":
		return s.list(string(name))
	case "RECV":
		return s.pull(string(name))
	case "SEND":
		return s.push(string(name))
	}
	return fmt.Errorf("unknown command %x", id)
}

func describe(info fs.FileInfo) []uint32 {
	kind := uint32(0o100000)
	if info.IsDir() {
		kind = 0o040000
	}
	return []uint32{kind | uint32(info.Mode().Perm()), uint32(info.Size()), uint32(info.ModTime().Unix())}
}

func (s syncer) list(dir string) error {
	entries, _ := s.files.ReadDir(dir) // a missing folder is listed as empty
	for _, info := range entries {
		if err := s.reply("DENT", []byte(info.Name()), append(describe(info), uint32(len(info.Name())))...); err != nil {
			return err
		}
	}
	return s.reply("DONE", nil, 0, 0, 0, 0)
}

func (s syncer) pull(name string) error {
	data, err := s.files.ReadFile(name)
	if err != nil {
		return fmt.Errorf("open failed: %w", err)
	}
	for chunk := range slices.Chunk(data, maxChunk) {
		if err := s.reply("DATA", chunk, uint32(len(chunk))); err != nil {
			return err
		}
	}
	return s.reply("DONE", nil, 0)
}

func (s syncer) push(spec string) error {
	comma := strings.LastIndexByte(spec, ',')
	if comma < 0 {
		return errors.New("missing , in ID_SEND_V1")
	}
	mode, err := strconv.ParseUint(spec[comma+1:], 0, 32)
	if err != nil {
		return errors.New("bad mode")
	}
	data, err := s.receive()
	if err != nil {
		return err
	}
	if err := s.files.MkdirAll(path.Dir(spec[:comma])); err != nil {
		return fmt.Errorf("secure_mkdirs() failed: %w", err)
	}
	if err := s.files.WriteFile(spec[:comma], data, fs.FileMode(mode)); err != nil {
		return fmt.Errorf("couldn't create file: %w", err)
	}
	return s.reply("OKAY", nil, 0)
}

func (s syncer) receive() (data []byte, err error) {
	for {
		id, size, err := s.header()
		switch {
		case err != nil:
			return nil, err
		case id == "DONE":
			return data, nil
		case id != "DATA":
			return nil, errors.New("invalid data message")
		case size > maxChunk:
			return nil, errors.New("oversize data message")
		case len(data) > shell.Capacity:
			return nil, errors.New("write failed: No space left on device")
		}
		data = append(data, make([]byte, size)...)
		if _, err := io.ReadFull(s.stream, data[len(data)-int(size):]); err != nil {
			return nil, err
		}
	}
}
