package money

import (
	"strings"
	"testing"
)

func FuzzAPriceIsASumThatTheTextHolds(f *testing.F) {
	for _, seed := range []string{"Qty 2 $500", "1.234,50 €", "3万円", "Rs. 1,00,000", "٣٫٥ ر.س", "CHF 1’000.05", "0.001 BTC", "12€50", "$.99", "5,- €", "2 USD 500"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found := Find(text)
		if a, ok := Parse(text); ok {
			found = append(found, a)
		}
		for _, a := range found {
			if !(a.Value >= 0) || !strings.Contains(Plain(text), a.Text) {
				t.Errorf("%q gave %+v", text, a)
			}
		}
	})
}
