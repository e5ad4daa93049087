package provider

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"
)

const (
	maxRetries  = 3
	firstWait   = 500 * time.Millisecond
	longestWait = time.Minute // a server that asks for more has in effect said no
)

// retry calls try until it succeeds, or fails in a way that waiting won't mend.
func (c *Client) retry(ctx context.Context, try func() error) error {
	for retries := 0; ; retries++ {
		err := try()
		if err == nil || retries == maxRetries || !passing(err) {
			return err
		}
		// The jitter keeps a farm's phones from coming back together.
		wait := firstWait<<retries + rand.N(firstWait/2)
		if asked, ok := retryAfter(err); ok {
			wait = asked
		}
		if wait > longestWait {
			return err
		}
		zerolog.Ctx(ctx).Debug().Str("model", c.traits.Name).Dur("wait", wait).Msg("retrying")
		if err := c.sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func passing(err error) bool {
	if e, ok := errors.AsType[*statusError](err); ok {
		busy := e.status == http.StatusRequestTimeout || e.status == http.StatusConflict || e.status == http.StatusTooManyRequests
		return (busy || e.status >= http.StatusInternalServerError) && e.trouble() == other
	}
	if _, dropped := errors.AsType[droppedError](err); dropped {
		return !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, context.Canceled)
	}
	if e, ok := errors.AsType[*net.OpError](err); ok { // in a TLS handshake
		return e.Op == "read" || e.Op == "write"
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func retryAfter(err error) (time.Duration, bool) {
	e, ok := errors.AsType[*statusError](err)
	if !ok {
		return 0, false
	}
	const most = 1e9 // units; more would overflow
	if n, err := strconv.ParseFloat(e.header.Get("Retry-After-Ms"), 64); err == nil && n >= 0 {
		return time.Duration(min(n, most) * float64(time.Millisecond)), true
	}
	if n, err := strconv.ParseFloat(e.header.Get("Retry-After"), 64); err == nil && n >= 0 {
		return time.Duration(min(n, most) * float64(time.Second)), true
	}
	if date, err := http.ParseTime(e.header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date)), true
	}
	// Gemini sends no header, and ends its message with "Please retry in 37.5s."
	_, rest, _ := strings.Cut(e.message, "retry in ")
	wait, err := time.ParseDuration(strings.TrimRight(rest, ".\n "))
	return wait, err == nil && wait >= 0
}
