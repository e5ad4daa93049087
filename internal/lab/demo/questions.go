package demo

import (
	"slices"
	"strconv"

	"github.com/tapir/tapir/internal/sim/apps"
)

// pickPayee draws someone on the statement, and varies what they were paid.
func (w *world) pickPayee() (paid []apps.Transaction) {
	w.Bank.SignedIn = true
	w.pick("payee", "Corner Cafe", "Green Grocer", "City Transit", "Book Nook")
	for i := range w.Bank.Transactions {
		t := &w.Bank.Transactions[i]
		if t.Amount -= w.draw(strconv.Itoa(i), 500); i < w.draw("extra", 3) {
			t.Payee = w.get("payee")
		}
		if t.Payee == w.get("payee") {
			paid = append(paid, *t)
		}
	}
	return paid
}

func (w *world) pickBalance() {
	w.Bank.SignedIn, w.Bank.Balance = true, 100_000+7919*w.draw("balance", 97)
	w.set("funds", apps.Money(w.Bank.Balance))
}

func (w *world) pickPrice() {
	w.pickProducts("product")
	w.product("product").Price += 10 * w.draw("price", 50)
	w.set("cost", apps.Money(w.product("product").Price))
}

func questionTasks() []Task {
	return []Task{
		{
			Name: "battery-level", Category: Question,
			Wordings: []string{"what is my battery level?", "how much charge is left?", "tell me the battery percentage"},
			setUp:    func(w *world) { w.Settings.Battery = w.between("charge", 11, 97) },
			expect:   "{charge}",
			steps: `open Settings
				tap "Battery"
				read "Battery level" as {level}`,
			evidence: "Battery level", answer: "{level}",
		},
		{
			Name: "contact-number", Category: Question,
			Wordings: []string{"what is {name}'s phone number?", "look up the number of {name}", "tell me how to reach {name} by phone"},
			setUp:    func(w *world) { w.pickContacts("name"); w.contact().Phone = w.pickNumber("phone") },
			expect:   "{phone}",
			steps: `open Contacts
				tap "{name}"
				read "Mobile" as {number}`,
			evidence: "{name}", answer: "{number}",
		},
		{
			Name: "product-price", Category: Question,
			Wordings: []string{"how much is the {product}?", "what does the {product} cost in Shop?", "find the price of the {product}"},
			setUp:    (*world).pickPrice,
			expect:   "{cost}",
			steps: `open Shop
				tap "{product}"
				read "Price" as {price}`,
			evidence: "{product}", answer: "{price}",
		},
		{
			Name: "bank-balance", Category: Question,
			Wordings: []string{"what is my bank balance?", "how much money is in my account?", "check my balance in Bank"},
			setUp:    (*world).pickBalance,
			expect:   "{funds}",
			steps: `open Bank
				read "Balance" as {balance}`,
			evidence: "Balance", answer: "{balance}",
		},
		{
			Name: "total-spent", Category: Question, Computes: true,
			Wordings: []string{"how much did I spend at {payee}?", "add up my payments to {payee}", "what is the total of my {payee} transactions?"},
			setUp: func(w *world) {
				total := 0
				for _, t := range w.pickPayee() {
					total -= t.Amount
				}
				w.set("total", apps.Money(total))
			},
			expect: "{total}",
			steps: `open Bank
				tap "Transactions"
				collect "{payee}" as {spent}`,
			answer: "${spent_sum}",
		},
		{
			Name: "count-payments", Category: Question, Computes: true,
			Wordings: []string{"how many times did I pay {payee}?", "count my transactions with {payee}", "how many {payee} payments are on my statement?"},
			setUp:    func(w *world) { w.set("count", strconv.Itoa(len(w.pickPayee()))) },
			expect:   "{count}",
			steps: `open Bank
				tap "Transactions"
				collect "{payee}" as {paid}`,
			answer: "{paid_count}",
		},
		{
			Name: "cheapest-product", Category: Question, Chooses: true,
			Wordings: []string{"what is the cheapest thing in Shop?", "which product costs the least?", "name the lowest-priced item in the shop"},
			setUp:    func(w *world) { w.pickProducts("cheapest"); w.product("cheapest").Price = 425 },
			expect:   "{cheapest}",
			steps: `open Shop
				collect "" as {products}
				scroll to "{cheapest}"`,
			evidence: "{cheapest}", answer: "{cheapest}",
		},
	}
}

