package memory

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"testing"

	"github.com/tapir/tapir/internal/problem"
)

func open(t testing.TB) *Store {
	t.Helper()
	s, err := Open(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onDisk is the bytes of the database and its log.
func onDisk(t *testing.T, s *Store) []byte {
	t.Helper()
	file, err := os.ReadFile(s.db.Path)
	check(t, err)
	log, _ := os.ReadFile(s.db.Path + "-wal")
	return append(file, log...)
}

func TestTipsAreForOneAppOrAll(t *testing.T) {
	s, ctx := open(t), t.Context()
	for _, tip := range []Tip{{Text: "Mum is\nAda"}, {App: "Notes", Text: "Back saves"}, {App: "notes", Text: "Back saves"}, {App: "Clock", Text: "24 hours"}} {
		_, err := s.AddTip(ctx, tip)
		check(t, err)
	}
	got, err := s.Tips(ctx, "com.example.notes", "NOTES")
	if want := []Tip{{1, "", "Mum is Ada"}, {2, "Notes", "Back saves"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	check(t, s.RemoveTip(ctx, 1))
	if err := s.RemoveTip(ctx, 1); !errors.Is(err, ErrNotFound) || bytes.Contains(onDisk(t, s), []byte("Mum is")) {
		t.Errorf("a removed tip remains: %v", err)
	}
	if _, err := s.AddTip(ctx, Tip{Text: " "}); problem.ClassOf(err) != problem.Usage {
		t.Errorf("an empty tip gave %v", err)
	}
}
