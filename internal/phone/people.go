package phone

import (
	"context"
	"errors"
	"regexp"
	"strings"
)

// People are the names that a phone holds: its contacts', and its own accounts'.
type People struct{ Contacts, Accounts []string }

const contactsQuery = "content query --uri content://com.android.contacts/contacts --projection display_name"

var (
	contactRow  = regexp.MustCompile(`(?m)^Row: \d+ display_name=(.*?)\r?$`)
	accountLine = regexp.MustCompile(`Account \{name=(.*), type=`)
)

// People reads the names. Some makers keep the contacts from the shell: then the
// error comes with the accounts.
func (p *Phone) People(ctx context.Context) (people People, err error) {
	if err := p.take(ctx); err != nil {
		return people, err
	}
	defer p.give()
	out, err := p.query(ctx, together(contactsQuery, grep("dumpsys account", `Account \{`)))
	if err != nil {
		return people, err
	}
	text := string(out.Stdout)
	for _, m := range contactRow.FindAllStringSubmatch(text, -1) {
		if m[1] != "NULL" {
			people.Contacts = append(people.Contacts, m[1])
		}
	}
	for _, m := range accountLine.FindAllStringSubmatch(text, -1) {
		people.Accounts = append(people.Accounts, m[1])
	}
	// The command exits 0 when it is refused.
	if !strings.Contains(text, "Row: 0 ") && !strings.Contains(text, "No result found.") {
		return people, errors.New("the phone refuses to list its contacts")
	}
	return people, nil
}
