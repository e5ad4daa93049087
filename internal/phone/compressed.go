package phone

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"sync"
)

// compressed is a PNG that is decoded only if its pixels are read, since they take ten megabytes.
type compressed struct {
	bounds image.Rectangle
	pixels func() *image.NRGBA
}

func (c *compressed) ColorModel() color.Model        { return color.NRGBAModel }
func (c *compressed) Bounds() image.Rectangle        { return c.bounds }
func (c *compressed) At(x, y int) color.Color        { return c.pixels().At(x, y) }
func (c *compressed) RGBA64At(x, y int) color.RGBA64 { return c.pixels().RGBA64At(x, y) }

func (c *compressed) SubImage(r image.Rectangle) image.Image { return c.pixels().SubImage(r) }

// keepCompressed returns nil unless a capture is whole and plainly not black. Only decoding can judge the others.
func keepCompressed(data []byte) image.Image {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil || config.ColorModel != color.NRGBAModel || int64(config.Width)*int64(config.Height) > maxPixels {
		return nil
	}
	c := &compressed{bounds: image.Rect(0, 0, config.Width, config.Height)}
	if rows, whole := imageData(data); !whole || !showsAnEdge(rows, c) {
		return nil
	}
	c.pixels = sync.OnceValue(func() *image.NRGBA {
		decoded, _ := png.Decode(bytes.NewReader(data)) // its checksums hold, so only a broken screencap fails here
		if pixels, ok := decoded.(*image.NRGBA); ok {
			return pixels
		}
		return &image.NRGBA{}
	})
	return c
}

// imageData joins a PNG's chunks of pixels, and reports whether the file arrived undamaged.
func imageData(data []byte) (rows io.Reader, whole bool) {
	const framing = 12 // a chunk's length, name and checksum
	var parts []io.Reader
	for rest := data[len(pngSignature):]; len(rest) >= framing; {
		size := binary.BigEndian.Uint32(rest)
		if uint64(size) > uint64(len(rest)-framing) {
			break
		}
		named, sum := rest[4:8+size], binary.BigEndian.Uint32(rest[8+size:])
		if crc32.ChecksumIEEE(named) != sum {
			break
		}
		switch string(named[:4]) {
		case "IDAT":
			parts = append(parts, bytes.NewReader(named[4:]))
		case "IEND":
			return io.MultiReader(parts...), true
		}
		rest = rest[framing+size:]
	}
	return nil, false
}

// showsAnEdge reads rows as far as the first that can't be black. A PNG stores each
// colour as its difference from its neighbours', which among black pixels is 0.
func showsAnEdge(data io.Reader, img image.Image) bool {
	const faint = 16
	rows, err := zlib.NewReader(data)
	if err != nil {
		return false
	}
	area, row := body(img), make([]byte, 1+4*img.Bounds().Dx()) // the name of a filter, then red, green, blue and alpha
	for y := range area.Max.Y {
		if _, err := io.ReadFull(rows, row); err != nil {
			return false
		}
		for green := 2; y > area.Min.Y && green < len(row); green += 4 {
			if step := int8(row[green]); step > faint || step < -faint {
				return true
			}
		}
	}
	return false
}
