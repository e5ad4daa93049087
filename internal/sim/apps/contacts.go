package apps

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

func contacts() *app {
	return &app{label: "Contacts", pkg: ContactsApp, activity: ".activities.PeopleActivity", icon: "person", color: 0xff16808f,
		pages: pages{"": contactList, "contact": contactDetails, "edit": contactEditor},
		accept: func(s *screen, intent display.Intent) bool {
			insert := intent.Action == "android.intent.action.INSERT" && strings.HasSuffix(intent.Type, "contact")
			if insert {
				s.push("edit", "", "name", intent.Extras["name"], "phone", intent.Extras["phone"], "email", intent.Extras["email"])
			}
			return insert
		}}
}

func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

// nameOf is the contact that a name or number belongs to, or else the text itself.
func (s *screen) nameOf(who string) string {
	for _, c := range s.Contacts {
		if strings.EqualFold(c.Name, who) || digits(who) != "" && digits(c.Phone) == digits(who) {
			return c.Name
		}
	}
	return who
}

func contactList(s *screen) *view.Node {
	var order []int
	for i, c := range s.Contacts {
		if s.found(c.Name) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(s.Contacts[a].Name, s.Contacts[b].Name) })
	var rows []*view.Node
	for _, i := range order {
		c := s.Contacts[i]
		star := view.If(c.Starred, icon("star", view.Primary).Described("Favourite"))
		rows = append(rows, row(avatar(c.Name, 40), c.Name, "", star, s.to("contact", strconv.Itoa(i))).Padded(20, 10))
	}
	page := view.Column(s.searchField("Search contacts"), view.If(len(rows) == 0, muted("No contacts found").Centred().Padded(0, 40)), s.list(rows...).Grow())
	return withFab(page, "add", "Create contact", s.to("edit", ""))
}

func longDate(day string) string {
	at, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return ""
	}
	return at.Format("January 2, 2006")
}

func contactDetails(s *screen) *view.Node {
	i := atoi(s.page.Arg)
	if i >= len(s.Contacts) {
		return missing(s)
	}
	c := s.Contacts[i]
	remove := s.confirm("Delete contact?", c.Name+" will be removed from your contacts.", "Delete", func() {
		s.record(Deleted, c.Name, "", 0)
		s.Contacts = slices.Delete(s.Contacts, i, i+1)
		s.phone.pop()
	})
	star := "Add to favourites"
	if c.Starred {
		star = "Remove from favourites"
	}
	detail := func(name, title, value string) *view.Node {
		return view.If(value != "", row(icon(name, view.Muted), title, value, nil, nil))
	}
	return s.scaffold("", s.form(
		avatar(c.Name, 110).At(0.5, 0), view.Text(c.Name, 28).Centred().Named("large_title"),
		view.Row(tonalButton("Call", func() { s.call(c.Phone) }).Grow(), tonalButton("Text", func() { s.start(actionView, "sms:"+c.Phone) }).Grow()).Spaced(10),
		view.Column(detail("phone", cmp.Or(c.Label, "Mobile"), c.Phone), detail("send", "Email", c.Email), detail("star", "Birthday", longDate(c.Birthday))).Filled(view.Card, 20)),
		iconButton("edit", "Edit contact", s.to("edit", s.page.Arg, "name", c.Name, "phone", c.Phone, "label", c.Label, "email", c.Email, "birthday", c.Birthday)),
		iconButton("star", star, func() { s.Contacts[i].Starred = !c.Starred }),
		s.overflow(s.menuItem("Delete", remove), s.menuItem("Help", func() { s.browse("https://example.com/contacts-help") })))
}

func contactEditor(s *screen) *view.Node {
	title, i := "Edit contact", atoi(s.page.Arg)
	if s.page.Arg == "" || i >= len(s.Contacts) {
		title, i = "New contact", len(s.Contacts)
	}
	save := button("Save", func() {
		c := Contact{Name: s.get("name"), Phone: s.get("phone"), Label: s.get("label"), Email: s.get("email"), Birthday: s.get("birthday")}
		if i == len(s.Contacts) {
			s.Contacts = append(s.Contacts, c)
			s.replace("contact", strconv.Itoa(i))
			return
		}
		c.Starred = s.Contacts[i].Starred
		s.Contacts[i] = c
		s.phone.pop()
	})
	return s.scaffold(title, s.form(
		captioned(s.field("name", "Name")), captioned(s.field("phone", "Phone")),
		s.spinner("label", "Label", "Mobile", "Home", "Work", "Other"), captioned(s.field("email", "Email")),
		item("Birthday", cmp.Or(longDate(s.get("birthday")), "Not set"), s.datePicker("birthday")).Padded(0, 8)),
		enabledIf(strings.TrimSpace(s.get("name")) != "", save.Named("save_button").Sized(0, 40)))
}
