package cli

import (
	"fmt"
	"io"
	"time"
)

const wipeLine = "\r\x1b[K"

// startClock counts the seconds of a wait on one line of a terminal, and wipes it
// at stop. A model that is still loading can take a minute.
func startClock(w io.Writer, what string) (stop func()) {
	quit, stopped := make(chan struct{}), make(chan struct{})
	began := time.Now()
	go func() {
		defer close(stopped)
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
				fmt.Fprint(w, wipeLine+paint(w, faint, fmt.Sprintf("%s… %.0f s", what, time.Since(began).Seconds())))
			case <-quit:
				fmt.Fprint(w, wipeLine)
				return
			}
		}
	}()
	return func() { close(quit); <-stopped }
}
