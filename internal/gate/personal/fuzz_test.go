package personal

import "testing"

func FuzzSpansLieInOrderWithinTheText(f *testing.F) {
	f.Add("Call +1 (202) 555-0110 or a@b.example", "")
	f.Add("４１１１ 1111 1111 1111, DE89 3704 0044 0532 0130 00", "Card")
	f.Add("48\u200b2913 %34%38 NDgyOTEz", "Your code")
	f.Fuzz(func(t *testing.T, text, caption string) {
		Readings(text)
		end := 0
		for _, s := range merge(Find(text, caption)) {
			if s.Start < end || s.End <= s.Start || s.End > len(text) {
				t.Fatalf("%q gave %+v after %d", text, s, end)
			}
			end = s.End
		}
	})
}
