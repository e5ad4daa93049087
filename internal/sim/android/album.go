package android

import (
	"image"
	"sync"

	"github.com/tapir/tapir/internal/sim/display"
)

// Album keeps encoded screenshots, since painting and encoding one is most of what a test's run
// costs. Phones may share one if their displays' versions are hashes of what they show. The zero value is ready.
type Album struct {
	mu     sync.Mutex
	images map[shot][]byte
	bytes  int
}

// A shot is what decides a screenshot's bytes.
type shot struct {
	version uint64
	size    image.Point
	black   bool
	format  string
}

const (
	sharedAlbumBytes = 32 << 20
	ownAlbumBytes    = 0 // so only the latest is kept
)

// encoded returns a frame's image at a size, as encode writes it.
func (p *Phone) encoded(frame display.Frame, s shot, encode func(*image.RGBA) []byte) []byte {
	if frame.Restless {
		return encode(s.pixels(frame))
	}
	album, room := p.sharedAlbum, sharedAlbumBytes
	if album == nil {
		album, room = &p.ownAlbum, ownAlbumBytes
	}
	data := album.find(s)
	if data == nil {
		data = encode(s.pixels(frame))
		album.add(s, data, room)
	}
	return data
}

func (a *Album) find(s shot) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.images[s]
}

// add starts afresh when the album is full.
func (a *Album) add(s shot, data []byte, room int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.images == nil || a.bytes > room {
		a.images, a.bytes = map[shot][]byte{}, 0
	}
	a.images[s], a.bytes = data, a.bytes+len(data)
}
