package dataset

import (
	"image"
	_ "image/jpeg" // for Decode
	_ "image/png"  // for Decode
	"io"
	"os"

	"github.com/tapir/tapir/internal/problem"
)

// maxPixels is the largest area that an image may have.
const maxPixels = 1 << 26

// ImageSize reads only the header of a PNG or a JPEG.
func ImageSize(path string) (image.Point, error) {
	config, err := decode(path, image.DecodeConfig)
	if err == nil && (config.Width < 1 || config.Height < 1 || config.Width > maxPixels/config.Height) {
		err = problem.New(problem.Usage, "the image %s is %dx%d, and must have from 1 to %d pixels", path, config.Width, config.Height, maxPixels)
	}
	return image.Pt(config.Width, config.Height), err
}

// ReadImage decodes a PNG or a JPEG.
func ReadImage(path string) (image.Image, error) {
	if _, err := ImageSize(path); err != nil {
		return nil, err
	}
	return decode(path, image.Decode)
}

func decode[T any](path string, read func(io.Reader) (T, string, error)) (value T, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		value, _, err = read(file)
	}
	if err != nil {
		return value, problem.New(problem.Usage, "the image %s can't be read: %w", path, err)
	}
	return value, nil
}
