package personal

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func FuzzSpansLieInOrderWithinTheText(f *testing.F) {
	f.Add("Call +1 (202) 555-0110 or a@b.example", "")
	f.Add("４１１１ 1111 1111 1111, DE89 3704 0044 0532 0130 00", "Card")
	f.Add("48\u200b2913 %34%38 NDgyOTEz", "Your code")
	f.Add("use \"a b\" as the password: x1, 5 Elm St", "Born")
	f.Fuzz(func(t *testing.T, text, caption string) {
		Readings(text)
		for _, spans := range [][]Span{Find(text, caption), FindAll([]string{caption, text})[1], FindKeys(text), InInstruction(text)} {
			end := 0
			for _, s := range spans {
				if s.Start < end || s.End <= s.Start || s.End > len(text) {
					t.Fatalf("%q gave %+v after %d", text, s, end)
				}
				end = s.End
			}
		}
	})
}

// OCR cuts a screen into lines at will, and misreads some of their words.
func TestSpansLieInOrderHoweverAScreenIsCutUp(t *testing.T) {
	words := strings.Fields(`legal winner thank year wave sausage worth useful yellow zebra abandon ability xqzt wrnner thnak
		Recovery phrase password is: code 1. 2. 12 482913 Elm Street, Born 03/04/1990 "a b" 東京都 sk_live_9fK2mQ7xT4vB8nL1 -----BEGIN`)
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		from := words[:1+r.IntN(len(words))]
		texts := make([]string, 1+r.IntN(8))
		for i := range texts {
			for range r.IntN(9) {
				texts[i] += from[r.IntN(len(from))] + " "
			}
		}
		for i, spans := range FindAll(texts) {
			end := 0
			for _, s := range spans {
				if s.Start < end || s.End <= s.Start || s.End > len(texts[i]) {
					t.Fatalf("line %d of %q gave %+v after %d", i, texts, s, end)
				}
				end = s.End
			}
		}
	}
}
