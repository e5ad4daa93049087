package phone

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/png"
	"regexp"
	"strings"
)

const maxPixels = 1 << 25 // twice an 8K screen

// camera remembers how screencap behaves on this phone.
type camera struct {
	manyDisplays bool
	noRaw        bool
}

var (
	pngSignature = []byte("\x89PNG\r\n\x1a\n")
	litDisplay   = regexp.MustCompile(`state ON\b[^\n]*?uniqueId "local:(\d+)"`)
	mainViewport = regexp.MustCompile(`DisplayViewport\{[^}]*displayId=0, uniqueId='local:(\d+)'`)
)

// capture takes an image by screencap. It may run beside a dump. A baseline is left compressed.
func (p *Phone) capture(ctx context.Context, baseline bool) (image.Image, error) {
	// Encoding a PNG takes a phone up to two seconds, but ten raw megabytes take longer on most links.
	raw := p.info.Emulator && !p.camera.noRaw && !baseline
	command := "screencap -p"
	if raw {
		command = "screencap"
	}
	if p.camera.manyDisplays {
		id, err := p.litDisplay(ctx) // each time, since the phone may have been folded
		if err != nil {
			return nil, err
		}
		if id != "" {
			command += " -d " + id
		}
	}
	out, err := p.query(ctx, command)
	if err != nil {
		return nil, err
	}
	warning := []byte("Multiple displays")
	if !p.camera.manyDisplays && (bytes.Contains(out.Stderr, warning) || bytes.Contains(out.Stdout[:min(len(out.Stdout), 200)], warning)) {
		p.camera.manyDisplays = true
		return p.capture(ctx, baseline)
	}
	if len(out.Stdout) == 0 {
		return p.recapture(ctx, baseline)
	}
	if baseline {
		if img := keepCompressed(out.Stdout); img != nil {
			return img, nil
		}
	}
	img, err := decodeCapture(out.Stdout)
	switch {
	case err != nil && raw:
		p.camera.noRaw = true
		return p.capture(ctx, baseline)
	case err != nil:
		return nil, missing("no image: " + err.Error())
	case black(img):
		return p.recapture(ctx, baseline)
	}
	return img, nil
}

// recapture follows a black image. Android 10 to 13 capture a foldable's first
// display without a warning, even while it is dark.
func (p *Phone) recapture(ctx context.Context, baseline bool) (image.Image, error) {
	if p.camera.manyDisplays || p.info.API < 29 || p.info.API > 33 {
		return nil, errBlack
	}
	out, err := p.query(ctx, "dumpsys SurfaceFlinger --display-id")
	if err != nil || bytes.Count(out.Stdout, []byte("(HWC display")) < 2 {
		return nil, cmp.Or(err, error(errBlack))
	}
	p.camera.manyDisplays = true
	return p.capture(ctx, baseline)
}

// litDisplay returns the physical id of the display in use, or "".
func (p *Phone) litDisplay(ctx context.Context) (string, error) {
	out, err := p.query(ctx, "cmd display get-displays; "+grep("dumpsys display", "DisplayViewport"))
	return parseLitDisplay(string(out.Stdout)), err
}

func parseLitDisplay(text string) string {
	// With two displays lit, the tree and the input belong to display 0.
	lit := litDisplay.FindAllStringSubmatch(text, -1)
	if m := mainViewport.FindStringSubmatch(text); m != nil && len(lit) != 1 {
		return m[1]
	}
	if len(lit) == 0 {
		return ""
	}
	return strings.Clone(lit[0][1])
}

func decodeCapture(data []byte) (image.Image, error) {
	start := bytes.Index(data[:min(len(data), 4096)], pngSignature) // a warning may come first
	if start < 0 {
		return decodeRaw(data)
	}
	size, err := png.DecodeConfig(bytes.NewReader(data[start:]))
	if err != nil {
		return nil, err
	}
	if int64(size.Width)*int64(size.Height) > maxPixels {
		return nil, errors.New("the capture is larger than any screen")
	}
	return png.Decode(bytes.NewReader(data[start:]))
}

// decodeRaw reads width, height, format and, from Android 9, a colour space,
// followed by four bytes a pixel.
func decodeRaw(data []byte) (image.Image, error) {
	const rgba, rgbx = 1, 2
	if len(data) >= 12 {
		field := func(i int) uint64 { return uint64(binary.LittleEndian.Uint32(data[4*i:])) }
		pixels := field(0) * field(1)
		header := uint64(len(data)) - 4*pixels
		knownForm := (header == 12 || header == 16) && (field(2) == rgba || field(2) == rgbx)
		if knownForm && pixels > 0 && pixels <= maxPixels {
			img := &image.RGBA{Pix: data[header:], Stride: 4 * int(field(0)), Rect: image.Rect(0, 0, int(field(0)), int(field(1)))}
			for i := 3; i < len(img.Pix); i += 4 {
				img.Pix[i] = 0xff
			}
			return img, nil
		}
	}
	return nil, errors.New("screencap gave something that isn't an image")
}

// body leaves out the status and navigation bars, which show even over a
// secure window, and whose clock is no change of screen.
func body(img image.Image) image.Rectangle {
	b := img.Bounds()
	b.Min.Y, b.Max.Y = b.Min.Y+b.Dy()/16, b.Max.Y-b.Dy()/16
	return b
}

func brightness(img image.Image, x, y int) int {
	if rgba, ok := img.(*image.RGBA); ok {
		c := rgba.RGBAAt(x, y)
		return (int(c.R) + int(c.G) + int(c.B)) / 3
	}
	r, g, b, _ := img.At(x, y).RGBA()
	return int((r + g + b) / 3 >> 8)
}

func black(img image.Image) bool {
	b := body(img)
	for y := b.Min.Y; y < b.Max.Y; y += 2 {
		for x := b.Min.X; x < b.Max.X; x += 2 {
			if brightness(img, x, y) > 2 {
				return false
			}
		}
	}
	return true
}

// difference is the share of the picture that differs, from 0 to 1.
func difference(a, b image.Image) float64 {
	if a == nil || b == nil || a.Bounds() != b.Bounds() {
		return 1
	}
	area := body(a)
	differing, all := 0, 0
	for y := area.Min.Y; y < area.Max.Y; y += 8 {
		for x := area.Min.X; x < area.Max.X; x += 8 {
			if d := brightness(a, x, y) - brightness(b, x, y); d < -3 || d > 3 {
				differing++
			}
			all++
		}
	}
	return float64(differing) / float64(max(all, 1))
}
