package shell

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/test/testenv"
)

type sink struct {
	sync.Mutex
	data bytes.Buffer
}

func (s *sink) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.data.Write(p)
}

func runLine(ctx context.Context, s *Shell, line string) (output string, code int) {
	var out sink
	code = s.Run(ctx, line, Streams{Stdout: &out, Stderr: &out})
	out.Lock()
	defer out.Unlock()
	return out.data.String(), code
}

func TestToolsAnswerAsOnAndroid(t *testing.T) {
	for _, c := range []struct {
		line, want string
		code       int
	}{
		{`nope`, "/system/bin/sh: nope: inaccessible or not found\n", 127},
		{`cd /sdcard; echo a >f; echo b >>f; cat /storage/emulated/0/f; wc -l <f; ls; rm f; cat f`,
			"a\nb\n2\nDCIM\nDownload\nPictures\nf\ncat: f: No such file or directory\n", 1},
		{`touch /system/x`, "touch: /system/x: Read-only file system\n", 1},
		{`touch /data/x`, "touch: /data/x: Permission denied\n", 1},
		{`cd /data/local/tmp; touch a.dex b.dex c; rm -f *.dex none; mv c d; ls`, "d\n", 0},
		{`mkdir -p /sdcard/a/b; rm /sdcard/a; rm -r /sdcard/a; test -e /sdcard/a/b`, "rm: /sdcard/a: Is a directory\n", 1},
		{`printf 'a1\nb2\nc3\n' | grep -E 'a|c' | tail -1`, "c3\n", 0},
		{`printf 'a1\nb2\n' | grep 'a|b'`, "", 1},
		{`printf 'a1\nb2\nb3\n' | grep -m1 -A1 'x\|a'`, "a1\nb2\n", 0},
		{`echo x | grep -P x`, "grep: Unknown option 'P' (see \"grep --help\")\n", 2},
		{`echo hello | { head -c 2; echo; head -c 3; }`, "he\nllo", 0},
		{`echo 你好 | base64 | base64 -d`, "你好\n", 0},
		{`printf '' | md5sum`, "d41d8cd98f00b204e9800998ecf8427e  -\n", 0},
		{`timeout 0.01 sleep 100`, "", 124},
		{`A=1 sh -c 'echo $A $1' sh two`, "1 two\n", 0},
		{`trap 'echo bye' EXIT; exit 3`, "bye\n", 3},
		{`date -u +%z%%`, "+0000%\n", 0},
		{`f() { f; }; f`, "/system/bin/sh: too many commands\n", 1},
	} {
		if got, code := runLine(t.Context(), &Shell{FS: NewFS()}, c.line); got != c.want || code != c.code {
			t.Errorf("%s\n got %q, exit %d\nwant %q, exit %d", c.line, got, code, c.want, c.code)
		}
	}
}

func TestQuotingAgreesWithRealMksh(t *testing.T) {
	mksh := testenv.Program(t, "mksh")
	for _, words := range []string{
		`#general`, `a#b`, `~/notes`, `'~/notes'`, `a$a`, `'a$a'`, `{a,b}`, `'{a,b}'`, `50%sale`, `'it'\''s "x" & y'`,
		`"two` + "\n" + `lines"`, `a\ b`, `''`, `$(echo x y)`, `"$(echo x y)"`, `a;echo b`, `'👍🏽'`, `$((1+2))`, `"a\b\$"`, `x; echo 'a\tb'`,
	} {
		line := `p() { for w; do echo -n "<$w>"; done; }; p ` + words
		cmd := exec.Command(mksh, "-c", line)
		cmd.Env, cmd.Dir = []string{"HOME=/"}, t.TempDir()
		want, err := cmd.Output()
		if err != nil {
			t.Fatalf("mksh -c %q: %v", line, err)
		}
		if got, _ := runLine(t.Context(), &Shell{FS: NewFS()}, line); strings.ReplaceAll(got, "//", "/") != strings.ReplaceAll(string(want), "//", "/") {
			t.Errorf("%s: got %q, and mksh %q", words, got, want)
		}
	}
}

func TestTheHostIsOutOfReach(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(dir+"/sh-interp-host", []byte("echo private"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PRIVATE", "private")
	for _, line := range []string{
		`echo $PRIVATE; env`, `cat DIR/sh-interp-host`, `cat <DIR/sh-interp-host`, `. DIR/sh-interp-host`, `DIR/sh-interp-host`,
		`PATH=DIR; command -v sh-interp-host && echo private`, `PATH=DIR; builtin type sh-interp-host && echo private`,
		`cd DIR && echo private`, `test -r DIR && echo private`, `for f in DIR/*; do [ "$f" = 'DIR/*' ] || echo private; done`,
		`TMPDIR=DIR sh -c 'cat <DIR/sh-interp-host; echo x >DIR/sh-interp-new'`, `echo x >DIR/new; mkdir DIR/new; rm -r DIR`,
		`TMPDIR=DIR sh -c 'eval "cat <(echo private)"'`, `[ ~root = '~root' ] || echo private`, `[[ -O / ]]`, `test -G /`,
	} {
		if got, _ := runLine(t.Context(), &Shell{FS: NewFS()}, strings.ReplaceAll(line, "DIR", dir)); strings.Contains(got, "private\n") {
			t.Errorf("%s: %q", line, got)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the host's folder now holds %v", entries)
	}
}

func TestAHangUpRunsOnlyTheTrapsThatCatchIt(t *testing.T) {
	for traps, left := range map[string]int{
		`trap 'rm /sdcard/f' EXIT`: 1, `trap 'rm /sdcard/f' EXIT; trap exit HUP`: 0, `trap exit HUP`: 1, `trap : HUP`: 0,
	} {
		ctx, hangUp := context.WithCancel(t.Context())
		s := &Shell{FS: NewFS(), Lookup: func(name string) Program {
			if name != "hangup" {
				return nil
			}
			return func(context.Context, *Call) int { hangUp(); return 0 }
		}}
		if _, code := runLine(ctx, s, traps+`; touch /sdcard/f; hangup; rm /sdcard/f`); code != HungUp || len(s.FS.Paths()) != left {
			t.Errorf("%s: exit %d, files %v", traps, code, s.FS.Paths())
		}
		hangUp()
	}
}

func FuzzRun(f *testing.F) {
	for _, seed := range []string{`echo {a,b} | grep -c a`, `head -n`, `chmod`, `timeout -s 1`, `a='`, `tail -c -3 /dev/null`, `grep -: x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		s := &Shell{FS: NewFS()}
		runLine(ctx, s, line)
		for _, path := range s.FS.Paths() {
			if writable(path) != nil {
				t.Errorf("%q wrote %s", line, path)
			}
		}
	})
}
