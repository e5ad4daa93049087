package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapir/tapir/internal/text/textfile"
)

const longestLine = 1 << 20 // bytes

// Lines is the protocol's stdio transport. The SDK's own ends the session
// at the first line that it can't read; this one answers it with an error.
func Lines(in io.ReadCloser, out io.Writer) sdk.Transport {
	w := &sharedWriter{out: out}
	return &sdk.IOTransport{Reader: &messageReader{Closer: in, in: bufio.NewReaderSize(in, longestLine), refusals: w}, Writer: w}
}

// sharedWriter keeps the SDK's lines and our refusals apart. Each is one call of Write.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *sharedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(line)
}

func (*sharedWriter) Close() error { return nil }

// messageReader passes on only the lines that are JSON-RPC messages.
type messageReader struct {
	io.Closer
	in       *bufio.Reader
	refusals io.Writer
	unread   bytes.Buffer
}

func (r *messageReader) Read(p []byte) (int, error) {
	for r.unread.Len() == 0 {
		if err := r.takeLine(); err != nil && r.unread.Len() == 0 {
			return 0, err
		}
	}
	return r.unread.Read(p)
}

func (r *messageReader) takeLine() error {
	line, err := r.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = r.in.ReadSlice('\n')
		}
		r.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is over %d MB", longestLine>>20))
		return err
	}
	// PowerShell begins what it pipes with a byte order mark.
	line = bytes.TrimSpace(textfile.DecodeMark(line))
	if len(line) == 0 {
		return err
	}
	switch _, fault := jsonrpc.DecodeMessage(line); {
	case !json.Valid(line):
		r.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message a line")
	case fault != nil:
		r.refuse(idOf(line), jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message: "+fault.Error())
	default:
		r.unread.Write(line)
		r.unread.WriteByte('\n')
	}
	return err
}

// idOf is the id of what was meant as a request, or nil.
func idOf(line []byte) any {
	var meant struct{ ID any }
	_ = json.Unmarshal(line, &meant)
	id, _ := jsonrpc.MakeID(meant.ID)
	return id.Raw()
}

func (r *messageReader) refuse(id any, code int64, message string) {
	refusal := map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message}}
	_ = json.NewEncoder(r.refusals).Encode(refusal) // a client that has gone will end the input too
}
