package money

import "testing"

func TestAmountsAreReadInEveryLocale(t *testing.T) {
	for text, want := range map[string]Amount{
		"$1,299.50": {Value: 1299.5, Currency: "$"}, "1.299,50 €": {Value: 1299.5, Currency: "€"}, "2\u00a0490 ₽": {Value: 2490, Currency: "₽"},
		"Rp125.000": {Value: 125000, Currency: "Rp"}, "₹1,00,000": {Value: 100000, Currency: "₹"}, "R$ 9,90": {Value: 9.9, Currency: "R$"},
		"￥１２８": {Value: 128, Currency: "¥"}, "3万円": {Value: 30000, Currency: "¥"}, "٢٥٠ ر.س": {Value: 250, Currency: "ر.س"},
		"0.005 BTC": {Value: 0.005, Currency: "BTC"}, "20 USD": {Value: 20, Currency: "$"}, "19.99": {Value: 19.99},
		"$1.5K": {Value: 1500, Currency: "$"}, "¥1.5万": {Value: 15000, Currency: "¥"}, "Rp 2 jt": {Value: 2e6, Currency: "Rp"}, "50.000đ": {Value: 50000, Currency: "₫"},
		"$.99": {Value: 0.99, Currency: "$"}, "5,- €": {Value: 5, Currency: "€"}, "CHF 5.–": {Value: 5, Currency: "CHF"}, "12€50": {Value: 12.5, Currency: "€"},
		"kr 500": {Value: 500, Currency: "kr"}, "Kr. 49,95": {Value: 49.95, Currency: "kr"}, "500 Ft": {Value: 500, Currency: "Ft"},
	} {
		if got, ok := Parse(text); !ok || got.Value != want.Value || got.Currency != want.Currency {
			t.Errorf("%q: got %+v, %t", text, got, ok)
		}
	}
	for _, text := range []string{"", "-5", "$", "$1 or $2", "five", "5 đánh giá", "6 Ft"} {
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
		"₹2 Cr": 2e7, "Rs 1.5cr": 1.5e7, "$5.00 CR": 5, "$2m": 2e6, "$2 Million": 2e6, "$3 bn": 3e9, "$5 more": 5, "₹3 lacs": 3e5,
		"12€50": 12.5, "Payer 1 200€50.": 1200.5, "2€500": 500, "2€50.00": 50, "2 USD 500": 500, "Pay 2 USD 500 now": 500, "500 € 2": 500,
		"12 € 25 Dec": 12, "12 € 14:30": 12, "Dec 25 100 €": 25100, "Rs.99": 99, "₹.50": 50,
	} {
		if got := Find(text); len(got) != 1 || got[0].Value != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestPiecesOfAPriceAreJoined(t *testing.T) {
	for pieces, want := range map[[2]string]string{
		{"$", "19"}: "$19", {"19", "€"}: "19€", {"$19", "99"}: "$19.99", {"€4", ",50"}: "€4,50",
		{"19", "99"}: "", {"$19", "120"}: "", {"$", "Total"}: "",
	} {
		if got, ok := Join(pieces[0], pieces[1]); ok != (want != "") || ok && got != want {
			t.Errorf("%q: got %q, %t", pieces, got, ok)
		}
	}
}

func TestAnAmountIsReadExactlyOrNotAtAll(t *testing.T) {
	for text, want := range map[string]string{
		"$-2.50": "-2.50", "Rent ₹500.00 Dr 3 Oct": "-500.00", "Cafe - $0.20": "0.20", "$4.00 Dr. Lee": "4.00", "余额−¥3": "-3",
		"Cafe-$3.00": ErrSign.Error(), "KWD 1,250": ErrSeveralWays.Error(), "$12.10.2026": ErrSeveralWays.Error(),
	} {
		plain := SignFirst(text)
		exact, err := Read(plain, Find(plain)[0])
		if err != nil && err.Error() != want || err == nil && exact.Signed.FloatString(exact.Places) != want {
			t.Errorf("%q: got %+v, %v", text, exact, err)
		}
	}
}

func TestACodeAfterADollarSignNamesTheCurrency(t *testing.T) {
	if got, ok := Parse("$500 MXN"); !ok || got.Currency != "MXN" {
		t.Errorf("got %+v, %t", got, ok)
	}
}
