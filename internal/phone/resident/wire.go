package resident

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"

	"github.com/tapir/tapir/internal/text/fold"
)

const (
	protocol = 1

	maxLine    = 1 << 20 // a request, or the head of a reply
	maxBody    = 32 << 20
	maxPixels  = 4096 * 4096
	maxNoise   = 100 // lines before the greeting
	maxMessage = 300
)

type request struct {
	ID    int    `json:"id"`
	Op    string `json:"op"`
	Act   *act   `json:"act,omitempty"`
	On    int    `json:"on,omitempty"`
	Look  *look  `json:"look,omitempty"`
	Image int    `json:"image,omitempty"`
	Text  string `json:"text,omitempty"`

	Announce bool `json:"announce,omitempty"`
}

type act struct {
	Kind  string `json:"kind"`
	X     int    `json:"x,omitempty"`
	Y     int    `json:"y,omitempty"`
	X2    int    `json:"x2,omitempty"`
	Y2    int    `json:"y2,omitempty"`
	Hold  int    `json:"hold,omitempty"`
	Move  int    `json:"move,omitempty"`
	Rest  int    `json:"rest,omitempty"`
	From  int    `json:"from,omitempty"`
	To    int    `json:"to,omitempty"`
	Twice bool   `json:"twice,omitempty"`
	Code  int    `json:"code,omitempty"`
	Text  string `json:"text,omitempty"`
}

type look struct {
	Change  int `json:"change"`
	Motion  int `json:"motion"`
	Loading int `json:"loading"`
}

func (r request) encode() ([]byte, error) {
	line, err := json.Marshal(r)
	if err != nil || len(line) > maxLine {
		return nil, &Refusal{TooLong, "the text is too long to type"}
	}
	return append(line, '\n'), nil
}

type reply struct {
	Protocol, PID int // the greeting's
	Settling      int // an announcement's, which comes before the reply

	ID                      int
	Error                   Code
	Message                 string
	Version                 int
	Width, Height, Rotation int
	Window                  string
	Busy, Stale             bool
	Toast, ToastApp         string
	Labels                  map[string]string
	TreeSize                int `json:"tree"`
	ImageSize               int `json:"image"`

	tree, image []byte
}

// readGreeting skips what some vendors' linkers print before a program starts.
func readGreeting(in *bufio.Reader) (reply, error) {
	for range maxNoise {
		line, err := readLine(in)
		if err != nil {
			return reply{}, err
		}
		var r reply
		if json.Unmarshal(line[max(0, bytes.LastIndexByte(line, '{')):], &r) == nil && r.Protocol != 0 {
			return r, nil
		}
	}
	return reply{}, errors.New("the helper sent no greeting")
}

func readReply(in *bufio.Reader) (r reply, err error) {
	line, err := readLine(in)
	if err != nil {
		return reply{}, err
	}
	// Neither the line nor the decoder's error is quoted: they may hold the screen's text.
	if json.Unmarshal(line, &r) != nil {
		return reply{}, errors.New("the helper's reply is garbled")
	}
	if r.tree, err = readBody(in, r.TreeSize); err == nil {
		r.image, err = readBody(in, r.ImageSize)
	}
	return r, err
}

func readLine(in *bufio.Reader) (line []byte, err error) {
	for len(line) <= maxLine {
		part, err := in.ReadSlice('\n')
		if line = append(line, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
	return nil, fmt.Errorf("the helper sent a line of over %d MiB", maxLine>>20)
}

func readBody(in io.Reader, size int) ([]byte, error) {
	if size < 0 || size > maxBody {
		return nil, fmt.Errorf("the helper's reply claims %d bytes, and the limit is %d MiB", size, maxBody>>20)
	}
	if size == 0 {
		return nil, nil
	}
	body := make([]byte, size)
	_, err := io.ReadFull(in, body)
	if err == io.ErrUnexpectedEOF { // only ReadFull's own, unwrapped, stands for the command's exit
		err = io.EOF
	}
	return body, err
}

// check returns the failure that a reply stands for, if any.
func (r reply) check(id int) error {
	message := fold.Clip(fold.Clean(r.Message), maxMessage)
	if r.ID != id {
		return fmt.Errorf("the helper answered request %d instead of %d", r.ID, id)
	}
	switch r.Error {
	case "":
		return nil
	case Taken, Denied, NoField, Blank, Unsupported:
		return &Refusal{r.Error, message}
	default:
		return fmt.Errorf("the helper failed: %s", message)
	}
}

func (r reply) result() Result {
	return Result{
		Version: r.Version, Width: r.Width, Height: r.Height, Rotation: r.Rotation, Window: r.Window,
		Tree: r.tree, Image: decodeImage(r.image), Busy: r.Busy, Stale: r.Stale,
		Toast: r.Toast, ToastApp: r.ToastApp,
	}
}

// decodeImage returns nil for a bad image, as for none: screencap can be tried instead.
func decodeImage(data []byte) image.Image {
	size, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil || int64(size.Width)*int64(size.Height) > maxPixels {
		return nil
	}
	img, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	return img
}
