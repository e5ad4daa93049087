package android

import (
	"strings"
	"testing"
)

func FuzzAnIntentNamesSomething(f *testing.F) {
	for _, seed := range []string{"-W -n a/.B --ei k 1 --ez b true", "-a x -c y -f 0x10 -d https://a", "--eia k 1,2 a.b", "--es k"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		intent, err := parseIntent(strings.Split(line, " "), "-W")
		if err == nil && intent.Action+intent.Data+intent.Component+intent.Package == "" && intent.Categories == nil {
			t.Errorf("%q gave %+v", line, intent)
		}
	})
}
