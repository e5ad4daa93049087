package perception

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
)

// Find returns the elements that fit sel best. More than one means ambiguous.
//
// Label, Role and Near must all hold. Labels are compared without case, accents
// or a badge's count; a whole label beats some words of one, and a control beats
// plain text. ID must hold if there is no label, and otherwise only breaks ties.
// A label such as "#save" also names an id. The zero selector finds nothing.
func (s Screen) Find(sel Selector) []Element {
	if sel.Label == "" && sel.ID == "" && sel.Role == "" && !sel.Unlabelled {
		return nil
	}
	if _, id, ok := strings.Cut(sel.ID, ":id/"); ok {
		sel.ID = id
	}
	found := filter(s.Elements, func(e Element) bool {
		roleFits := sel.Role == "" || e.Role == sel.Role
		labelFits := !sel.Unlabelled || e.Label == ""
		idFits := sel.Label != "" || sel.ID == "" || e.ID == sel.ID
		return roleFits && labelFits && idFits
	})
	if sel.Label != "" {
		// A better fit in another row must not hide the one in the anchor's.
		for _, anchor := range sel.Near {
			found = s.grouped(found, sel.Label, anchor)
		}
		if identified := s.Identified(sel.Label); len(identified) > 0 {
			found = filter(found, func(e Element) bool {
				return slices.ContainsFunc(identified, func(o Element) bool { return o.N == e.N })
			})
		} else {
			found = bestNamed(found, sel.Label, sel.Exact)
		}
	}
	if sel.ID != "" {
		found = prefer(found, func(e Element) bool { return e.ID == sel.ID })
	}
	for _, anchor := range sel.Near {
		found = s.near(prefer(found, Element.Control), anchor, sel.Every)
	}
	if sel.Label == "" || len(found) < 2 {
		return found
	}
	return plainest(found, sel)
}

// plainest settles the ties that a person would not see as a choice.
func plainest(found []Element, sel Selector) []Element {
	label := sel.Label
	if n := newName(label); n.fit(found[0]) == partly {
		return outermost(prefer(found, func(e Element) bool { return !e.borrowed }))
	}
	found = prefer(found, Element.Control)
	found = prefer(found, func(e Element) bool { return e.Role != List })
	found = outermost(found)
	if !sameKind(found) {
		found = prefer(found, func(e Element) bool { return e.Role != Field || fold.Text(e.Value) != fold.Text(label) })
	}
	if sel.Every {
		return found
	}
	found = prefer(found, func(e Element) bool { return fold.Text(e.Label) == fold.Text(label) })
	return prefer(found, func(e Element) bool { return strings.EqualFold(e.Label, label) })
}

func sameKind(found []Element) bool {
	return !slices.ContainsFunc(found, func(e Element) bool { return e.Role != found[0].Role })
}

// outermost reduces a row and the same name inside it to the row.
func outermost(found []Element) []Element {
	nodes := make(map[*Node]bool, len(found))
	for _, e := range found {
		nodes[e.Node] = e.Control()
	}
	return filter(found, func(e Element) bool {
		for n := e.Node; n != nil && n.Parent != nil; n = n.Parent {
			if nodes[n.Parent] {
				return false
			}
		}
		return true
	})
}

// Select describes e so that Find finds it again. It names a neighbour only
// where e has twins; if no neighbour tells them apart, Find will return them all.
func (s Screen) Select(e Element) Selector {
	sel := Selector{Label: e.Title(), ID: e.ID, Role: e.Role, Unlabelled: e.Label == ""}
	unique := func(sel Selector) bool {
		found := s.Find(sel)
		return len(found) == 1 && found[0].N == e.N
	}
	if unique(sel) {
		return sel
	}
	for _, anchor := range s.neighbours(e) {
		if with := (Selector{Label: sel.Label, ID: sel.ID, Role: sel.Role, Unlabelled: sel.Unlabelled, Near: []string{anchor}}); unique(with) {
			return with
		}
	}
	return sel
}

// Title is the first part of the label: a row's name without its summary.
func (e Element) Title() string {
	if len(e.Parts) == 0 {
		return e.Label
	}
	return e.Parts[0]
}

// neighbours lists e's other words, and then the titles closest to it.
func (s Screen) neighbours(e Element) []string {
	others := filter(s.Elements, func(o Element) bool { return o.Label != "" && o.Role != Field && o.Title() != e.Title() })
	slices.SortStableFunc(others, func(a, b Element) int {
		return cmp.Or(kinship(b.Node, e.Node)-kinship(a.Node, e.Node), gap(a.Bounds, e.Bounds)-gap(b.Bounds, e.Bounds))
	})
	words := slices.Clone(e.Parts[min(1, len(e.Parts)):min(4, len(e.Parts))])
	for _, o := range others[:min(len(others), 6)] {
		words = append(words, o.Title())
	}
	return words
}

// Rewrite returns a deep copy with every text passed through f. Element numbers are kept.
func (s Screen) Rewrite(f func(string) string) Screen {
	apply := func(text string) string {
		if text == "" {
			return ""
		}
		return f(text)
	}
	copies := map[*Node]*Node{}
	var clone func(n, parent *Node) *Node
	clone = func(n, parent *Node) *Node {
		c := *n
		c.Parent, c.Children = parent, nil
		c.Text, c.Description, c.Hint, c.ID = apply(n.Text), apply(n.Description), apply(n.Hint), apply(n.ID)
		for _, child := range n.Children {
			c.Children = append(c.Children, clone(child, &c))
		}
		copies[n] = &c
		return &c
	}
	if s.Tree != nil {
		s.Tree = clone(s.Tree, nil)
	}
	s.Notes, s.Elements = slices.Clone(s.Notes), slices.Clone(s.Elements)
	for i, note := range s.Notes {
		s.Notes[i] = apply(note)
	}
	s.Notifications = slices.Clone(s.Notifications)
	for i, n := range s.Notifications {
		s.Notifications[i].Title, s.Notifications[i].Text = apply(n.Title), apply(n.Text)
	}
	for i := range s.Elements {
		e := &s.Elements[i]
		e.Label, e.Value, e.ID, e.Node, e.Parts = apply(e.Label), apply(e.Value), apply(e.ID), copies[e.Node], slices.Clone(e.Parts)
		for j, part := range e.Parts {
			e.Parts[j] = apply(part)
		}
	}
	return s
}
