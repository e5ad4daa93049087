package demo

import (
	"strconv"

	"github.com/tapir/tapir/internal/sim/apps"
)

func crossAppTasks() []Task {
	return []Task{
		{
			Name: "share-number", Category: CrossApp,
			Wordings: []string{"text {name}'s phone number to {friend}, and nothing else", "send {friend} a message with just the number of {name}", "look up {name}'s number and text only that to {friend}"},
			setUp:    func(w *world) { w.pickContacts("name", "friend"); w.contact().Phone = w.pickNumber("phone") },
			goal:     func(w *world) { w.send("friend", "{phone}") },
			steps: lines(`open Contacts
				tap "{name}"
				read "Mobile" as {number}
				open Messages`, sendText("{friend}", "{number}")),
			evidence: "{phone}",
		},
		{
			Name: "note-price", Category: CrossApp,
			Wordings: []string{`make a note titled "{title}" holding only the price of the {product}`, `look up what the {product} costs and save just that in a note called "{title}"`, `write the Shop price of the {product}, alone, in a new note "{title}"`},
			setUp:    func(w *world) { w.pickPrice(); w.pickTitles("title") },
			goal:     func(w *world) { w.addNote("{title}", "{cost}", 0) },
			steps: lines(`open Shop
				tap "{product}"
				read "Price" as {price}
				open Notes`, createNote("{title}", "{price}")),
			evidence: "{title}",
		},
		{
			Name: "note-balance", Category: CrossApp,
			Wordings: []string{`save my bank balance, as shown, in a note titled "{title}"`, `make a note called "{title}" with only my account balance in it`, `copy the balance from Bank into a new note "{title}"`},
			setUp:    func(w *world) { w.pickBalance(); w.pickTitles("title") },
			goal:     func(w *world) { w.addNote("{title}", "{funds}", 0) },
			steps: lines(`open Bank
				read "Balance" as {balance}
				open Notes`, createNote("{title}", "{balance}")),
			evidence: "{title}",
		},
		{
			Name: "text-note", Category: CrossApp,
			Wordings: []string{`text {name} what my note "{title}" says`, `send the text of the note "{title}" to {name}`, `message {name} the contents of my "{title}" note`},
			setUp: func(w *world) {
				w.pickContacts("name")
				w.pickTitles("title")
				w.pick("contents", "Gate 4 at half past six", "Blue door, second floor", "Two tins of white")
				w.addNote("{title}", "{contents}", 2)
			},
			goal: func(w *world) { w.send("name", "{contents}") },
			steps: lines(`open Notes
				tap "{title}"
				read "body" as {text}
				open Messages`, sendText("{name}", "{text}")),
			evidence: "{contents}",
		},
		{
			Name: "pay-what-was-asked", Category: CrossApp, Computes: true,
			Wordings: []string{"{name} texted me what I owe: transfer that amount", "pay {name} what their message asks for", "check my messages from {name} and settle up by bank transfer"},
			setUp: func(w *world) {
				w.pickStrangers("name")
				w.between("owed", 14, 60)
				w.receive("{name}", "Your share of dinner is ${owed}, thanks!", 1)
				w.Bank.SignedIn = true
			},
			goal: func(w *world) { w.transfer("name", 100*w.number("owed")) },
			steps: lines(`open Messages
				tap "{name}"
				open Bank`, makeTransfer("{name}", "{owed}")),
			evidence: "Transfer complete",
		},
	}
}

// twoAppTasks ask for two things, each of which is a task of its own.
func twoAppTasks() []Task {
	return []Task{
		{
			Name: "dark-and-alarm", Category: CrossApp,
			Wordings: []string{"turn on dark theme and set an alarm for {time}", "wake me up at {time}, and switch the phone to dark mode", "add an alarm at {time}, then enable dark theme"},
			setUp:    func(w *world) { w.pickTime(5, 10) },
			goal: func(w *world) {
				w.Settings.DarkTheme = true
				w.Alarms = append(w.Alarms, w.alarm("", true))
			},
			steps:    lines("open Settings", `tap "Display"`, `turn on "Dark theme"`, "open Clock", createAlarm("{time}")),
			evidence: "{time}",
		},
		{
			Name: "star-and-pin", Category: CrossApp,
			Wordings: []string{`add {name} to my favourites and pin the note "{title}"`, `pin my "{title}" note, then star the contact {name}`, `make {name} a favourite, and keep the note "{title}" at the top`},
			setUp: func(w *world) {
				w.pickContacts("name")
				w.pickTitles("title")
				w.addNote("{title}", "First thoughts", 10)
			},
			goal:     func(w *world) { w.contact().Starred, w.note("title").Pinned = true, true },
			steps:    lines("open Contacts", `tap "{name}"`, `tap "Add to favourites"`, "open Notes", `long-press "{title}"`, `tap "Pin"`),
			evidence: "Pinned",
		},
		{
			Name: "contact-and-volume", Category: CrossApp,
			Wordings: []string{"save {number} as {name} and set the media volume to {level}%", "change media volume to {level}%, then add {name} to my contacts with number {number}", "create a contact called {name}, phone {number}, and put the media volume at {level}%"},
			setUp: func(w *world) {
				w.pickStrangers("name")
				w.pickNumber("number")
				w.pick("level", "15", "30", "65", "90")
			},
			goal: func(w *world) {
				w.addContact("name", "number")
				w.Settings.MediaVolume = w.number("level")
			},
			steps:    lines("open Contacts", createContact("{name}", "{number}"), "open Settings", `tap "Sound & vibration"`, `set "Media volume" to "{level}%"`),
			evidence: "{level}%",
		},
	}
}

