package provider

import (
	"net/http"
	"testing"
)

func FuzzAServersErrorHasWordsAndNoNegativeWait(f *testing.F) {
	f.Add(`[{"error":{"message":"slow down","type":"insufficient_quota"}}]`, "1e99")
	f.Add(`{"error":"a","detail":[1]}`, "Wed, 21 Oct 2015 07:28:00 GMT")
	f.Add("<html>", "NaN")
	f.Fuzz(func(t *testing.T, body, after string) {
		if body != "" && messageIn([]byte(body)) == "" {
			t.Error("the error has no words")
		}
		if wait, _ := retryAfter(&statusError{header: http.Header{"Retry-After": {after}}}); wait < 0 {
			t.Errorf("a wait of %v", wait)
		}
	})
}
