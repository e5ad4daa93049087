package manual

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
)

// pageBlocks puts lines in reading order, and gathers them into blocks.
func pageBlocks(pages []page) []block {
	for i := range pages {
		pages[i].Lines = mend(pages[i])
	}
	f := flow{body: bodySize(pages)}
	dropRunning(pages, f.body)
	for i, p := range pages {
		for _, column := range columns(p.Lines, p.Width, 2) {
			f.column(rows(column), i+1)
		}
	}
	return f.blocks
}

// right is a low estimate of where a line ends, since MuPDF doesn't say.
func (l line) right() float64 {
	ems := 0.0
	for _, r := range plainMarks(l.Text) {
		if ems += 0.38; fold.MayEndWord(r) {
			ems += 0.55
		}
	}
	return l.Left + ems*l.Size
}

func (l line) beside(other line) bool {
	return math.Abs(l.Top-other.Top) < 0.55*max(l.Size, other.Size)
}

// extend adds the next piece of a row. A gap within a sentence held a picture.
func (l *line) extend(piece line) {
	if b := marker(l.Text); b.kind != paragraph && plain(b.text) == "" || l.Text == icon {
		l.Top, l.Size, l.Text = piece.Top, piece.Size, strings.Replace(l.Text, icon, "•", 1)+" "+piece.Text
		return
	}
	l.Text += " " + icon + " " + piece.Text
}

// mend joins the pieces of a row that were drawn one after the other, unless
// the page was drawn row by row across its columns.
func mend(p page) (lines []line) {
	aligned := map[int]int{}
	for _, l := range p.Lines {
		aligned[int(l.Left/(p.Width/30+1))]++
	}
	for _, l := range p.Lines {
		n := len(lines) - 1
		if n < 0 || !l.beside(lines[n]) || l.Left <= lines[n].Left {
			lines = append(lines, l)
			continue
		}
		numbered := marker(l.Text).kind == item
		first := marker(lines[n].Text)
		bin := int(l.Left / (p.Width/30 + 1))
		column := l.Left > 0.28*p.Width && (first.kind == paragraph || plain(first.text) != "") &&
			(numbered || l.Left > 2*lines[n].right()-lines[n].Left+4*l.Size || aligned[bin-1]+aligned[bin]+aligned[bin+1] >= max(4, len(p.Lines)/4))
		if column {
			lines = append(lines, l)
		} else {
			lines[n].extend(l)
		}
	}
	return lines
}

func bodySize(pages []page) (body float64) {
	letters := map[float64]int{}
	for _, p := range pages {
		for _, l := range p.Lines {
			size := math.Round(l.Size*2) / 2
			if letters[size] += len(l.Text); letters[size] > letters[body] {
				body = size
			}
		}
	}
	return body
}

// dropRunning removes headers, footers and page numbers: what recurs at one
// height in the margins, its digits aside, and what shares a row with that.
func dropRunning(pages []page, body float64) {
	type place struct {
		text   string
		height int
	}
	placeOf := func(p page, l line) (place, bool) {
		text := strings.Join(strings.FieldsFunc(plain(l.Text), unicode.IsDigit), "#")
		b := marker(l.Text)
		return place{text, int(l.Top / 4)}, (l.Top < 0.12*p.Height || l.Top > 0.88*p.Height) && (b.kind == paragraph || !commands(b.text))
	}
	seen := map[place]int{}
	for _, p := range pages {
		here := map[place]bool{}
		for _, l := range p.Lines {
			if at, margin := placeOf(p, l); margin && !here[at] {
				seen[at], here[at] = seen[at]+1, true
			}
		}
	}
	heights := map[int]bool{}
	for at, n := range seen {
		heights[at.height] = heights[at.height] || n > 1 && n*3 > len(pages)
	}
	for i, p := range pages {
		pages[i].Lines = slices.DeleteFunc(p.Lines, func(l line) bool {
			at, margin := placeOf(p, l)
			everywhere, small := seen[at] > 1 && seen[at]*5 >= len(pages)*4, l.Size < body*1.1
			edge := l.Top < 0.06*p.Height || l.Top > 0.94*p.Height
			recurs := seen[at] > 1 && !ended(l.Text) || heights[at.height]
			smallPrint := edge && l.Size < body*0.9
			pageNumber := edge && strings.Trim(at.text, "#-– /") == ""
			running := everywhere || small && (recurs || smallPrint)
			return margin && (running || pageNumber)
		})
	}
}

// columns cuts lines at a gutter, and into bands at the lines that cross it.
func columns(lines []line, width float64, depth int) [][]line {
	x, ok := gutter(lines, width)
	if !ok || depth == 0 {
		return [][]line{lines}
	}
	lines = slices.SortedStableFunc(slices.Values(lines), func(a, b line) int { return cmp.Compare(a.Top, b.Top) })
	var all [][]line
	var left, right []line
	cut := func() {
		all = slices.Concat(all, columns(left, width, depth-1), columns(right, width, depth-1))
		left, right = nil, nil
	}
	bottom := 0.0
	for i, l := range lines {
		// White space across both columns, before a heading, also begins a band.
		headsBand := i > 0 && l.Size > 1.15*lines[i-1].Size && l.Top-bottom > 3*l.Size
		inRightColumn := func(r line) bool { return r.Left >= x && r.Top < l.Top+l.Size }
		if headsBand && len(right) > 0 && l.Left < x && !slices.ContainsFunc(lines[i:], inRightColumn) {
			cut()
		}
		switch bottom = l.Top; {
		case l.Left >= x:
			right = append(right, l)
		case l.right() <= x+l.Size:
			left = append(left, l)
		case len(right) == 0 && !slices.ContainsFunc(lines[i:], func(r line) bool { return r.Left >= x && r.beside(l) }):
			all, left = append(all, append(left, l)), nil
		case slices.ContainsFunc(lines, func(r line) bool { return r.Left >= x && r.beside(l) }):
			left = append(left, l) // its letters are narrower than was thought
		default:
			cut()
			all = append(all, []line{l})
		}
	}
	cut()
	return all
}

