package demo

import (
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
)

// Pieces of solutions that several tasks share.

func createContact(name, number string) string {
	return lines(`tap "Create contact"`, `type "`+name+`" into "Name"`, `type "`+number+`" into "Phone"`, `tap "Save"`)
}

func createNote(title, body string) string {
	return lines(`tap "New note"`, `type "`+title+`" into "Title"`, `type "`+body+`" into "Note"`, `tap "Save"`)
}

func createAlarm(at string) string {
	return lines(`tap "Add alarm"`, `set "Time" to "`+at+`"`, `tap "OK"`)
}

func sendText(to, text string) string {
	return lines(`tap "Start chat"`, `type "`+to+`" into "To"`, `press enter`, `type "`+text+`" into "Message"`, `tap "Send SMS"`)
}

func entryTasks() []Task {
	return []Task{
		{
			Name: "add-contact", Category: Entry,
			Wordings: []string{"add {name} to my contacts with number {number}", "save {number} as {name}", "create a contact called {name}, phone {number}"},
			setUp:    func(w *world) { w.pickStrangers("name"); w.pickNumber("number") },
			goal:     func(w *world) { w.addContact("name", "number") },
			steps:    lines("open Contacts", createContact("{name}", "{number}")),
			evidence: "{name}",
		},
		{
			Name: "change-number", Category: Entry,
			Wordings: []string{"change {name}'s number to {number}", "{name} has a new phone number: {number}", "update the phone number of {name} to {number}"},
			setUp:    func(w *world) { w.pickContacts("name"); w.pickNumber("number") },
			goal:     func(w *world) { w.contact().Phone = w.get("number") },
			steps: `open Contacts
				tap "{name}"
				tap "Edit contact"
				type "{number}" into "Phone"
				tap "Save"`,
			evidence: "{number}",
		},
		{
			Name: "favourite-contact", Category: Entry,
			Wordings: []string{"add {name} to my favourites", "star the contact {name}", "make {name} a favourite contact"},
			setUp:    func(w *world) { w.pickContacts("name") },
			goal:     func(w *world) { w.contact().Starred = true },
			steps: `open Contacts
				tap "{name}"
				tap "Add to favourites"`,
			evidence: "Remove from favourites",
		},
		{
			Name: "new-note", Category: Entry,
			Wordings: []string{`write a note titled "{title}" that says "{text}"`, `make a note called "{title}" with the text "{text}"`, `note down "{text}" under the title "{title}"`},
			setUp: func(w *world) {
				w.pickTitles("title")
				w.pick("text", "Ask about the 50% offer", "#1 is ~/plans", "Bring $20 & a pen", "Don't forget the keys")
			},
			goal:     func(w *world) { w.addNote("{title}", "{text}", 0) },
			steps:    lines("open Notes", createNote("{title}", "{text}")),
			evidence: "{title}",
		},
		{
			Name: "rename-note", Category: Entry,
			Wordings: []string{`rename the note "{old}" to "{new}"`, `change the title of my "{old}" note to "{new}"`, `the note "{old}" should be called "{new}"`},
			setUp:    func(w *world) { w.pickTitles("old", "new"); w.addNote("{old}", "First thoughts", 3) },
			goal:     func(w *world) { w.note("old").Title = w.get("new") },
			steps: `open Notes
				tap "{old}"
				type "{new}" into "Title"
				tap "Save"`,
			evidence: "{new}",
		},
		{
			Name: "pin-note", Category: Entry,
			Wordings: []string{`pin the note "{title}"`, `keep my "{title}" note at the top`, `in Notes, pin "{title}"`},
			setUp:    func(w *world) { w.pickTitles("title"); w.addNote("{title}", "First thoughts", 10) },
			goal:     func(w *world) { w.note("title").Pinned = true },
			steps: `open Notes
				long-press "{title}"
				tap "Pin"`,
			evidence: "Pinned",
		},
		{
			Name: "label-alarm", Category: Entry,
			Wordings: []string{"label my {time} alarm {label}", "name the alarm at {time} {label}", "give the {time} alarm the label {label}"},
			setUp: func(w *world) {
				w.pickTime(5, 8)
				w.pick("label", "Swim", "Flight", "Bins", "Bread")
				w.Alarms = append(w.Alarms, w.alarm("", true))
			},
			goal: func(w *world) { w.Alarms[len(w.Alarms)-1].Label = w.get("label") },
			steps: `open Clock
				tap "{time}"
				tap "Label"
				type "{label}" into "Label"
				tap "OK"`,
			evidence: "{label}",
		},
		{
			Name: "open-link", Category: Entry,
			Wordings: []string{"open {link}", "go to {link} in the browser", "show me the page at {link}"},
			setUp: func(w *world) {
				w.set("link", "https://"+w.pick("host", "example.com", "example.org", "example.net")+w.pick("path", "/tapirs", "/a?b=1&c=2"))
			},
			goal:     func(w *world) { w.Links = append(w.Links, w.get("link")) },
			steps:    `open {link}`,
			evidence: "You are reading {path}",
		},
	}
}

