package ocr

import (
	"strings"
	"testing"
)

func FuzzEveryLineHasWords(f *testing.F) {
	f.Add("5\t1\t1\t1\t1\t1\t10\t10\t50\t20\t96.5\tBuy\r\n5\t1\t1\t1\t1\t2\t70\t10\t50\t20\t91\tnow\n4\t\t\n")
	f.Fuzz(func(t *testing.T, table string) {
		for _, line := range parse(table) {
			if strings.TrimSpace(line.Text) == "" || strings.Contains(line.Text, "\n") {
				t.Errorf("got %+v", line)
			}
		}
	})
}
