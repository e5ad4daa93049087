package goal

import (
	"strings"
	"sync"
)

// vocabulary is the long words of words/. Only these are corrected: with any
// word on the screen, "Iceland" would pass for "Ireland".
var vocabulary = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, kind := range []string{"system", "same", "under"} {
		for _, word := range tokens.FindAllString(strings.Join(phrases(kind), " "), -1) {
			if len(word) >= 6 {
				words[word] = true
			}
		}
	}
	return words
})

// correctSlip corrects a known word in which two letters are swapped, or one is the
// key beside the right one.
func correctSlip(word string) string {
	if len(word) < 6 || vocabulary()[word] {
		return word
	}
	const keys = "qwertyuiop asdfghjkl zxcvbnm"
	for i := 1; i < len(word)-1; i++ {
		tries := []string{word[:i] + word[i+1:i+2] + word[i:i+1] + word[i+2:]}
		if k := strings.IndexByte(keys, word[i]); k >= 0 {
			for _, key := range keys[max(k-1, 0):min(k+2, len(keys))] {
				tries = append(tries, word[:i]+string(key)+word[i+1:])
			}
		}
		for _, try := range tries {
			if vocabulary()[try] {
				return try
			}
		}
	}
	return word
}
