package android

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"strings"
	"sync"
	"time"

	"golang.org/x/image/draw"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

// The physical ids of the displays. The second exists only as a fault.
const firstDisplay, secondDisplay = "4619827259835644672", "4619827551948147201"

const multipleDisplays = `[Warning] Multiple displays were found, but no display id was specified! ` +
	`Defaulting to the first display found, however this default is not guaranteed to be consistent across captures. ` +
	`A display id should be specified.
A display ID can be specified with the [-d display-id] option.
See "dumpsys SurfaceFlinger --display-id" for valid display IDs.`

func (f Faults) litDisplay() string {
	if f.SecondDisplay && !f.Folded {
		return secondDisplay
	}
	return firstDisplay
}

func (p *Phone) screencap(ctx context.Context, c *shell.Call) int {
	var id, path string
	var png bool
	for i := 1; i < len(c.Args); i++ {
		switch arg := c.Args[i]; {
		case arg == "-p":
			png = true
		case arg == "-d":
			i++
			id = c.Arg(i)
		case strings.HasPrefix(arg, "-"):
			return c.Fail(1, "usage: screencap [-hp] [-d display-id] [FILENAME]")
		default:
			path, png = arg, png || strings.HasSuffix(arg, ".png")
		}
	}
	faults := p.currentFaults()
	switch {
	case id == "", id == "null": // the second is how appium-adb leaves it out
		if id = firstDisplay; faults.SecondDisplay && p.api >= 34 {
			c.Fail(0, multipleDisplays)
		}
	case id != firstDisplay && (id != secondDisplay || !faults.SecondDisplay):
		return c.Fail(1, "Failed to take screenshot. Status: -2\nCapturing failed.")
	}
	if pause.For(ctx, p.delays.Capture+faults.CaptureDelay) != nil || faults.EmptyCapture {
		return 0
	}
	data := p.shoot(png, id != faults.litDisplay())
	if png && pause.For(ctx, p.delays.Encode) != nil {
		return shell.HungUp
	}
	if path == "" {
		_, _ = c.Stdout.Write(data)
	} else if err := c.WriteFile(path, data); err != nil {
		return c.Fail(1, "Error opening file: %s (%v)", path, err)
	}
	return 0
}

func (p *Phone) shoot(png, dark bool) (data []byte) {
	p.Use(func(d display.Display, now time.Time) {
		frame := d.Frame(now)
		s := shot{frame.Version, frame.Size, dark || frame.Secure || frame.Asleep || p.faults.BlackCapture, "png"}
		if p.faults.CaptureSize != (image.Point{}) {
			s.size = display.Turn(p.faults.CaptureSize, frame.Rotation)
		}
		if !png {
			data = encodeRaw(s.pixels(frame), p.api)
			return
		}
		data = p.encoded(frame, s, encodePNG)
	})
	return data
}

// JPEG takes a screenshot as UiAutomation does, with no side longer than the one given.
func (p *Phone) JPEG(side int) (data []byte) {
	p.Use(func(d display.Display, now time.Time) {
		frame := d.Frame(now)
		s := shot{frame.Version, frame.Size, frame.Secure || frame.Asleep, "jpeg"}
		if longer := max(s.size.X, s.size.Y); longer > side {
			s.size = s.size.Mul(side).Div(longer)
		}
		data = p.encoded(frame, s, func(img *image.RGBA) []byte {
			var out bytes.Buffer
			_ = jpeg.Encode(&out, img, &jpeg.Options{Quality: 90}) // a buffer takes anything
			return out.Bytes()
		})
	})
	return data
}

func (s shot) pixels(frame display.Frame) *image.RGBA {
	if s.black {
		black := image.NewRGBA(image.Rectangle{Max: s.size})
		draw.Draw(black, black.Rect, image.NewUniform(color.Black), image.Point{}, draw.Src)
		return black
	}
	full := frame.Image()
	if full.Rect.Size() == s.size {
		return full
	}
	scaled := image.NewRGBA(image.Rectangle{Max: s.size})
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, full, full.Rect, draw.Src, nil)
	return scaled
}

func row(img *image.RGBA, y int) []byte { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }

func encodeRaw(img *image.RGBA, api int) []byte {
	const rgba8888, sRGB = 1, 1
	header := []uint32{uint32(img.Rect.Dx()), uint32(img.Rect.Dy()), rgba8888, sRGB}
	if api < 28 {
		header = header[:3]
	}
	data, _ := binary.Append(make([]byte, 0, 16+len(img.Pix)), binary.LittleEndian, header)
	for y := range img.Rect.Dy() {
		data = append(data, row(img, y)...)
	}
	return data
}

// A compressor takes a megabyte to set up.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return w
}}

// encodePNG writes an opaque image as RGBA, as Android does. image/png tries
// five filters on every row; a screen's rows mostly repeat the one above, so
// this asks only that, and is several times quicker.
func encodePNG(img *image.RGBA) []byte {
	const filterNone, filterUp = 0, 2
	var pixels bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(&pixels)
	repeat := make([]byte, 1+4*img.Rect.Dx())
	repeat[0] = filterUp
	for y := range img.Rect.Dy() {
		if y > 0 && bytes.Equal(row(img, y), row(img, y-1)) {
			_, _ = w.Write(repeat)
			continue
		}
		_, _ = w.Write([]byte{filterNone})
		_, _ = w.Write(row(img, y))
	}
	w.Close()

	data := []byte("\x89PNG\r\n\x1a\n")
	chunk := func(kind string, body []byte) {
		data = binary.BigEndian.AppendUint32(data, uint32(len(body)))
		start := len(data)
		data = append(append(data, kind...), body...)
		data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data[start:]))
	}
	size, _ := binary.Append(nil, binary.BigEndian, []uint32{uint32(img.Rect.Dx()), uint32(img.Rect.Dy())})
	chunk("IHDR", append(size, 8, 6, 0, 0, 0))
	chunk("IDAT", pixels.Bytes())
	chunk("IEND", nil)
	return data
}
