package aitw

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapir/tapir/internal/lab/tfrecord"
	"github.com/tapir/tapir/internal/problem"
)

// File gives the steps of a shard of AitW, or of an episode of AITZ, one at a time.
type File struct {
	path    string
	file    *os.File
	records *tfrecord.Reader // nil for AITZ
	listed  []aitzStep
	count   int
}

// Open takes a name that ends in .json for AITZ's, and any other for TFRecords.
func Open(path string) (f *File, err error) {
	f = &File{path: path}
	if strings.EqualFold(filepath.Ext(path), ".json") {
		f.listed, err = readAITZ(path)
	} else if f.file, err = os.Open(path); err == nil {
		f.records, err = tfrecord.NewReader(f.file)
	}
	if err != nil {
		return nil, errors.Join(f.fault(err), f.Close())
	}
	return f, nil
}

// Count is how many steps have been read.
func (f *File) Count() int { return f.count }

// Next returns io.EOF after the last step. Any other error names the file and the record.
func (f *File) Next() (s Step, err error) {
	if f.records == nil {
		if f.count == len(f.listed) {
			return s, io.EOF
		}
		s, err = f.listed[f.count].step(filepath.Dir(f.path))
	} else {
		var record []byte
		if record, err = f.records.Next(); errors.Is(err, io.EOF) {
			return s, io.EOF
		} else if err != nil {
			return s, f.fault(err)
		}
		s, err = recordStep(record)
	}
	if f.count++; err == nil {
		err = s.check()
	}
	if err != nil {
		return s, f.fault(fmt.Errorf("record %d: %w", f.count, err))
	}
	return s, nil
}

func (f *File) fault(err error) error {
	return problem.New(problem.Usage, "%s: %w", f.path, err).Try("If this is one of AitW's shards or AITZ's episodes, download it again.")
}

// Close releases the file.
func (f *File) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}

type features tfrecord.Example

func (e features) texts(name string) (texts []string) {
	for _, b := range e[name].Bytes {
		texts = append(texts, string(b))
	}
	return texts
}

func (e features) text(name string) string { return append(e.texts(name), "")[0] }

func (e features) number(name string) int { return int(append(e[name].Ints, 0)[0]) }

func point(yx []float32) (Point, error) {
	if len(yx) != 2 {
		return Point{}, errors.New("its touch and its lift need two numbers each")
	}
	return Point{yx[0], yx[1]}, nil
}

func action(kind int, text string, touch, lift []float32) (a Action, err error) {
	if a = (Action{Kind: Kind(kind), Text: text}); a.Kind != Touch {
		return a, nil
	}
	if a.Touch, err = point(touch); err == nil {
		a.Lift, err = point(lift)
	}
	return a, err
}

func recordStep(record []byte) (s Step, err error) {
	example, err := tfrecord.ParseExample(record)
	if err != nil {
		return s, err
	}
	e := features(example)
	s = Step{
		Episode: e.text("episode_id"), Instruction: e.text("goal_info"), N: e.number("step_id"),
		Size: image.Pt(e.number("image/width"), e.number("image/height")),
	}
	s.App, _, _ = strings.Cut(e.text("current_activity"), "/")
	if s.Action, err = action(e.number("results/action_type"), e.text("results/type_action"), e["results/yx_touch"].Floats, e["results/yx_lift"].Floats); err != nil {
		return s, err
	}
	if s.Marks, err = marks(e["image/ui_annotations_positions"].Floats, Point{1, 1}, e.texts("image/ui_annotations_text"), e.texts("image/ui_annotations_ui_types")); err != nil {
		return s, err
	}
	s.Image, err = rawImage(append(e["image/encoded"].Bytes, nil)[0], s.Size, e.number("image/channels"))
	return s, err
}

// rawImage reads "image/encoded", which despite its name is bare pixels.
func rawImage(pixels []byte, size image.Point, channels int) (func() (image.Image, error), error) {
	const longest = 1 << 13
	goodSize := min(size.X, size.Y) >= 1 && max(size.X, size.Y) <= longest
	goodChannels := channels == 1 || channels == 3 || channels == 4
	if !goodSize || !goodChannels || len(pixels) != size.X*size.Y*channels {
		return nil, fmt.Errorf("its image has %d bytes, which is not %dx%d pixels of %d", len(pixels), size.X, size.Y, channels)
	}
	return func() (image.Image, error) {
		picture, next := image.NewRGBA(image.Rectangle{Max: size}), min(channels/3, 1)
		for i := range size.X * size.Y {
			from, to := pixels[i*channels:], picture.Pix[4*i:]
			to[0], to[1], to[2], to[3] = from[0], from[next], from[2*next], 255
		}
		return picture, nil
	}, nil
}
