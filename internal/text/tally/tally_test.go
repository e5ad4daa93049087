package tally

import (
	"slices"
	"testing"
)

func TestAddReadsAmountsAsAppsWriteThem(t *testing.T) {
	for _, c := range []struct {
		rows []string
		want Totals
	}{
		{[]string{"Cafe, 3 Oct, $0.10", "Cafe - $0.20", "No amount"}, Totals{"0.30", "0.30", "0.00"}},
		{[]string{"Rent -$1,200.00", "Pay +$2,000", "Bus $-2.5"}, Totals{"797.50", "2000.00", "1202.50"}},
		{[]string{"Miete 12.10.2026 −1.234,56 €", "Brot 2,44\u00a0€"}, Totals{"-1232.12", "2.44", "1234.56"}},
		{[]string{"ラーメン 1,200円", "茶 300円"}, Totals{"1500", "1500", "0"}},
		{[]string{"Loyer 1 234,56 €", "Pain –2,44 EUR"}, Totals{"1232.12", "1234.56", "2.44"}},
		{[]string{"3 Oct 2026 $5", "Table 12 $7"}, Totals{"12", "12", "0"}},
		{[]string{"家賃 3万円", "茶 ３００円"}, Totals{"30300", "30300", "0"}},
		{[]string{"Fee ($5.00)", "Fee $(1.50)", "Bus $2.00-", "Tea $3.00 DR", "Pay $20.00 CR", "$4.00 Dr. Lee"}, Totals{"12.50", "24.00", "11.50"}},
		{[]string{"Rent ₹500.00 Dr 3 Oct", "Pay ₹900.00 Cr"}, Totals{"400.00", "900.00", "500.00"}},
		{[]string{"Fee (6.00)", "Bus 2.00-", "Tea 3.00 DR", "Pay 20.00"}, Totals{"9.00", "20.00", "11.00"}},
		{[]string{"Brot € 5,-", "Tee 2€50"}, Totals{"7.5", "7.5", "0.0"}},
		{[]string{"Cafe, Dec 12, -$1.00", "Cafe, Dec 2, -$7.50", "Cafe, Nov 22, -$3.00", "Cafe, Nov 12, -$4.50"}, Totals{"-16.00", "0.00", "16.00"}},
		{[]string{"Cafe, 3 Oct, $5", "Bus, 4 Oct, $5"}, Totals{"10", "10", "0"}},
		{[]string{"Monday, 5 km", "Tuesday, 5 km"}, Totals{"10", "10", "0"}},
		{[]string{"Monday 5.5 km", "Tuesday 0.125km"}, Totals{"5.625", "5.625", "0.000"}},
	} {
		if got, ok := Add(c.rows); !ok || got != c.want {
			t.Errorf("%q: got %+v, %v; want %+v", c.rows, got, ok, c.want)
		}
	}
}

func TestAddRefusesAmountsThatAreNotOfOneKind(t *testing.T) {
	for name, rows := range map[string][]string{
		"a total":                 {"Tea, $3.00", "Cake, $4.50", "Total, $7.50"},
		"a total with a tip":      {"Tea, $3.00", "Order total, $3.50"},
		"a total in any language": {"Te, 3,00 €", "Kakku, 4,50 €", "Yhteensä, 7,50 €"},
		"a heading for each day":  {"Mon, $7", "Tea, 9:00, $3", "Cake, 9:30, $4", "Tue, $5", "Bus, 8:00, $5"},
		"a price in a name":       {"$5 Pizza, -$12.00", "Cafe, -$3.00"},
		"a name, and a bare sum":  {"$5 Pizza, 12.00", "Cafe, $3.00"},
		"a price for each":        {"Tea, 2 x $3.00, $6.00", "Cake, $4.00"},
		"only a price for each":   {"Tea, 2 x $3.00", "Cake, $4.00"},
		"an old price":            {"Lamp, Was $30, $20", "Mug, $4"},
		"thousandths":             {"Tea, KWD 1.250", "Cake, KWD 0.500"},
		"a point that may group":  {"Mon, 1.250 km", "Tue, 5.5 km"},
		"two units":               {"Maps, 800 MB", "Photos, 1.2 GB"},
		"a scale":                 {"Cats, 1.2K", "Dogs, 3K"},
	} {
		if got, ok := Add(rows); ok {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAddRefusesWhatCouldBeAddedInSeveralWays(t *testing.T) {
	for _, rows := range [][]string{{"$5", "€5"}, {"R$5", "$5"}, {"3 Oct 12 km"}, {"Alice", "Bob"}, {"₹2 Cr", "₹5"}, nil} {
		if got, ok := Add(rows); ok {
			t.Errorf("%q: got %+v", rows, got)
		}
	}
}

func TestATotalsRowIsBothNamedAndASum(t *testing.T) {
	above := []map[string]string{{"item": "Mug", "count": "1"}, {"item": "Lamp", "count": "2"}}
	for row, want := range map[[2]string]bool{{"Total", "3"}: true, {"Summe:", "3"}: true, {"Desk", "3"}: false, {"Total Recall", "1"}: false} {
		if got := IsTotalsRow(map[string]string{"item": row[0], "count": row[1]}, above); got != want {
			t.Errorf("%q: got %t", row, got)
		}
	}
}

func TestAddRefusesATotalWhereverItStands(t *testing.T) {
	for _, rows := range [][]string{
		{"Tea, $3.00", "Cake, $4.50", "Amount due, $7.50", "Visa, $7.50"},
		{"Tea, $3.00", "Amount due, $3.00", "Visa, $3.00"},
		{"Tea, $3.00", "Visa 4242, -$3.00"},
		{"Te, 30 kr", "Att betala, 30 kr"},
		{"Tea, $3.00", "Cake, $4.50", "Amount due, $7.50", "Cash, $10.00", "Change, $2.50"},
		{"Te, 30 kr", "Kaka, 45 kr", "Totalt, 75 kr", "Kort, 75 kr"},
		{"Amount due, $7.50", "Tea, $3.00", "Cake, $4.50", "Cash, $10.00"},
		{"Credit left, $40.00", "Tea, $3.00", "Cake, $4.50", "Amount due, $7.50", "Cash, $20.00"},
	} {
		if got, ok := Add(rows); ok {
			t.Errorf("%q: got %+v", rows, got)
		}
	}
	if got, ok := Add(slices.Repeat([]string{"Bus, $2.50"}, 12)); !ok || got.Sum != "30.00" {
		t.Errorf("twelve fares: got %+v, %v", got, ok)
	}
}