// gutter finds the left edge of a further column: several lines begin near it, with text to their left.
func gutter(lines []line, width float64) (x float64, ok bool) {
	if len(lines) == 0 {
		return 0, false
	}
	margin := slices.MinFunc(lines, func(a, b line) int { return cmp.Compare(a.Left, b.Left) }).Left
	best := 0
	for _, candidate := range lines {
		edge := candidate.Left - 1
		if edge < margin+0.2*width || edge > 0.75*width {
			continue
		}
		starts := 0
		for _, l := range lines {
			if l.Left >= edge && l.Left < edge+5*candidate.Size {
				starts++
			}
		}
		if starts > best || starts == best && edge < x {
			x, best = edge, starts
		}
	}
	// Most lines may be indented from the column's edge.
	for _, l := range slices.SortedFunc(slices.Values(lines), func(a, b line) int { return cmp.Compare(b.Left, a.Left) }) {
		if l.Left < x && l.Left > x-5*l.Size && l.Left > margin+0.2*width {
			x = l.Left - 1
		}
	}
	return x, best >= 2
}

// rows sorts a column from the top, and makes one line of what is side by side.
func rows(column []line) (lines []line) {
	slices.SortStableFunc(column, func(a, b line) int { return cmp.Compare(a.Top, b.Top) })
	for len(column) > 0 {
		n := 1
		for n < len(column) && column[n].beside(column[0]) {
			n++
		}
		slices.SortStableFunc(column[:n], func(a, b line) int { return cmp.Compare(a.Left, b.Left) })
		row := column[0]
		for _, piece := range column[1:n] {
			if plain(piece.Text) != plain(row.Text) { // bold may be faked by drawing twice
				row.extend(piece)
			}
		}
		lines, column = append(lines, row), column[n:]
	}
	return lines
}

// flow gathers lines into blocks, across columns and pages.
type flow struct {
	body   float64
	blocks []block
	last   line
	margin float64 // of the last column
}

func (f *flow) column(lines []line, page int) {
	if len(lines) == 0 {
		return
	}
	// A column that only goes on with a list has nothing at the margin to measure from.
	margin := slices.MinFunc(lines, func(a, b line) int { return cmp.Compare(a.Left, b.Left) }).Left
	if margin < f.margin || margin > f.margin+6*f.body || len(f.blocks) == 0 {
		f.margin = margin
	}
	for i, l := range lines {
		b := marker(l.Text)
		large := l.Size > 1.12*f.body && len(l.Text) < 200
		if large && (b.kind != item || !commands(b.text) || !ended(b.text)) {
			b = block{kind: heading, text: l.Text}
		}
		b.page, b.indent = page, 2*(l.Left-f.margin)/max(f.body, 1)
		if gap := l.Top - f.last.Top; len(f.blocks) > 0 && f.continues(b, l, gap, i == 0 && (gap < 0 || f.blocks[len(f.blocks)-1].page != page)) {
			last := &f.blocks[len(f.blocks)-1]
			last.text = join(last.text, l.Text)
		} else {
			likeTitle := !ended(b.text) && len(b.text) < 90 && !separator().MatchString(b.text)
			if b.kind == paragraph && isLabel(b.text) && likeTitle {
				b.kind = heading
			}
			f.blocks = append(f.blocks, b)
		}
		f.last = l
	}
}

// continues reports whether a line is the rest of the block before it.
func (f *flow) continues(b block, l line, gap float64, turned bool) bool {
	last := f.blocks[len(f.blocks)-1]
	first, _ := utf8.DecodeRuneInString(plain(l.Text))
	near, unfinished := !turned && gap < 1.75*l.Size, !ended(last.text)
	switch {
	case b.kind == heading || last.kind == heading:
		bothHeadings := last.kind == heading && (b.kind == heading || isLabel(l.Text))
		return bothHeadings && near && math.Abs(l.Size-f.last.Size) < 0.3
	case b.kind != paragraph:
		return false
	case plain(last.text) == "", unfinished && (unicode.IsLower(first) || strings.HasSuffix(last.text, ">") || strings.HasSuffix(last.text, "→")):
		return true
	case last.kind == paragraph:
		return near && math.Abs(l.Size-f.last.Size) < 1.5
	case turned:
		return unfinished && (b.indent > last.indent+1 || !isLabel(l.Text))
	}
	if b.indent > last.indent+1 {
		return near || unfinished && gap < 2.3*l.Size
	}
	return near && unfinished && !isLabel(l.Text)
}
