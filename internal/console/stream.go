package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	maxEvents = 5000 // kept for a page that loads late; older ones are in the journal
	heartbeat = 20 * time.Second
)

// eventLog is the conversation's events, as JSON, numbered from 1.
type eventLog struct {
	dropped int
	events  [][]byte
}

func (l *eventLog) add(event any) {
	data, _ := json.Marshal(event) // events are plain data
	if l.events = append(l.events, data); len(l.events) > maxEvents {
		l.dropped, l.events = l.dropped+1, l.events[1:]
	}
}

func (l *eventLog) last() int { return l.dropped + len(l.events) }

// after returns the events that follow seq, and the seq before the first of them.
func (l *eventLog) after(seq int) (int, [][]byte) {
	seq = min(max(seq, l.dropped), l.last())
	return seq, l.events[seq-l.dropped:]
}

// streamEvents sends what a client has missed, and then each event and each new
// state. A client reads at its own pace, so a slow one holds nobody up.
func (c *Console) streamEvents(w http.ResponseWriter, r *http.Request) {
	seq, err := strconv.Atoi(cmp.Or(r.Header.Get("Last-Event-ID"), "0"))
	if err != nil {
		writeError(w, refuse(http.StatusBadRequest, "Last-Event-ID is not a number"))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	var sent []byte
	for {
		c.mu.Lock()
		now, changed := c.state, c.changed
		from, events := c.log.after(seq)
		c.mu.Unlock()
		seq = from
		for _, event := range events {
			seq++
			fmt.Fprintf(w, "id: %d\ndata: %s\n\n", seq, event)
		}
		data, _ := json.Marshal(struct {
			Event string `json:"event"`
			state
		}{"state", now})
		if !bytes.Equal(data, sent) {
			sent = data
			fmt.Fprintf(w, "data: %s\n\n", data)
		}
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-time.After(heartbeat):
			fmt.Fprint(w, ":\n\n")
		case <-r.Context().Done():
			return
		case <-c.life.Done():
			return
		}
	}
}
