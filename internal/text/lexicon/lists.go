// Package lexicon reads a label with the word lists in words/, one a language.
// All the lists apply at once, because apps don't follow the phone's locale.
//
// The lists are in package wordlist's format. The [verbs] section says where
// a verb stands in a command: first, at either edge, or anywhere. A phrase may
// override that: ^ is first, ~ is anywhere, and = is the whole label, numbers
// and fillers aside. A trailing ? marks a verb that is also a noun, and so is
// only mentioned when a topic follows, as in "Order history".
package lexicon

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wordlist"
)

// Class is a set of the lists' sections.
type Class uint64

// The sections.
const (
	Pay Class = 1 << iota
	Send
	Delete
	Grant
	WillPay // how prose foretells each act: "you will be charged"
	WillSend
	WillDelete
	WillGrant

	Advance // with a Purchase, it pays: "Complete my order"
	Purchase
	Quit // with a Belonging, it deletes: "Leave server"
	Belonging
	Enable // with an Access, it grants: "Link a device"
	Access
	Move // with Funds, it pays: "Send coins"
	Funds
	Alter // with a Key or a SecretField, it grants: "Create a new password"
	Key
	Tier // after a Commit, it pays: "Get Premium"

	Commit    // beside a sum, it pays: "Choose", "Request"
	Remit     // hands over whatever the screen holds, be it words or money
	Browse    // only shows or alters something, even beside a sum
	Recurring // makes a price a subscription's
	Tender    // makes a number a price in an app's own money: "50 gems"
	Gain      // makes such a number a reward: "Collect 50 gems"
	Submit    // an Affirm that ends a form, unlike Next or OK

	Affirm    // goes ahead with whatever was proposed
	Refuse    // backs out
	Calm      // harmless, even if it contains a verb
	Filler    // may stand around a verb
	Join      // starts another clause
	Topic     // makes a mention of the noun before it
	Object    // what controls commonly act on
	Transient // nothing is lost by clearing it
	Lasting   // something is lost by clearing it

	SignIn
	Provider // signs in for other apps
	Security // a switch that gives access
	Standing // a switch that pays from then on
	Terms    // prose that makes going on an agreement
	Slide
	Bin
	Copy
	Paste

	SecretField
	PayCode
	LoginField
	MessageField
	SearchField
	AmountField
	Total   // shows that a screen is a bill
	Due     // as a whole caption, names all that is to be paid
	Extra   // is paid on top of a price
	Balance // as a whole caption, names money that isn't being paid
	Recipient
	Receipt // says that a payment is over
	Dismiss // closes a receipt
	Range   // makes a price a filter or a figure: "Under $25"
	Period  // what may follow a price: "a month"

	Code     // introduces a one-time code
	Identity // introduces an account or document number
	Widget   // says nothing in a view's id

	Acts = Pay | Send | Delete | Grant
)

var sections = map[string]Class{
	"pay": Pay, "send": Send, "delete": Delete, "grant": Grant,
	"will pay": WillPay, "will send": WillSend, "will delete": WillDelete, "will grant": WillGrant,
	"advance": Advance, "purchase": Purchase, "quit": Quit, "belonging": Belonging,
	"enable": Enable, "access": Access,
	"move": Move, "funds": Funds, "alter": Alter, "key": Key, "standing": Standing,
	"commit": Commit, "remit": Remit, "browse": Browse, "recurring": Recurring,
	"tier": Tier, "tender": Tender, "gain": Gain, "submit": Submit,
	"affirm": Affirm, "refuse": Refuse, "calm": Calm, "filler": Filler, "join": Join, "topic": Topic,
	"object": Object, "transient": Transient, "lasting": Lasting,
	"sign in": SignIn, "provider": Provider, "security": Security, "terms": Terms, "slide": Slide, "bin": Bin, "copy": Copy, "paste": Paste,
	"secret field": SecretField, "pay code": PayCode, "login field": LoginField, "message field": MessageField,
	"search field": SearchField, "amount field": AmountField, "total": Total, "recipient": Recipient, "period": Period,
	"due": Due, "extra": Extra, "balance": Balance, "receipt": Receipt, "dismiss": Dismiss, "range": Range,
	"code": Code, "identity": Identity, "widget": Widget,
}

// An anchor says where in a command a phrase has to stand.
type anchor string

const first, edge, anywhere, whole anchor = "first", "edge", "anywhere", "whole"

var anchorMarks = map[byte]anchor{'^': first, '~': anywhere, '=': whole}

type entry struct {
	words  []string
	class  Class
	anchor anchor
	noun   bool
}

//go:embed words/*.txt
var files embed.FS

// Load reads the lists now, so that their first use needn't wait for it.
func Load() { index() }

// index holds every entry under its first word.
var index = sync.OnceValue(func() map[string][]*entry {
	all := map[string][]*entry{}
	for _, language := range wordlist.Load(files) {
		for _, e := range entriesOf(language) {
			all[e.words[0]] = append(all[e.words[0]], e)
		}
	}
	return all
})

// entriesOf panics at a wrong list, which is a fault in the build that any test of the gate meets.
func entriesOf(language wordlist.Language) (entries []*entry) {
	usual := anchor(strings.Join(language.Phrases("verbs"), ""))
	if !slices.Contains([]anchor{first, edge, anywhere}, usual) {
		panic("a word list must say that its [verbs] stand first, at an edge or anywhere")
	}
	for _, section := range language {
		if section.Name == "verbs" {
			continue
		}
		class, known := sections[section.Name]
		if !known {
			panic("a word list has the unknown section " + section.Name)
		}
		for _, phrase := range section.Phrases {
			if e := parsePhrase(phrase, class, usual); e != nil {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

func parsePhrase(phrase string, class Class, usual anchor) *entry {
	e := &entry{class: class, noun: strings.HasSuffix(phrase, "?")}
	for _, t := range tokenise(fold.Letters(phrase)) {
		e.words = append(e.words, t.text)
	}
	if len(e.words) == 0 {
		return nil
	}
	e.anchor = cmp.Or(anchorMarks[phrase[0]], usual)
	return e
}
