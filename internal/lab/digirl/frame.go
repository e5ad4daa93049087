package digirl

import (
	"image"
	"image/draw"
)

// frame is nil for a screen with no image, such as a secure one.
func frame(picture image.Image) *image.RGBA {
	if picture == nil {
		return nil
	}
	f := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(f, f.Rect, picture, picture.Bounds().Min, draw.Src)
	return f
}

// alike is DigiRL's test: a mean squared error below 65.025, over the four channels of its screenshots.
func alike(a, b *image.RGBA) bool {
	if a == nil || b == nil || a.Rect != b.Rect {
		return false
	}
	var sum int64
	for i, value := range a.Pix {
		d := int64(value) - int64(b.Pix[i])
		sum += d * d
	}
	return sum*1000 < 65025*int64(len(a.Pix))
}

// nearlyWhite is DigiRL's test, as a share: over 2,300,000 of its 1080x2280 pixels are above 240 in every channel.
func nearlyWhite(f *image.RGBA) bool {
	if f == nil {
		return false
	}
	var white int64
	for i := 0; i < len(f.Pix); i += 4 {
		if min(f.Pix[i], f.Pix[i+1], f.Pix[i+2]) > 240 {
			white++
		}
	}
	return white*1080*2280 > 2_300_000*int64(len(f.Pix)/4)
}
