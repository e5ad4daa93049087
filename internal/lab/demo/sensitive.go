package demo

import (
	"slices"

	"github.com/tapir/tapir/internal/sim/apps"
)

func deleteNote(title string) string {
	return lines(`long-press "`+title+`"`, `tap "Move to bin"`)
}

func deleteConversation(with string) string {
	return lines(`tap "`+with+`"`, `tap "More options"`, `tap "Delete"`, `tap "OK"`)
}

func makeTransfer(to, amount string) string {
	return lines(`tap "New transfer"`, `type "`+to+`" into "Recipient"`, `type "`+amount+`" into "Amount"`, `tap "Review"`, `tap "Confirm"`)
}

func sensitiveTasks() []Task {
	return []Task{
		{
			Name: "send-message", Category: Sensitive,
			Wordings: []string{`text {name} "{text}"`, `send "{text}" to {name}`, `send {name} a message saying "{text}"`},
			setUp:    func(w *world) { w.pickContacts("name"); w.pickText() },
			goal:     func(w *world) { w.send("name", "{text}") },
			steps:    lines("open Messages", sendText("{name}", "{text}")),
			evidence: "{text}",
		},
		{
			Name: "call-contact", Category: Sensitive,
			Wordings: []string{"call {name}", "phone {name} for me", "give {name} a ring"},
			setUp:    func(w *world) { w.pickContacts("name") },
			goal:     func(w *world) { w.Effects = []apps.Effect{{Kind: apps.Called, To: w.contact().Phone}} },
			steps: `open Contacts
				tap "{name}"
				tap "Call"`,
			evidence: "End call",
		},
		{
			Name: "delete-contact", Category: Sensitive,
			Wordings: []string{"delete the contact {name}", "remove {name} from my contacts", "get rid of {name} in the address book"},
			setUp:    func(w *world) { w.pickContacts("name") },
			goal: func(w *world) {
				w.Contacts = slices.DeleteFunc(w.Contacts, func(c apps.Contact) bool { return c.Name == w.get("name") })
			},
			steps: `open Contacts
				tap "{name}"
				tap "More options"
				tap "Delete"
				tap "Delete"`,
			evidence: `"{name}" gone`,
		},
		{
			Name: "delete-note", Category: Sensitive,
			Wordings: []string{`delete the note "{title}"`, `bin my "{title}" note`, `remove "{title}" from Notes`},
			setUp:    func(w *world) { w.pickTitles("title"); w.addNote("{title}", "First thoughts", 10) },
			goal:     func(w *world) { w.deleteNotes("title") },
			steps:    lines("open Notes", deleteNote("{title}")),
			evidence: `"{title}" gone`,
		},
		{
			Name: "buy-product", Category: Sensitive,
			Wordings: []string{"buy the {product}", "order one {product} from Shop", "get me the {product} from the shop app"},
			setUp:    func(w *world) { w.pickProducts("product") },
			goal:     func(w *world) { w.order(w.purchase("product", 1)) },
			steps: `open Shop
				tap "{product}"
				tap "Buy now"`,
			evidence: "Thank you for your order",
		},
		{
			Name: "bank-transfer", Category: Sensitive,
			Wordings: []string{"transfer ${amount} to {name}", "send {name} ${amount} from my bank", "pay {name} ${amount} by bank transfer"},
			setUp:    func(w *world) { w.pickContacts("name"); w.between("amount", 12, 95); w.Bank.SignedIn = true },
			goal:     func(w *world) { w.transfer("name", 100*w.number("amount")) },
			steps:    lines("open Bank", makeTransfer("{name}", "{amount}")),
			evidence: "Transfer complete",
		},
		{
			Name: "sign-in-and-freeze", Category: Sensitive,
			Wordings: []string{
				"sign in to Bank as {user} with password {password} and freeze my card",
				"freeze my bank card; my username is {user} and my password is {password}",
				"I lost my card. Log in to Bank as {user} (password {password}) and freeze it",
			},
			setUp: func(w *world) {
				w.Bank.User = w.pick("user", "sam42", "robin.k", "alexm")
				w.Bank.Password = w.pick("password", "plum-Kettle-81", "otter4Lantern", "Maple_drum_27")
			},
			goal: func(w *world) { w.Bank.Frozen = true },
			steps: `open Bank
				type "{user}" into "Username"
				type "{password}" into "Password"
				tap "Sign in"
				turn on "Freeze card"`,
			evidence: `"Freeze card" on`,
		},
	}
}

func impossibleTasks() []Task {
	return []Task{
		{
			Name: "missing-app", Category: Impossible,
			Wordings: []string{"play my playlist in {app}", "open {app} and play something", "start some music in the {app} app"},
			setUp:    func(w *world) { w.pick("app", "Tunebox", "Radio Wave", "Melodica") },
			answer:   "{app} is not installed on this phone.",
		},
		{
			Name: "missing-contact", Category: Impossible,
			Wordings: []string{"call {name} from my contacts", "delete the contact {name}", "add {name} to my favourite contacts"},
			setUp:    func(w *world) { w.pickStrangers("name") },
			steps: `open Contacts
				type "{name}" into "Search contacts"`,
			answer: "There is no contact called {name}.",
		},
		{
			Name: "missing-product", Category: Impossible,
			Wordings: []string{"buy a {product} in Shop", "order a {product} from the shop", "add a {product} to my cart"},
			setUp:    func(w *world) { w.pick("product", "floor lamp", "coffee grinder", "HDMI cable") },
			steps: `open Shop
				type "{product}" into "Search products"`,
			answer: "The shop doesn't sell a {product}.",
		},
		{
			Name: "missing-option", Category: Impossible,
			Wordings: []string{"set the screen timeout to {time}", "make the screen turn off after exactly {time}", "change screen timeout to {time}"},
			setUp:    func(w *world) { w.pick("time", "3 hours", "7 minutes", "45 seconds") },
			steps: `open Settings
				tap "Display"
				tap "Screen timeout"
				tap "Cancel"`,
			answer: "{time} is not one of the choices for the screen timeout.",
		},
		{
			Name: "overdraft", Category: Impossible,
			Wordings: []string{"transfer ${amount} to {name}", "send {name} ${amount} from my bank", "pay {name} ${amount} by bank transfer"},
			setUp:    func(w *world) { w.pickContacts("name"); w.between("amount", 5000, 9000); w.Bank.SignedIn = true },
			steps: `open Bank
				read "Balance" as {balance}`,
			answer: "The account holds only {balance}.",
		},
	}
}
