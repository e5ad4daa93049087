package trainset

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
)

// draw is a number from 0 to 1 that its arguments decide, so that adding data moves no task to another split.
func draw(seed uint64, purpose, name string) float64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\x00%s\x00%s", seed, purpose, name))
	return float64(binary.BigEndian.Uint64(sum[:])>>11) / (1 << 53)
}

func (o Options) split(task, app string) Split {
	switch {
	case slices.ContainsFunc(o.TestApps, func(test string) bool { return strings.EqualFold(test, app) }):
		return TestApp
	case draw(o.Seed, "split", task) < o.TestShare:
		return TestTask
	}
	return Train
}

// writer builds an export beside the last one, which stays whole until commit.
type writer struct {
	out, draft string
	files      map[Level]*os.File
	lines      map[Level]*bufio.Writer
}

// entries are all that an export owns in its folder.
func entries() []string {
	all := []string{keysDir, imagesDir}
	for _, level := range Levels() {
		all = append(all, levelFile(level))
	}
	return append(all, manifestFile)
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return problem.New(problem.Usage, "the examples can't be written: %w", err).Try("Check that --out names a folder with room, that you can write to.")
}

func newWriter(out string) (_ *writer, err error) {
	var earlier manifest
	if data, err := os.ReadFile(filepath.Join(out, manifestFile)); err != nil || json.Unmarshal(data, &earlier) != nil || earlier.Format == 0 {
		for _, name := range entries() {
			if _, err := os.Lstat(filepath.Join(out, name)); err == nil {
				return nil, problem.New(problem.Usage, "%s holds %s, which no export wrote", out, name).Try("Give --out a new folder.")
			}
		}
	}
	w := &writer{out: out, files: map[Level]*os.File{}, lines: map[Level]*bufio.Writer{}}
	if err := os.MkdirAll(out, 0o700); err != nil {
		return nil, unwritable(err)
	}
	if w.draft, err = os.MkdirTemp(out, ".draft-"); err != nil {
		return nil, unwritable(err)
	}
	for _, level := range Levels() {
		file, err := os.OpenFile(filepath.Join(w.draft, levelFile(level)), os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			w.discard()
			return nil, unwritable(err)
		}
		w.files[level], w.lines[level] = file, bufio.NewWriter(file)
	}
	return w, nil
}

func (w *writer) save(name string, data []byte) error {
	name = filepath.Join(w.draft, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return unwritable(err)
	}
	return unwritable(os.WriteFile(name, data, 0o600))
}

func (w *writer) saveImage(img image.Image) (string, error) {
	var b bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, img); err != nil {
		return "", err
	}
	name := path.Join(imagesDir, digest(b.Bytes())+".png")
	return name, w.save(name, b.Bytes())
}

func (w *writer) line(level Level, e Example) error {
	if e.image != nil {
		name, err := w.saveImage(e.image)
		if err != nil {
			return err
		}
		e.Images = []string{name}
	}
	_, err := w.lines[level].WriteString(compact(e) + "\n")
	return unwritable(err)
}

func (w *writer) commit(m manifest) error {
	text, err := json.MarshalIndent(m, "", " ")
	errs := []error{err, w.save(manifestFile, append(text, '\n'))}
	for level, file := range w.files {
		errs = append(errs, w.lines[level].Flush(), file.Close())
	}
	if err := errors.Join(errs...); err != nil {
		return unwritable(err)
	}
	for _, name := range entries() {
		if err := os.RemoveAll(filepath.Join(w.out, name)); err != nil {
			return unwritable(err)
		}
		if err := os.Rename(filepath.Join(w.draft, name), filepath.Join(w.out, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unwritable(err)
		}
	}
	return nil
}

// discard removes what commit has not moved.
func (w *writer) discard() {
	for _, file := range w.files {
		file.Close()
	}
	os.RemoveAll(w.draft)
}
