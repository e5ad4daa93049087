package redact

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/redact/placeholder"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/perception"
)

// realScreens returns the dumps under some folders of the recorded data.
func realScreens(t testing.TB, folders ...string) (screens []perception.Screen) {
	for _, folder := range folders {
		err := filepath.WalkDir(testenv.Data(t, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".xml" {
				return err
			}
			dump, err := os.ReadFile(path)
			if s, unreadable := perception.Parse(dump); unreadable == nil {
				screens = append(screens, s)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return screens
}

// addressBook has 500 people, and some of the businesses and everyday words that real ones have.
func addressBook() []string {
	book := []string{"Mom", "Voicemail", "Pizza Place", "Home Depot", "Call Center", "Will Green", "Mark Page", "May Day", "Dr. Long", "王小明"}
	for _, given := range strings.Fields("Maria Omar Lena Kofi Priya Ivan Hana Noah Rosa Tom Zoe Dev Mei Grace Farid Julia Wanda Elena Carla Bob") {
		for _, family := range strings.Fields("Silva Haddad Berg Mensah Nair Petrov Sato Clark Becker Adams Patel Chen Okafor Khan Weber Novak Rossi Diaz Stone Martin Brown White Young King Hill") {
			book = append(book, given+" "+family)
		}
	}
	return book
}

// Every label counts as ordinary here, though some are people's numbers and names.
func TestAtMostOneLabelInFiftyIsHiddenOnRealScreens(t *testing.T) {
	folders := []string{"screens"}
	if os.Getenv("TAPIR_TEST_ALL") != "" {
		folders = append(folders, "recordings")
	}
	var first *Redactor
	hidden, all := map[string]string{}, map[string]bool{}
	for _, s := range realScreens(t, folders...) {
		r := New(Options{})
		if first == nil {
			first = r
			r.AddPeople(addressBook(), nil, nil)
		}
		r.people = first.people
		r.LearnScreen(s)
		for i, e := range r.HideScreen(s).Elements {
			label := s.Elements[i].Label
			if all[label] = true; e.Label != label {
				hidden[label] = e.Label
			}
		}
	}
	bySort := map[string]int{}
	for label, shown := range hidden {
		category, _, _ := strings.Cut(placeholder.Any().FindString(shown), "_")
		bySort[strings.TrimPrefix(category, "[")]++
		if os.Getenv("TAPIR_TEST_LIST") != "" {
			t.Logf("%.110q became %.110q", label, shown)
		}
	}
	t.Logf("%d of %d distinct labels have something hidden: %v", len(hidden), len(all), bySort)
	if len(all) < 1000 || len(hidden)*50 > len(all) {
		t.Fail()
	}
}

// BenchmarkScreen reads and hides each real screen for the first time, with 500 contacts and without OCR.
func BenchmarkScreen(b *testing.B) {
	screens, book := realScreens(b, "screens", "recordings"), New(Options{})
	book.AddPeople(addressBook(), nil, nil)
	var took []time.Duration
	for b.Loop() {
		r, s := New(Options{}), screens[len(took)*7919%len(screens)]
		r.people = book.people
		began := time.Now()
		r.LearnScreen(s)
		r.HideScreen(s)
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
}
