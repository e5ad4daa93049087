package androidworld

import (
	"bufio"
	"context"
	"errors"
	"image"
	"io"
)

const maxPixels = 1 << 24

var errPixels = errors.New("its screenshot is not rows of equal length of red, green and blue")

func (p *httpPhone) screenshot(ctx context.Context) (picture *image.RGBA, err error) {
	err = p.server.call(ctx, "GET /screenshot", settled(p.treeless), nil, func(r io.Reader) error {
		picture, err = readPixels(r)
		return err
	})
	return picture, err
}

// readPixels streams {"pixels":[[[r,g,b],...],...]}. Its 8 million numbers would take encoding/json seconds.
func readPixels(r io.Reader) (*image.RGBA, error) {
	in := bufio.NewReaderSize(r, 1<<16)
	if _, err := in.ReadSlice('['); err != nil {
		return nil, errPixels
	}
	g := grid{depth: 1, value: -1}
	for g.depth > 0 {
		c, err := in.ReadByte()
		if err != nil || !g.take(c) {
			return nil, errPixels
		}
	}
	if g.width == 0 {
		return nil, errPixels
	}
	return &image.RGBA{Pix: g.pix, Stride: 4 * g.width, Rect: image.Rect(0, 0, g.width, g.rows)}, nil
}

type grid struct {
	pix                []byte
	depth, width, rows int
	value, channels    int // of the pixel being read; value is -1 between numbers
}

func (g *grid) take(c byte) (ok bool) {
	if c >= '0' && c <= '9' {
		g.value = max(g.value, 0)*10 + int(c-'0')
		return g.depth == 3 && g.value <= 255
	}
	if g.value >= 0 {
		g.pix, g.value, g.channels = append(g.pix, byte(g.value)), -1, g.channels+1
	}
	switch c {
	case '[':
		g.depth, g.channels = g.depth+1, 0
		return g.depth <= 3
	case ']':
		g.depth--
		return g.close()
	}
	return g.channels <= 3 && (c == ',' || c <= ' ')
}

func (g *grid) close() (ok bool) {
	switch g.depth {
	case 2:
		g.pix = append(g.pix, 255)
		return g.channels == 3 && len(g.pix) <= 4*maxPixels
	case 1:
		if g.rows++; g.rows == 1 {
			g.width = len(g.pix) / 4
		}
		return len(g.pix) == 4*g.width*g.rows
	}
	return true
}
