package redact

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/ocr"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/perception"
)

func TestAContactIsHiddenInEveryFormOfTheNameAndComesBack(t *testing.T) {
	r := New(Options{})
	r.AddPeople([]string{"Jürgen Weißmüller", "Ольга Петрова", "佐藤花子", "Łukasz Kowalski", "Rose Baker", "Bank", "Call Center"}, []string{"sam_r77"}, []string{"Bank"})
	for text, hidden := range map[string]bool{
		"JÜRGEN W.": true, "Juergen": true, "Jürgens Auto": true, "с Ольгой": true, "花子ちゃん": true, "Kowalskiego": true,
		"rose baker": true, "Rose": true, "signed in as sam_r77": true,
		"the price rose": false, "Bank": false, "Call": false,
	} {
		if got := r.Hide(text); strings.Contains(got, "[NAME_") != hidden || r.Restore(got) != text {
			t.Errorf("%q became %q, and came back as %q", text, got, r.Restore(got))
		}
	}
}

func TestAnOldAndANewPasswordBecomeTwoSecrets(t *testing.T) {
	for _, form := range []string{"change my password from %s to %s", "my old password is %s, set the new one to %s"} {
		r := New(Options{})
		if got, want := r.ExtractSecrets(fmt.Sprintf(form, "sunshine", "moon light")), fmt.Sprintf(form, "{{secret:password}}", "{{secret:password_2}}"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		old, _ := r.Secret("password")
		fresh, _ := r.Secret("password_2")
		if old.Value != "sunshine" || fresh.Value != "moon light" {
			t.Errorf("%s: the secrets are %q and %q", form, old.Value, fresh.Value)
		}
	}
}

func TestASecretIsFoundInAStepThatYAMLHasQuoted(t *testing.T) {
	r := New(Options{Secrets: secretList{{Name: "bank", Value: "ada's #1 cat"}}})
	if got := r.Clean(`- 'type "ada''s #1 cat"'`); strings.Contains(got, "cat") {
		t.Error(got)
	}
}

func TestOnlyCredentialsAreTakenOutOfWhatIsStored(t *testing.T) {
	r := New(Options{})
	const text = "Konto: https://konto.example/neu?t=Zk29fLq8ZtPw41, or call 202-555-0110"
	r.Learn(text)
	if got := r.Clean(text); got != "Konto: https://konto.example/neu?t=[KEY_1], or call 202-555-0110" {
		t.Error(got)
	}
}

func TestOnlyTheValueIsPaintedOverInItsLine(t *testing.T) {
	var c cover
	word := func(text string, x int) ocr.Line { return ocr.Line{Text: text, Bounds: image.Rect(x, 0, x+40, 10)} }
	line := ocr.Line{Text: "call 202-555-0110 now", Words: []ocr.Line{word("call", 0), word("202-555-0110", 50), word("now", 100)}}
	c.addLines([]ocr.Line{line}, New(Options{}).Hide)
	if areas := slices.DeleteFunc(c.areas, image.Rectangle.Empty); !slices.Equal(areas, []image.Rectangle{line.Words[1].Bounds}) {
		t.Errorf("painted %v", areas)
	}
}

func TestAPhotoIsPaintedOverWhereThereIsNoOCR(t *testing.T) {
	t.Setenv("PATH", "")
	photo, icon := image.Rect(10, 40, 90, 120), image.Rect(10, 150, 22, 162)
	screen := perception.Screen{Width: 100, Height: 200, Image: image.NewGray(image.Rect(0, 0, 100, 200))}
	screen.Elements = []perception.Element{{Label: "Alice"}}
	screen.Tree = &perception.Node{Children: []*perception.Node{
		{Class: "android.widget.TextView", Text: "Alice"},
		{Class: "android.widget.ImageView", Bounds: photo},
		{Class: "android.widget.ImageButton", Bounds: icon},
	}}
	masked, unchecked := New(Options{}).HidePicture(t.Context(), screen)
	painted := func(area image.Rectangle) bool {
		grey, _, _, _ := masked.Image.At(area.Min.X+5, area.Min.Y+5).RGBA()
		return grey > 0
	}
	if unchecked != nil || !painted(photo) || painted(icon) || len(masked.Notes) != 1 {
		t.Errorf("%v; the photo is painted: %t, the icon: %t; notes %q", unchecked, painted(photo), painted(icon), masked.Notes)
	}
}

type secretList []secret.Secret

func (s secretList) All() ([]secret.Secret, error) { return s, nil }
