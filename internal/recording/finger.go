package recording

import "image"

// Finger names the way that a swipe's path goes, as [Action] does. A tie is vertical.
func Finger(path image.Point) string {
	switch sideways := path.X*path.X > path.Y*path.Y; {
	case sideways && path.X < 0:
		return "left"
	case sideways:
		return "right"
	case path.Y < 0:
		return "up"
	}
	return "down"
}