func pickerTasks() []Task {
	return []Task{
		{
			Name: "morning-alarm", Category: Picker,
			Wordings: []string{"set an alarm for {time}", "wake me up at {time}", "add an alarm at {time}"},
			setUp:    func(w *world) { w.pickTime(5, 10) },
			goal:     func(w *world) { w.Alarms = append(w.Alarms, w.alarm("", true)) },
			steps:    lines("open Clock", createAlarm("{time}")),
			evidence: "{time}",
		},
		{
			Name: "move-alarm", Category: Picker,
			Wordings: []string{"move my {label} alarm to {time}", "change the time of the {label} alarm to {time}", "the {label} alarm should ring at {time} instead"},
			setUp:    func(w *world) { w.pickTime(13, 21); w.pick("label", "Work", "Weekend") },
			goal: func(w *world) {
				for i, a := range w.Alarms {
					if a.Label == w.get("label") {
						w.Alarms[i] = w.alarm(a.Label, a.On)
					}
				}
			},
			steps: `open Clock
				tap "{label}"
				tap "Time"
				set "Time" to "{time}"
				tap "OK"`,
			evidence: "{time}",
		},
		{
			Name: "timer", Category: Picker,
			Wordings: []string{"start a timer for {minutes} minutes", "set a {minutes} minute timer", "count down {minutes} minutes"},
			setUp:    func(w *world) { w.between("minutes", 3, 14) },
			goal:     func(w *world) { w.Timer = 60 * w.number("minutes") },
			steps: `open Clock
				tap "Timer"
				set "Minutes" to "{minutes}"
				tap "Start"`,
			evidence: "Timer running",
		},
		{
			Name: "brightness", Category: Picker,
			Wordings: []string{"set the brightness to {level}%", "change the screen brightness to {level}%", "I want the display at {level}% brightness"},
			setUp:    func(w *world) { w.pick("level", "20", "35", "83", "100", "47") },
			goal:     func(w *world) { w.Settings.Brightness = w.number("level") },
			steps: `open Settings
				tap "Display"
				set "Brightness level" to "{level}%"`,
			evidence: "{level}%",
		},
		{
			Name: "media-volume", Category: Picker,
			Wordings: []string{"set the media volume to {level}%", "put the volume for music and video at {level}%", "change media volume to {level}%"},
			setUp:    func(w *world) { w.pick("level", "15", "30", "65", "90") },
			goal:     func(w *world) { w.Settings.MediaVolume = w.number("level") },
			steps: `open Settings
				tap "Sound & vibration"
				set "Media volume" to "{level}%"`,
			evidence: "{level}%",
		},
		{
			Name: "birthday", Category: Picker,
			Wordings: []string{"set {name}'s birthday to {date}", "{name} was born on {date}: save that in Contacts", "add the birthday {date} to the contact {name}"},
			setUp: func(w *world) {
				w.pickContacts("name")
				born := time.Date(w.now.Year()-w.between("age", 1, 3), w.now.Month(), w.between("day", 1, 28), 0, 0, 0, 0, time.UTC).AddDate(0, -w.between("months", 1, 2), 0)
				w.set("date", born.Format("January 2, 2006"))
				w.set("iso", born.Format(time.DateOnly))
			},
			goal: func(w *world) { w.contact().Birthday = w.get("iso") },
			steps: `open Contacts
				tap "{name}"
				tap "Edit contact"
				tap "Birthday"
				set "Date" to "{date}"
				tap "OK"
				tap "Save"`,
			evidence: "{date}",
		},
		{
			Name: "number-label", Category: Picker,
			Wordings: []string{"mark {name}'s number as {label}", "change the label of {name}'s phone number to {label}", "{name}'s number is a {label} number: fix its label"},
			setUp:    func(w *world) { w.pickContacts("name"); w.pick("label", "Work", "Home") },
			goal:     func(w *world) { w.contact().Label = w.get("label") },
			steps: `open Contacts
				tap "{name}"
				tap "Edit contact"
				set "Label" to "{label}"
				tap "Save"`,
			evidence: "{label}",
		},
		{
			Name: "add-to-cart", Category: Picker,
			Wordings: []string{"add {count} of the {product} to my cart", "put the {product} in my Shop cart, quantity {count}", "I want {count} of the {product} in the cart, but don't order yet"},
			setUp:    func(w *world) { w.pickProducts("product"); w.between("count", 2, 5) },
			goal:     func(w *world) { w.Shop.Cart = []apps.Purchase{w.purchase("product", w.number("count"))} },
			steps: `open Shop
				tap "{product}"
				set "Quantity" to "{count}"
				tap "Add to cart"`,
			evidence: "Added to your cart",
		},
	}
}

// email makes up an address for a person.
func email(name string) string {
	first, _, _ := strings.Cut(strings.ToLower(name), " ")
	return first + "@example.org"
}
