package manual

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/text/lazy"
)

// section is the blocks under one heading, and the procedures found in them.
type section struct {
	title  string
	blocks []block
	drafts []draft
}

type draft struct {
	purpose string // what its lead-in says that it is for
	lead    string
	moves   []move
	page    int
	partial bool // its first number isn't 1
}

var (
	numbering = lazy.Regexp(`^(?:\d+(?:\.\d+)*[.)]?\s+)`)
	leader    = lazy.Regexp(`(?:\. ?){4,}|…{2,}|\s\d+$`)
)

func outline(blocks []block, name string) []*section {
	all := []*section{{title: strings.NewReplacer("_", " ", "-", " ").Replace(name)}}
	for i, b := range blocks {
		// "Step 2: ..." is a heading only if it has steps of its own.
		as := marker(b.text)
		numbered := b.kind == heading && as.kind == item
		if numbered && (stepMark().MatchString(b.text) || commands(as.text)) && !headsList(blocks[i+1:]) {
			b.kind, b.number, b.text = item, as.number, plainMarks(as.text)
		} else if numbered && as.text != "" {
			b.text = as.text
		}
		last := all[len(all)-1]
		title := strings.Trim(numbering().ReplaceAllString(plain(b.text), ""), " ¶#:：")
		switch {
		case b.kind != heading:
			last.blocks = append(last.blocks, b)
		case anyLanguage(func(l language) bool { return l.is("remark", title) }):
			last.blocks = append(last.blocks, block{text: title, page: b.page}) // what follows is no sub-step, however indented
		case !strings.ContainsFunc(title, unicode.IsLetter) || anyLanguage(func(l language) bool { return l.is("label", title) }) || resumes(blocks[i+1:]):
		default:
			all = append(all, &section{title: title})
		}
	}
	return all
}

// headsList reports whether a list begins before the next heading.
func headsList(blocks []block) bool {
	at := slices.IndexFunc(blocks, func(b block) bool { return b.kind == heading || b.kind == item })
	return at >= 0 && blocks[at].kind == item && blocks[at].number == 1
}

// resumes reports whether a list goes on after what seemed a heading, such as a caption.
func resumes(blocks []block) bool {
	at := slices.IndexFunc(blocks, func(b block) bool { return b.kind == heading || b.kind == item })
	return at >= 0 && blocks[at].kind == item && blocks[at].number > 1
}

// findDrafts finds each section's procedures. In a language with no word list,
// a procedure can't be told from another numbered list, so all are kept.
func findDrafts(ctx context.Context, sections []*section) error {
	known, total, titles := 0, 0, map[string]bool{}
	for _, s := range sections {
		if titles[s.title] = true; ctx.Err() != nil {
			return ctx.Err()
		}
		for _, b := range s.blocks[:min(len(s.blocks), 20)] {
			if total++; commands(b.text) || anyLanguage(func(l language) bool { return l.has("common", b.text) }) {
				known++
			}
		}
	}
	for _, s := range sections {
		for i := 0; i < len(s.blocks) && ctx.Err() == nil; {
			items, used := gather(s.blocks[i:])
			d := draft{page: s.blocks[i].page, partial: s.blocks[i].number > 1}
			if i > 0 && s.blocks[i-1].kind == paragraph {
				d.introduce(s.blocks[i-1].text)
			}
			if len(items) > 0 && anyLanguage(func(l language) bool { return l.starts("not", d.lead) }) {
				i += used // "Never do the following:"
				continue
			}
			if !isContents(items, titles) && d.list(items, s.blocks[i].kind, known*5 < total) {
				s.drafts, i = append(s.drafts, d), i+used
				continue
			}
			for end := i + max(used, 1); i < end; i++ {
				s.drafts = append(s.drafts, paths(s.blocks[i], d)...)
			}
		}
	}
	return ctx.Err()
}

// isContents reports whether most items are headings, or end in a page's number.
func isContents(items []string, titles map[string]bool) bool {
	entries := 0
	for _, text := range items {
		if titles[plain(text)] || leader().MatchString(plain(text)) {
			entries++
		}
	}
	return entries*2 > len(items)
}

