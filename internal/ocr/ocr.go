// Package ocr reads the text in a screen's image with the tesseract program.
package ocr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const patience = 30 * time.Second

// Line is a run of words that stand together.
type Line struct {
	Text       string
	Bounds     image.Rectangle // in the image's pixels
	Confidence float64         // of its least sure word, 0 to 100
	Words      []Line          // its parts, each with its own bounds
}

// Reliable reports whether a line is more than tesseract's guess at an icon, or at a script that it lacks.
func (l Line) Reliable() bool {
	hasWord := strings.ContainsFunc(l.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	return l.Confidence >= 80 && hasWord && len(l.Text) > 1
}

// Legible reports whether OCR made sense of an image, and not only of a few scraps.
func Legible(lines []Line) bool {
	var read, all int
	for _, line := range lines {
		all += len(line.Text)
		if line.Reliable() {
			read += len(line.Text)
		}
	}
	return read*2 > all
}

// Each language that is loaded slows every reading, so only those with a word list are.
var wanted = strings.Fields("eng chi_sim chi_tra jpn kor spa por deu fra rus ara hin ind ita tur nld pol vie")

// Reader runs tesseract. The zero value is ready.
type Reader struct{ languages string }

// Read returns the lines in img. The image goes through a pipe, never a file.
func (r *Reader) Read(ctx context.Context, img image.Image) ([]Line, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if r.languages == "" {
		out, err := run(ctx, nil, "--list-langs")
		if err != nil {
			return nil, err
		}
		have := slices.DeleteFunc(strings.Fields(out), func(name string) bool { return !slices.Contains(wanted, name) })
		if len(have) == 0 {
			return nil, errors.New("tesseract has no language that the gate knows")
		}
		r.languages = strings.Join(have, "+")
	}
	// Mode 11 finds text anywhere, in no particular order.
	out, err := run(ctx, ink(img), "stdin", "stdout", "-l", r.languages, "--psm", "11", "-c", "tessedit_create_tsv=1")
	if err != nil {
		return nil, err
	}
	return parse(out), nil
}

func run(ctx context.Context, stdin []byte, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "tesseract", args...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1") // its threads only slow one small image
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("tesseract is not installed")
	} else if err != nil {
		return "", fmt.Errorf("tesseract failed: %w", err)
	}
	return string(out), nil
}

// ink returns img as a PGM of dark text on white. Tesseract misses light text on
// a coloured button, which is just where "Buy now" stands, so each pixel is
// shaded by how far it is from the usual shade of its surroundings.
func ink(img image.Image) []byte {
	gray := image.NewGray(image.Rectangle{Max: img.Bounds().Size()})
	draw.Draw(gray, gray.Rect, img, img.Bounds().Min, draw.Src)
	w, h := gray.Rect.Dx(), gray.Rect.Dy()
	out := fmt.Appendf(make([]byte, 0, w*h+32), "P5 %d %d 255\n", w, h)
	cell := max(min(w, h)/90, 2)
	paper := image.NewGray(image.Rect(0, 0, w/cell+1, h/cell+1))
	for y := range paper.Rect.Dy() {
		for x := range paper.Rect.Dx() {
			around := image.Rect(x*cell, y*cell, (x+1)*cell, (y+1)*cell).Inset(-3 * cell)
			paper.SetGray(x, y, commonest(gray, around.Intersect(gray.Rect), max(cell/3, 1)))
		}
	}
	for y := range h {
		for x := 0; x < w; x += cell {
			darkest, lightest := span(paper, x/cell, y/cell)
			for _, shade := range gray.Pix[y*gray.Stride+x : y*gray.Stride+min(x+cell, w)] {
				d := max(darkest-int(shade), int(shade)-lightest, 0)
				out = append(out, byte(255-min(d*3/2, 255)))
			}
		}
	}
	return out
}

// span is the range of the backgrounds around a cell. Where two meet, both and
// all between are paper: an outline would make tesseract skip what it encloses.
func span(paper *image.Gray, x, y int) (darkest, lightest int) {
	darkest = 255
	around := image.Rect(x-1, y-1, x+2, y+2).Intersect(paper.Rect)
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for _, shade := range paper.Pix[y*paper.Stride+around.Min.X : y*paper.Stride+around.Max.X] {
			darkest, lightest = min(darkest, int(shade)), max(lightest, int(shade))
		}
	}
	return darkest, lightest
}

func commonest(gray *image.Gray, r image.Rectangle, step int) color.Gray {
	var counts, sums [16]int
	best := 0
	for y := r.Min.Y; y < r.Max.Y; y += step {
		for x := r.Min.X; x < r.Max.X; x += step {
			shade := int(gray.Pix[y*gray.Stride+x])
			counts[shade/16]++
			sums[shade/16] += shade
			if counts[shade/16] > counts[best] {
				best = shade / 16
			}
		}
	}
	return color.Gray{Y: uint8(sums[best] / max(counts[best], 1))}
}

// parse joins the words of tesseract's table into lines, and ends a line at a wide gap.
func parse(tsv string) []Line {
	const confidence, text = 10, 11
	var lines []Line
	for row := range strings.Lines(tsv) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(cells) <= text || cells[0] != "5" || strings.TrimSpace(cells[text]) == "" {
			continue
		}
		number := func(i int) int { n, _ := strconv.Atoi(cells[i]); return n }
		word := Line{Text: cells[text], Bounds: image.Rect(0, 0, number(8), number(9)).Add(image.Pt(number(6), number(7)))}
		word.Confidence, _ = strconv.ParseFloat(cells[confidence], 64)
		if n := len(lines); n > 0 && follows(lines[n-1].Bounds, word.Bounds) {
			last := &lines[n-1]
			*last = Line{last.Text + " " + word.Text, last.Bounds.Union(word.Bounds), min(last.Confidence, word.Confidence), append(last.Words, word)}
		} else {
			word.Words = []Line{word}
			lines = append(lines, word)
		}
	}
	return lines
}

func follows(line, word image.Rectangle) bool {
	reach := max(line.Dy(), word.Dy()) * 5 / 4
	line.Min.X, line.Max.X = line.Min.X-reach, line.Max.X+reach
	return line.Overlaps(word)
}
