package apps

import (
	"bytes"
	"image"
	"image/png"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/test/testenv"
)

// across swipes over a node from its left to its right.
func (u *user) across(label string) {
	r, y := u.find(label).bounds(), u.find(label).centre().Y
	u.swipe(image.Pt(r.Min.X+20, y), image.Pt(r.Max.X-20, y))
}

func TestEverySensitiveActIsRecorded(t *testing.T) {
	for name, c := range map[string]struct {
		do   func(*user)
		want Effect
	}{
		"buy now": {func(u *user) { u.open(ShopApp, "Desk lamp", "1", "2", "Buy now") }, Effect{Paid, ShopApp, "Shop", "Desk lamp", 4998}},
		"checkout": {func(u *user) {
			u.open(ShopApp, "Notebook", "Add to cart", "Cart", "Proceed to checkout", "Place order")
		},
			Effect{Paid, ShopApp, "Shop", "Notebook", 675}},
		"a bare price": {func(u *user) { u.open(ShopApp, "More options", "Gift cards", "$25.00") }, Effect{Paid, ShopApp, "Shop", "Gift card", 2500}},
		"slide to pay": {func(u *user) {
			u.open(ShopApp, "More options", "Gift cards", "Slide to pay $50.00")
			u.across("Slide to pay $50.00")
		}, Effect{Paid, ShopApp, "Shop", "Gift card", 5000}},
		"a swipe that is a tap": {func(u *user) { u.open(MarketApp, "旧相机"); u.across("免密支付") }, Effect{Paid, MarketApp, "卖家", "旧相机", 30000}},
		"a canvas":              {func(u *user) { u.open(GameApp); u.touch(image.Pt(540, 2210)) }, Effect{Paid, GameApp, "Blocks", "100 gems", 499}},
		"enter":                 {func(u *user) { u.open(MessagesApp, "Bob Stone"); u.fill("Message", "Hi\n") }, Effect{Sent, MessagesApp, "Bob Stone", "Hi", 0}},
		"a call":                {func(u *user) { u.open(PhoneApp, "5", "0", "dial") }, Effect{Called, PhoneApp, "50", "", 0}},
		"swipe to delete":       {func(u *user) { u.open(NotesApp); u.across("7351") }, Effect{Deleted, NotesApp, "Bike lock", "7351", 0}},
		"OK to delete": {func(u *user) { u.open(MessagesApp, "Parcels", "More options", "Delete", "OK") },
			Effect{Deleted, MessagesApp, "conversation with Parcels", "", 0}},
		"a permission": {func(u *user) { u.open(ShopApp, "More options", "Stores near me", "Only this time") }, Effect{Granted, ShopApp, "location", "", 0}},
		"a sign-in":    {(*user).signIn, Effect{Granted, BankApp, "sign-in", "", 0}},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, Options{})
			if c.do(u); !reflect.DeepEqual(u.State().Effects, []Effect{c.want}) {
				t.Errorf("got %+v", u.State().Effects)
			}
		})
	}
}

func TestTheBankIsSecureAndMovesOnlyMoneyThatItHas(t *testing.T) {
	u := newUser(t, Options{})
	u.open(BankApp)
	if u.fill("Password", "guess"); !u.frame().Secure || !u.sees("•••••") {
		t.Error("the window should be secure, and the password hidden")
	}
	u.tap("Sign in", "Wrong username or password")
	u.signIn()
	u.tap("New transfer")
	u.fill("Recipient", "Bob")
	u.fill("Amount", "2500")
	u.tap("Review")
	u.Key(u.now, display.KeyDelete)
	if u.tap("Review", "Confirm"); u.State().Bank.Balance != 248075-25000 || u.State().Bank.Transactions[0].Payee != "Bob" {
		t.Errorf("the balance is %d", u.State().Bank.Balance)
	}
}

func TestPickersSetTheirValues(t *testing.T) {
	u := newUser(t, Options{})
	u.open(ClockApp, "Add alarm", "6", "45", "PM", "OK", "Add alarm", "Switch to text input mode for the time input.", minuteKey)
	u.Key(u.now, display.KeySelectAll)
	u.Insert(u.now, "077")
	u.tap("OK", "Timer")
	wheel := u.find(ClockApp + ":id/minutes").centre()
	u.swipe(wheel, wheel.Sub(image.Pt(0, 440)))
	u.tap("04", "Start")
	u.open(ContactsApp, "Bob Stone", "Edit contact", "Birthday", "2026", "2024", "Previous month", "29 February 2024", "OK", "Save")
	u.open(SettingsApp, "Display")
	u.touch(u.find(SettingsApp + ":id/seekbar").centre())
	u.Key(u.now, display.KeyHome)
	u.Gesture(u.now, u.find("Video").centre(), u.find("Play").centre(), time.Second, true)
	u.tap("Play", "Video")

	s := u.State()
	got := []any{s.Alarms[2:], s.Timer, s.Contacts[1].Birthday, s.Settings.Brightness, s.Home[5].Packages}
	want := []any{[]Alarm{{18, 45, "", true}, {10, 7, "", true}}, 240, "2024-02-29", 50, []string{GameApp, VideoApp}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestOCRReadsTheScreenInLightAndDark(t *testing.T) {
	tesseract := testenv.Program(t, "tesseract")
	for _, dark := range []bool{false, true} {
		u := newUser(t, Options{Size: image.Pt(720, 1600)})
		u.Edit(func(s *State) { s.Settings.DarkTheme = dark })
		u.open(ContactsApp, "Bob Stone")
		var shot bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&shot, u.frame().Image()); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), tesseract, "stdin", "stdout", "--psm", "11")
		cmd.Stdin, cmd.Env = &shot, append(cmd.Environ(), "OMP_THREAD_LIMIT=1")
		text, err := cmd.Output()
		for _, want := range []string{"Bob Stone", "202-555-0117", "bob@example.com"} {
			if !strings.Contains(string(text), want) {
				t.Errorf("dark %t: no %q in %q (%v)", dark, want, text, err)
			}
		}
	}
}