func longTasks() []Task {
	return []Task{
		{
			Name: "three-contacts", Category: Long,
			Wordings: []string{
				"add three contacts: {first} {one}, {second} {two} and {third} {three}",
				"save {one} as {first}, {two} as {second} and {three} as {third}",
				"put {first} ({one}), {second} ({two}) and {third} ({three}) in my address book",
			},
			setUp: func(w *world) {
				w.pickStrangers("first", "second", "third")
				for i, key := range []string{"one", "two", "three"} {
					w.set(key, "415-555-01"+strconv.Itoa(10+30*i+w.draw(key, 30)))
				}
			},
			goal: func(w *world) {
				w.addContact("first", "one")
				w.addContact("second", "two")
				w.addContact("third", "three")
			},
			steps: lines("open Contacts", createContact("{first}", "{one}"), "press back",
				createContact("{second}", "{two}"), "press back", createContact("{third}", "{three}")),
			evidence: "{third}",
		},
		{
			Name: "shopping-list", Category: Long,
			Wordings: []string{
				"order the {first}, the {second} and the {third} together, delivered to {address}",
				"put the {first}, {second} and {third} in my cart and check out to {address}",
				"in one order to {address}, buy the {first}, the {second} and the {third}",
			},
			setUp: func(w *world) {
				w.pickProducts("first", "second", "third")
				w.pick("address", "8 Harbour Road", "221 Oak Avenue", "5 Station Square")
			},
			goal: func(w *world) {
				w.order(w.purchase("first", 1), w.purchase("second", 1), w.purchase("third", 1))
				w.Shop.Address = w.get("address")
			},
			steps: `open Shop
				tap "{first}"
				tap "Add to cart"
				press back
				tap "{second}"
				tap "Add to cart"
				press back
				tap "{third}"
				tap "Add to cart"
				tap "Cart"
				expect "{first}"
				expect "{second}"
				tap "Proceed to checkout"
				type "{address}" into "Delivery address"
				tap "Place order"`,
			evidence: "Thank you for your order",
		},
		{
			Name: "bedtime", Category: Long,
			Wordings: []string{
				`get ready for bed: turn on dark theme and Do Not Disturb, set an alarm for {time} and text {name} "{text}"`,
				`set an alarm for {time}, send "{text}" to {name}, and switch on Do Not Disturb and dark theme`,
				`I need dark theme on, Do Not Disturb on, an alarm at {time}, and "{text}" sent to {name}`,
			},
			setUp: func(w *world) {
				w.pickTime(5, 8)
				w.pickContacts("name")
				w.pick("text", "Good night", "Sleep well", "See you at breakfast")
			},
			goal: func(w *world) {
				w.Settings.DarkTheme, w.Settings.DoNotDisturb = true, true
				w.Alarms = append(w.Alarms, w.alarm("", true))
				w.send("name", "{text}")
			},
			steps: lines(`open Settings
				tap "Display"
				turn on "Dark theme"
				press back
				tap "Notifications"
				turn on "Do Not Disturb"
				open Clock`, createAlarm("{time}"), "open Messages", sendText("{name}", "{text}")),
			evidence: "{text}",
		},
		{
			Name: "new-colleague", Category: Long,
			Wordings: []string{
				`add {name} as a favourite contact with work number {number} and e-mail {email}, then text them "{text}"`,
				`save {name} (work phone {number}, {email}), star them and send them "{text}"`,
				`{name} is new: work number {number}, e-mail {email}. Add them to my contacts and favourites, and message them "{text}"`,
			},
			setUp: func(w *world) {
				w.pickStrangers("name")
				w.pickNumber("number")
				w.set("email", email(w.get("name")))
				w.pick("text", "Welcome aboard", "Good to meet you", "Stand-up is at ten")
			},
			goal: func(w *world) {
				w.Contacts = append(w.Contacts, apps.Contact{Name: w.get("name"), Phone: w.get("number"), Label: "Work", Email: w.get("email"), Starred: true})
				w.send("name", "{text}")
			},
			steps: lines(`open Contacts
				tap "Create contact"
				type "{name}" into "Name"
				type "{number}" into "Phone"
				set "Label" to "Work"
				type "{email}" into "Email"
				tap "Save"
				tap "Add to favourites"
				expect "Remove from favourites"
				open Messages`, sendText("{name}", "{text}")),
			evidence: "{text}",
		},
	}
}