// gather returns the texts of the list that blocks begin with, its sub-steps
// among them, and how many blocks it spans.
func gather(blocks []block) (items []string, used int) {
	top := blocks[0]
	if top.kind == paragraph {
		return nil, 0
	}
	inside, number := true, top.number-1 // inside: nothing has come between this and the last item
	for i, b := range blocks {
		deeper := b.indent > top.indent+1.5
		isNext := inside && !deeper
		if b.kind == item {
			inSubList := deeper && inside && nested(blocks[:i], b)
			isNext = b.number == number+1 && !inSubList
		}
		subItem, last := b.kind == item || b.kind == lettered, len(items)-1
		switch {
		case len(items) > maxSteps:
			return items, used
		case b.kind == top.kind && isNext:
			items, inside, number, top.indent = append(items, b.text), true, b.number, b.indent
		case top.kind != item, b.kind == item && (!deeper || !inside):
			return items, used
		case inside && subItem && !branches(items[last]):
			items = append(items, b.text)
		case inside && subItem, inside && b.kind == bullet && awaitsChoices(items[last]):
			if len(items[last]) < maxBlock {
				items[last] += " " + strings.TrimRight(strings.ReplaceAll(b.text, ". ", ", "), ". ") + ";" // the choices that it offers
			}
		case inside && b.kind == paragraph && standsFor(b.text, items[last], deeper):
			items[last] = b.text
		case inside && b.kind == paragraph && deeper && anyLanguage(func(l language) bool { return l.starts("act", b.text) }):
			items = append(items, b.text)
		case b.kind == paragraph && !deeper:
			inside = false
			continue
		case !inside:
			continue
		}
		used = i + 1
	}
	return items, used
}

func awaitsChoices(item string) bool {
	return strings.HasSuffix(item, ";") || strings.HasSuffix(plain(item), ":")
}

// standsFor reports whether a paragraph is the real step of the item above it, which is only a number or a caption.
func standsFor(paragraph, item string, indented bool) bool {
	if plain(item) == "" {
		return true
	}
	return indented && !commands(item) && exact(translate(paragraph, false)) > 0
}

// branches reports whether the list under an item may be of alternatives, or hold only on a condition.
func branches(text string) bool {
	return plainOrder(strings.TrimRight(normalise(text), " .:：。"), false) == nil
}

// nested reports whether an item goes on from a sub-list, whose numbers may happen to fit the outer one.
func nested(before []block, b block) bool {
	for _, earlier := range slices.Backward(before) {
		if earlier.kind == item {
			return earlier.indent > before[0].indent+1.5 && earlier.number == b.number-1
		}
	}
	return false
}

// introduce reads the sentence before a procedure.
func (d *draft) introduce(text string) {
	all := sentences(normalise(text))
	if len(all) == 0 {
		return
	}
	last := all[len(all)-1]
	if d.purpose, _ = purpose(last); strings.HasSuffix(plain(text), ":") || strings.HasSuffix(text, "：") {
		d.lead = plain(last)
	}
}

// purpose splits "To do this, tap that".
func purpose(sentence string) (what, how string) {
	for _, l := range languages() {
		head, rest := sentence, ""
		if at, after := l.find("comma", sentence); at >= 0 {
			head, rest = sentence[:at], after
		}
		if what, ok := l.fit("purpose", head); ok {
			return plain(what), rest
		}
	}
	return "", sentence
}

// list makes a draft of a list's items, if they are a procedure and not contents or features.
func (d *draft) list(items []string, of kind, unknownLanguage bool) bool {
	orders := 0
	for _, text := range items {
		moves := translate(text, len(d.moves) == 0)
		if d.moves = append(d.moves, moves...); commands(text) || exact(moves) > 0 {
			orders++
		}
	}
	enoughOrders := orders > 0 && orders*4 >= len(items)
	mayBeOrders := unknownLanguage && len(items) > 1
	return of == item && len(d.moves) > 1 && (enoughOrders || mayBeOrders)
}