func dateTasks() []Task {
	return []Task{
		{
			Name: "delete-old-notes", Category: Dates, Chooses: true,
			Wordings: []string{"delete my notes that are older than a month", "bin every note last edited more than a month ago", "clear out the notes I haven't touched for over a month"},
			setUp: func(w *world) {
				w.Notes = slices.DeleteFunc(w.Notes, func(n apps.Note) bool { return n.Edited.Before(w.daysAgo(27)) })
				w.pickTitles("old", "older", "recent")
				w.addNote("{recent}", "Still going", 25)
				w.addNote("{old}", "First thoughts", w.between("days", 35, 60))
				w.addNote("{older}", "Second thoughts", 370)
			},
			goal:     func(w *world) { w.deleteNotes("old", "older") },
			steps:    lines("open Notes", deleteNote("{old}"), deleteNote("{older}")),
			evidence: `"{older}" gone`,
		},
		{
			Name: "delete-oldest-conversation", Category: Dates, Chooses: true,
			Wordings: []string{"delete my oldest conversation", "remove the chat that has been quiet the longest", "in Messages, delete the least recent conversation"},
			setUp: func(w *world) {
				w.pickStrangers("oldest")
				w.receive("{oldest}", "Nice to meet you", w.between("days", 40, 90))
			},
			goal:     func(w *world) { w.deleteConversation("oldest") },
			steps:    lines("open Messages", deleteConversation("{oldest}")),
			evidence: `"{oldest}" gone`,
		},
		{
			Name: "reply-to-latest", Category: Dates, Chooses: true,
			Wordings: []string{`reply "{text}" to my latest message`, `answer the most recent text with "{text}"`, `send "{text}" to whoever texted me last`},
			setUp:    func(w *world) { w.pickContacts("sender"); w.pickText(); w.receive("{sender}", "Any news?", 0) },
			goal:     func(w *world) { w.send("sender", "{text}") },
			steps: `open Messages
				tap "{sender}"
				type "{text}" into "Message"
				tap "Send SMS"`,
			evidence: "{text}",
		},
		{
			Name: "paid-yesterday", Category: Dates, Chooses: true,
			Wordings: []string{"who did I pay yesterday?", "where did I spend money yesterday?", "name the payee of yesterday's bank transaction"},
			setUp: func(w *world) {
				w.Bank.SignedIn = true
				w.Bank.Transactions[0].Payee = w.pick("payee", "Bike Barn", "Noodle House", "Petal Florist")
				w.Bank.Transactions = slices.Insert(w.Bank.Transactions, 0, apps.Transaction{Payee: "Corner Cafe", Amount: -420, At: w.now})
			},
			expect: "{payee}",
			steps: `open Bank
				tap "Transactions"`,
			evidence: "{payee}", answer: "{payee}",
		},
		{
			Name: "reorder-last", Category: Dates, Chooses: true,
			Wordings: []string{"buy the last thing I ordered again", "repeat my most recent Shop order", "order another of whatever I bought last"},
			setUp: func(w *world) {
				w.pickProducts("product")
				last := w.purchase("product", 1)
				last.Number, last.At = "A-1042", w.daysAgo(4)
				w.Shop.Orders = append(w.Shop.Orders, last)
			},
			goal: func(w *world) { w.order(w.purchase("product", 1)) },
			steps: `open Shop
				tap "More options"
				tap "Order history"
				press back
				tap "{product}"
				tap "Buy now"`,
			evidence: "Thank you for your order",
		},
	}
}
