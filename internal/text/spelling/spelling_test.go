package spelling

import "testing"

func TestASlipIsOneLetterInAnyScript(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"policy", "polciy"}: true, {"policy", "polic"}: true, {"Сбербанк", "Сбербнк"}: true, {"Café", "Cafe"}: true,
		{"policy", "pilocx"}: false, {"pay", "pat"}: false, {"微信", "微博"}: false,
	} {
		if got := Slip(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %t", pair, got)
		}
	}
}
