package memory

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/sop"
)

// Recalled is the SOP that bears most on an instruction.
type Recalled struct {
	Stored
	Replay bool              // the instruction fits it; otherwise it may only guide
	Values map[string]string // its parameters, if Replay or People is set

	// People are words of the instruction. If each is a contact's whole name, it fits after all.
	People []string
}

const (
	common     = 200 // a term that this many SOPs have tells nothing about any of them
	maxTerms   = 64  // of an instruction, in the search for a near match
	candidates = 5   // near matches that are read and compared
	nearEnough = 0.5
)

// Recall returns the SOP that an instruction fits, or else the nearest one, or
// nil if none is near. Of several that fit, it takes the one with the closest wording.
func (s *Store) Recall(ctx context.Context, instruction string) (*Recalled, error) {
	tokens := wording.Split(instruction)
	terms := tokens.Terms()
	covered, err := s.covered(ctx, append(otherUnits(tokens), terms...))
	if err != nil {
		return nil, err
	}
	var fitting []Recalled
	for _, st := range covered {
		if values, ok := st.SOP.Match(instruction); ok {
			fitting = append(fitting, Recalled{Stored: st, Replay: st.ready(), Values: values})
		}
	}
	if len(fitting) == 0 {
		if found := amongPeople(instruction, covered); found != nil {
			return found, nil
		}
		near, err := s.nearest(ctx, terms, covered)
		if len(near) == 0 || likeness(near[0].SOP, terms) < nearEnough {
			return nil, err
		}
		return &Recalled{Stored: near[0]}, err
	}
	// "call Mum" beats "call {name}", and what the user wrote beats what was learned.
	rank := func(a, b Recalled) int {
		return cmp.Or(before(a.Replay, b.Replay), cmp.Compare(valueBytes(a), valueBytes(b)), before(a.Origin != Learned, b.Origin != Learned))
	}
	slices.SortStableFunc(fitting, rank)
	best := fitting[0]
	if len(fitting) > 1 && rank(best, fitting[1]) == 0 && !slices.Equal(sortedValues(best), sortedValues(fitting[1])) {
		best.Replay = false // Two SOPs read it in two ways.
	}
	// A closer wording that took a planner's judgement isn't for a looser one to
	// take word for word: "text {name} birthday wishes" is no "text {name} {message}".
	judged := func(r Recalled) bool {
		return r.Origin == Learned && r.SOP.GuideOnly != "" && !r.Unverified && valueBytes(r) < valueBytes(best)
	}
	if at := slices.IndexFunc(fitting, judged); at >= 0 && best.Origin == Learned {
		best = fitting[at]
	}
	if !best.Replay {
		best.Values = nil
	}
	return &best, nil
}

// amongPeople returns the one SOP that an instruction fits if some of its words name contacts.
func amongPeople(instruction string, covered []Stored) (found *Recalled) {
	for _, st := range covered {
		values, people, ok := st.SOP.MatchPeople(instruction)
		if ok && st.ready() && found != nil {
			return nil
		} else if ok && st.ready() {
			found = &Recalled{Stored: st, Values: values, People: people}
		}
	}
	return found
}

// Ready returns up to most SOPs that may be replayed: those nearest to an instruction, then those that have worked most.
func (s *Store) Ready(ctx context.Context, instruction string, most int) ([]Stored, error) {
	near, err := s.nearest(ctx, wording.Split(instruction).Terms(), nil)
	if err != nil {
		return nil, err
	}
	// Some of these may be guides, so twice as many are read.
	used, err := database.All(ctx, s.db, scanSOP, selectSOPs+current+`AND sops.id IN
		(SELECT id FROM sops WHERE NOT unverified AND streak < ? ORDER BY successes DESC, id DESC LIMIT ?) ORDER BY successes DESC, sops.id DESC`, retireAfter, 2*most)
	var ready []Stored
	for _, st := range append(near, used...) {
		if st.ready() && len(ready) < most && !slices.ContainsFunc(ready, func(o Stored) bool { return o.SOP.Name == st.SOP.Name }) {
			ready = append(ready, st)
		}
	}
	return ready, err
}

// otherUnits spells each word after a number as one and as many, since "1 minute" fits "{n} minutes".
func otherUnits(tokens wording.Tokens) (units []string) {
	for i, t := range tokens {
		if i > 0 && strings.ContainsAny(tokens[i-1].Text, "0123456789") {
			units = append(units, t.Text+"s", strings.TrimSuffix(t.Text, "s"))
		}
	}
	return units
}

