package money

import "testing"

func TestAmountsAreReadInEveryLocale(t *testing.T) {
	for text, want := range map[string]Amount{
		"$1,299.50": {Value: 1299.5, Currency: "$"}, "1.299,50 €": {Value: 1299.5, Currency: "€"}, "2\u00a0490 ₽": {Value: 2490, Currency: "₽"},
		"Rp125.000": {Value: 125000, Currency: "Rp"}, "₹1,00,000": {Value: 100000, Currency: "₹"}, "R$ 9,90": {Value: 9.9, Currency: "R$"},
		"￥１２８": {Value: 128, Currency: "¥"}, "3万円": {Value: 30000, Currency: "¥"}, "٢٥٠ ر.س": {Value: 250, Currency: "ر.س"},
		"0.005 BTC": {Value: 0.005, Currency: "BTC"}, "20 USD": {Value: 20, Currency: "$"}, "19.99": {Value: 19.99},
		"$1.5K": {Value: 1500, Currency: "$"}, "¥1.5万": {Value: 15000, Currency: "¥"}, "Rp 2 jt": {Value: 2e6, Currency: "Rp"}, "50.000đ": {Value: 50000, Currency: "₫"},
	} {
		if got, ok := Parse(text); !ok || got.Value != want.Value || got.Currency != want.Currency {
			t.Errorf("%q: got %+v, %t", text, got, ok)
		}
	}
	for _, text := range []string{"", "-5", "$", "$1 or $2", "five", "5 đánh giá"} {
		if got, ok := Parse(text); ok {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestANumberBeforeAPriceIsNotThePrice(t *testing.T) {
	for text, want := range map[string]float64{"Qty 2 $500": 500, "3 Oct 2026 €4.50": 4.5, "Seat 14 USD 80.00": 80, "12 € 3 days ago": 12} {
		if got := Find(text); len(got) != 1 || got[0].Value != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestASumIsNotReadAsLessThanItIs(t *testing.T) {
	for text, want := range map[string]float64{
		"1万2000円": 12000, "3万5千円": 35000, "1만 5000원": 15000, "1억 2000만원": 1.2e8, "₹1.5L": 150000, "₹5 lakhs": 500000,
		"Rp 1,5 juta": 1.5e6, "Rp50 ribu": 50000, "R$ 5 mil": 5000, "$5 milk": 5, "Qty 2 ₹ 500": 500,
	} {
		if got := Find(text); len(got) != 1 || got[0].Value != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestACodeAfterADollarSignNamesTheCurrency(t *testing.T) {
	if got, ok := Parse("$500 MXN"); !ok || got.Currency != "MXN" {
		t.Errorf("got %+v, %t", got, ok)
	}
}
