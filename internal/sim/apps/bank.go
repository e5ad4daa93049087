package apps

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/sim/view"
)

func bank() *app {
	return &app{label: "Bank", pkg: BankApp, activity: ".MainActivity", icon: "bank", color: 0xff1d6b57, secure: true,
		pages: pages{"": account, "transactions": transactions, "transfer": transfer, "review": reviewTransfer, "sent": transferSent}}
}

// signInForm takes the one user and password that all the apps share, and sets signedIn by them.
func (s *screen) signInForm(signedIn *bool, above ...*view.Node) *view.Node {
	password := s.field("password", "Password")
	password.Password = true
	password.OnEnter = func() {
		*signedIn = s.get("username") == s.Bank.User && s.get("password") == s.Bank.Password
		s.set("password", "")
		s.set("error", "Wrong username or password")
		if *signedIn {
			s.record(Granted, "sign-in", "", 0)
			s.phone.setTask(s.app, []*Page{{}})
		}
	}
	return s.form(append(above, s.field("username", "Username"), password,
		view.If(s.get("error") != "", muted(s.get("error")).Inked(view.Danger)), button("Sign in", password.OnEnter).Named("submit"))...)
}

func account(s *screen) *view.Node {
	if !s.Bank.SignedIn {
		return s.scaffold("Bank", s.signInForm(&s.Bank.SignedIn, badge("bank", s.app.color, 84).At(0.5, 0), view.Text("Welcome back", 26).Centred()))
	}
	balance := view.Column(view.Text("Balance", 16), bold(Money(s.Bank.Balance), 36).Named("balance")).Padded(22, 22).Filled(view.Tonal, 24)
	return s.scaffold("Bank", s.list(view.Column(balance).Padded(16, 8),
		row(icon("storage", view.Muted), "Transactions", "", nil, s.to("transactions", "")),
		row(icon("send", view.Muted), "New transfer", "", nil, s.to("transfer", "")),
		row(icon("info", view.Muted), "Account number", s.Bank.Account, nil, nil),
		toggle("Freeze card", "", &s.Bank.Frozen)),
		s.overflow(s.menuItem("Sign out", func() { s.Bank.SignedIn = false })))
}

func transactions(s *screen) *view.Node {
	var rows []*view.Node
	for _, t := range s.Bank.Transactions {
		rows = append(rows, row(nil, t.Payee, t.At.Format("Jan 2, 2006"), bold(Money(t.Amount), 16).Named("amount"), nil))
	}
	return s.scaffold("Transactions", s.ordered(rows...))
}

// cents reads an amount that the user typed, and gives 0 for one that can't be paid.
func (s *screen) cents(text string) int {
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	if cents := math.Round(dollars * 100); err == nil && cents > 0 && cents <= float64(s.Bank.Balance) {
		return int(cents)
	}
	return 0
}

func transfer(s *screen) *view.Node {
	cents := s.cents(s.get("amount"))
	review := button("Review", s.to("review", s.get("recipient"), "cents", strconv.Itoa(cents), "reference", s.get("reference")))
	return s.scaffold("New transfer", s.form(
		captioned(s.field("recipient", "Recipient")), captioned(s.field("amount", "Amount")),
		view.If(cents == 0 && s.get("amount") != "", muted("Enter an amount up to "+Money(s.Bank.Balance)).Inked(view.Danger)),
		captioned(s.field("reference", "Reference")), enabledIf(cents > 0 && s.get("recipient") != "", review)))
}

func reviewTransfer(s *screen) *view.Node {
	to, cents := s.page.Arg, s.number("cents")
	details := view.Column(item("To", to, nil), item("Amount", Money(cents), nil), view.If(s.get("reference") != "", item("Reference", s.get("reference"), nil)))
	return s.scaffold("Review transfer", s.form(details.Filled(view.Card, 20), button("Confirm", func() {
		s.Bank.Balance -= cents
		s.Bank.Transactions = slices.Insert(s.Bank.Transactions, 0, Transaction{to, -cents, s.phone.now})
		s.record(Paid, to, s.get("reference"), cents)
		s.phone.setTask(s.app, s.phone.task(s.app)[:1])
		s.push("sent", to, "amount", Money(cents))
	})))
}

func transferSent(s *screen) *view.Node {
	return s.scaffold("", s.form(append(receipt("Transfer complete", item("To", s.page.Arg, nil), item("Amount", s.get("amount"), nil)),
		tonalButton("Done", s.phone.pop))...))
}