func before(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func sortedValues(r Recalled) []string { return slices.Sorted(maps.Values(r.Values)) }

func valueBytes(r Recalled) int { return len(strings.Join(sortedValues(r), "")) }

// covered returns the SOPs with a wording all of whose terms an instruction seems to have.
func (s *Store) covered(ctx context.Context, terms []string) ([]Stored, error) {
	ids, err := database.All(ctx, s.db, scanID, `SELECT sop FROM sop_wordings WHERE term IN (SELECT value FROM json_each(?)) AND bits & ~? = 0`,
		database.JSONList(terms), bits(terms))
	if err != nil {
		return nil, err
	}
	return s.byID(ctx, ids)
}

func scanID(rows *sql.Rows, id *int64) error { return rows.Scan(id) }

// bits lets SQLite rule out most wordings without handing them over.
func bits(terms []string) (set int64) {
	for _, term := range terms {
		set |= 1 << (crc32.ChecksumIEEE([]byte(term)) % 63)
	}
	return set
}

// nearest ranks SOPs by the rare terms that they share with an instruction, and
// returns the best of those and the covered ones, the most like in wording first.
func (s *Store) nearest(ctx context.Context, terms []string, covered []Stored) ([]Stored, error) {
	// A list a term, since handing over a row costs more than finding it.
	postings, err := database.All(ctx, s.db, func(rows *sql.Rows, ids *[]int64) error {
		var list []byte
		if err := rows.Scan(&list); err != nil {
			return err
		}
		return json.Unmarshal(list, ids)
	}, `SELECT (SELECT json_group_array(sop) FROM (SELECT sop FROM sop_terms WHERE term = value ORDER BY sop DESC LIMIT ?)) FROM json_each(?)`,
		common, database.JSONList(terms[:min(len(terms), maxTerms)]))
	if err != nil {
		return nil, err
	}
	scores := map[int64]float64{}
	for _, ids := range postings {
		for _, id := range ids {
			scores[id] += math.Log(1 + common/float64(len(ids)))
		}
	}
	ids := slices.SortedFunc(maps.Keys(scores), func(a, b int64) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a)) })
	stored, err := s.byID(ctx, ids[:min(len(ids), candidates)])
	stored = append(covered, stored...)
	likes := map[string]float64{}
	for _, st := range stored {
		likes[st.SOP.Name] = likeness(st.SOP, terms)
	}
	slices.SortStableFunc(stored, func(a, b Stored) int { return cmp.Compare(likes[b.SOP.Name], likes[a.SOP.Name]) })
	return stored, err
}

// likeness is mostly how much of an SOP's best wording an instruction has, since the
// instruction also holds values. A word counts by its length, so that small ones tell little.
func likeness(s sop.SOP, terms []string) (most float64) {
	length := func(words []string) float64 { return float64(len(strings.Join(words, ""))) }
	for _, own := range termsOf(s) {
		shared := length(slices.DeleteFunc(slices.Clone(own), func(term string) bool { return !slices.Contains(terms, term) }))
		most = max(most, 0.75*shared/length(own)+0.25*shared/max(1, length(terms)))
	}
	return most
}

// byID returns those of the SOPs that aren't retired, the newest first.
func (s *Store) byID(ctx context.Context, ids []int64) ([]Stored, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return database.All(ctx, s.db, scanSOP, selectSOPs+current+`AND sops.id IN (SELECT value FROM json_each(?)) AND streak < ? ORDER BY v.rowid DESC`,
		database.JSONList(ids), retireAfter)
}

func termsOf(s sop.SOP) (wordings [][]string) {
	for _, pattern := range append([]string{s.Instruction}, s.Also...) {
		if terms := wording.SplitPattern(pattern).Bare().Terms(); len(terms) > 0 {
			wordings = append(wordings, terms)
		}
	}
	return wordings
}

// index files an SOP's wordings in place of its old ones.
func index(ctx context.Context, tx *sql.Tx, id int64, s sop.SOP) error {
	for _, table := range []string{"sop_wordings", "sop_terms"} {
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE sop = ?`, id); err != nil {
			return err
		}
	}
	for _, terms := range termsOf(s) {
		_, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO sop_wordings SELECT value, ?1, ?2 FROM json_each(?3)
			ORDER BY (SELECT count(*) FROM (SELECT 1 FROM sop_terms WHERE term = value LIMIT ?4)),
				(SELECT count(*) FROM sop_wordings WHERE term = value), length(value) DESC LIMIT 1`,
			id, bits(terms), database.JSONList(terms), common)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO sop_terms SELECT value, ? FROM json_each(?)`, id, database.JSONList(terms)); err != nil {
			return err
		}
	}
	return nil
}
