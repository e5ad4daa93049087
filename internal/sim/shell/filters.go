package shell

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"hash"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// inputs gives do each named file, or else the standard input.
func inputs(c *Call, names []string, do func(name string, r io.Reader) error) int {
	if len(names) == 0 {
		names = []string{"-"}
	}
	return each(c, names, func(name, full string) error {
		switch {
		case name == "-":
			return do(name, c.Stdin)
		case full == "/dev/null":
			return do(name, bytes.NewReader(nil))
		}
		data, err := c.FS.ReadFile(full)
		if err != nil {
			return err
		}
		return do(name, bytes.NewReader(data))
	})
}

func lines(r io.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		if r == nil {
			return
		}
		scanner := bufio.NewScanner(r)
		scanner.Buffer(nil, Capacity)
		for scanner.Scan() && yield(scanner.Text()) {
			continue
		}
	}
}

func readAll(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, Capacity)) }

func cat(_ context.Context, c *Call) int {
	_, names, ok := getopt(c, "u")
	if !ok {
		return 1
	}
	return inputs(c, names, func(_ string, r io.Reader) error {
		_, err := io.Copy(c.Stdout, r)
		return err
	})
}

// ends is head and tail.
func ends(_ context.Context, c *Call) int {
	o, names, ok := getopt(c, "n:c:")
	if !ok {
		return 1
	}
	count := max(0, o.number('c', o.number('n', 10)))
	return inputs(c, names, func(_ string, r io.Reader) error {
		switch {
		case c.Args[0] == "tail":
			return tail(c.Stdout, r, count, o.has('c'))
		case o.has('c'):
			_, err := io.Copy(c.Stdout, io.LimitReader(r, int64(count)))
			return err
		}
		reader := bufio.NewReader(r)
		for range count {
			line, err := reader.ReadString('\n')
			if c.Printf("%s", line); err != nil {
				break
			}
		}
		return nil
	})
}

func tail(w io.Writer, r io.Reader, count int, inBytes bool) error {
	data, err := readAll(r)
	if err != nil {
		return err
	}
	if inBytes {
		data = data[max(0, len(data)-count):]
	} else {
		all := slices.Collect(bytes.Lines(data))
		data = bytes.Join(all[max(0, len(all)-count):], nil)
	}
	_, err = w.Write(data)
	return err
}

func wc(_ context.Context, c *Call) int {
	o, names, ok := getopt(c, "lwc")
	if !ok {
		return 1
	}
	return inputs(c, names, func(name string, r io.Reader) error {
		data, err := readAll(r)
		var fields []string
		for i, n := range []int{bytes.Count(data, []byte("\n")), len(bytes.Fields(data)), len(data)} {
			if len(o) == 0 || o.has("lwc"[i]) {
				fields = append(fields, strconv.Itoa(n))
			}
		}
		if name != "-" {
			fields = append(fields, name)
		}
		c.Printf("%s\n", strings.Join(fields, " "))
		return err
	})
}

func checksum(digest func() hash.Hash) Program {
	return func(_ context.Context, c *Call) int {
		return inputs(c, c.Args[1:], func(name string, r io.Reader) error {
			h := digest()
			_, err := io.Copy(h, r)
			c.Printf("%x  %s\n", h.Sum(nil), name)
			return err
		})
	}
}

func base64Tool(_ context.Context, c *Call) int {
	o, names, ok := getopt(c, "dw:")
	if !ok {
		return 1
	}
	return inputs(c, names, func(_ string, r io.Reader) error {
		if o.has('d') {
			_, err := io.Copy(c.Stdout, base64.NewDecoder(base64.StdEncoding, r))
			return err
		}
		data, err := readAll(r)
		text := base64.StdEncoding.AppendEncode(nil, data)
		width := o.number('w', 76)
		if width <= 0 {
			c.Printf("%s", text)
			return err
		}
		for line := range slices.Chunk(text, width) {
			c.Printf("%s\n", line)
		}
		return err
	})
}

func grep(_ context.Context, c *Call) int {
	o, names, ok := getopt(c, "EFacioqsvwe:m:A:")
	if !ok {
		return 2
	}
	patterns := o['e']
	if patterns == nil {
		if len(names) == 0 {
			return c.Fail(2, "grep: no REGEX")
		}
		patterns, names = names[:1], names[1:]
	}
	pattern, err := compile(patterns, o)
	if err != nil {
		return c.Fail(2, "grep: bad REGEX '%s': %v", patterns[0], err)
	}
	found := 0
	if inputs(c, names, func(_ string, r io.Reader) error { found += search(c, r, pattern, o); return nil }) != 0 {
		return 2
	}
	if found == 0 {
		return 1
	}
	return 0
}

func search(c *Call, r io.Reader, pattern *regexp.Regexp, o options) (found int) {
	limit, after := o.number('m', -1), 0
	for line := range lines(r) {
		if found != limit && pattern.MatchString(line) != o.has('v') {
			found, after = found+1, 1+o.number('A', 0)
		}
		if after > 0 {
			after--
			switch {
			case o.has('q'):
				return found
			case o.has('c'):
			case o.has('o'):
				for _, match := range pattern.FindAllString(line, -1) {
					c.Printf("%s\n", match)
				}
			default:
				c.Printf("%s\n", line)
			}
		}
		if found == limit && after == 0 {
			break
		}
	}
	if o.has('c') {
		c.Printf("%d\n", found)
	}
	return found
}

func compile(patterns []string, o options) (*regexp.Regexp, error) {
	// In a basic expression these are text, and operators only when escaped.
	basic := []string{`\\`, `\\`}
	for _, char := range strings.Split("|+?(){}", "") {
		basic = append(basic, `\`+char, char, char, `\`+char)
	}
	parts := slices.Clone(patterns)
	for i, part := range parts {
		switch {
		case o.has('F'):
			parts[i] = regexp.QuoteMeta(part)
		case !o.has('E'):
			parts[i] = strings.NewReplacer(basic...).Replace(part)
		}
	}
	all := "(?:" + strings.Join(parts, "|") + ")"
	if o.has('w') {
		all = `\b` + all + `\b`
	}
	if o.has('i') {
		all = "(?i)" + all
	}
	return regexp.Compile(all)
}
