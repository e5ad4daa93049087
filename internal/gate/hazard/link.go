package hazard

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/gate/lexicon"
	"github.com/tapir/tapir/internal/lazy"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/lowlevel"
)

var (
	sendSchemes = strings.Fields("tel telprompt voicemail sip sips sms smsto mms mmsto mailto callto facetime skype whatsapp tg viber sgnl line")
	paySchemes  = strings.Fields("upi payto bitcoin ethereum lightning monero solana alipay alipays alipayqr wxp venmo paypal cashme " +
		"tez gpay phonepe paytm paytmmp swish pix kakaopay supertoss paypay")
	// These only show something. Any other scheme is an app's own command.
	viewSchemes = strings.Fields("http https geo market google.navigation content about alarm timer settings")

	payHosts  = strings.Fields("paypal.me cash.app venmo.com buy.stripe.com checkout.stripe.com pay.google.com qr.alipay.com revolut.me monzo.me")
	sendHosts = strings.Fields("wa.me api.whatsapp.com m.me")

	scheme   = lazy.Regexp(`^([a-z][a-z0-9+.-]*):(\S|\s*[+\d])`)
	hostLike = lazy.Regexp(`^[\pL\pN-]+(\.[\pL\pN-]+)+(:\d+)?[/?#]`)
	payPath  = lazy.Regexp(`(^|[/.?&=_-])(pay|checkout|buy|purchase|donate|transfer|subscribe)($|[/.?&=_-])`)
)

// IsLink reports whether text is a link and not an app's name.
func IsLink(text string) bool {
	folded := strings.TrimSpace(fold.Letters(text))
	// The phone goes by the text as it is, in which even an invisible character may follow the colon.
	return scheme().MatchString(folded) || hostLike().MatchString(folded) || scheme().MatchString(strings.ToLower(strings.TrimSpace(text)))
}

// Payload is all the text that an open action hands to another app.
func Payload(a lowlevel.Action) string {
	if a.Intent == nil {
		return a.Text
	}
	parts := []string{a.Intent.Data}
	for _, key := range slices.Sorted(maps.Keys(a.Intent.Extras)) {
		parts = append(parts, fmt.Sprint(a.Intent.Extras[key]))
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func schemeActs(link string) lexicon.Class {
	name, _, _ := strings.Cut(link, ":")
	switch {
	case slices.Contains(sendSchemes, name):
		return lexicon.Send
	case slices.Contains(paySchemes, name):
		return lexicon.Pay
	}
	return 0
}

func open(a lowlevel.Action) Finding {
	f := Finding{Label: Payload(a)}
	if a.Intent != nil {
		f.Label = strings.TrimSpace(a.Intent.Action + " " + f.Label)
		intent(a.Intent.Action, &f)
		link(a.Intent.Data, &f)
	}
	link(a.Text, &f)
	return f
}

func intent(action string, f *Finding) {
	name := action[strings.LastIndexByte(action, '.')+1:]
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(name, w) })
	}
	switch {
	case strings.HasPrefix(action, "android.settings."):
	case has("SEND", "CALL", "DIAL"):
		f.hold(lexicon.Send, "the request reaches other people")
	case has("DELETE", "UNINSTALL", "RESET", "CLEAR"):
		f.hold(lexicon.Delete, "the request deletes")
	case has("INSTALL", "ADMIN", "PERMISSION"):
		f.hold(lexicon.Grant, "the request gives access")
	case !strings.HasPrefix(action, "android.") || !has("VIEW", "MAIN", "SEARCH", "SET_ALARM", "SET_TIMER", "SHOW_", "INSERT", "SETTINGS", "POWER_USAGE"):
		f.blind("the gate doesn't know what this request does")
	}
}

func link(written string, f *Finding) {
	if !IsLink(written) {
		return
	}
	text := strings.TrimSpace(fold.Letters(written))
	if !scheme().MatchString(text) && hostLike().MatchString(text) {
		text = "https://" + text
	}
	name, rest, _ := strings.Cut(text, ":")
	host := unescape(hostOf(rest))
	path, _, _ := strings.Cut(rest, "?")
	web := strings.HasPrefix(name, "http")
	viewing := slices.Contains(viewSchemes, name)

	f.hold(schemeActs(text), "the link does so")
	if under(payHosts, host) || (web || !viewing) && payPath().MatchString(unescape(path)) {
		f.hold(lexicon.Pay, "it is a payment link")
	}
	if under(sendHosts, host) {
		f.hold(lexicon.Send, "the link opens a message")
	}
	if f.Acts == 0 && !viewing {
		f.blind("the gate doesn't know what this kind of link does")
	}
	if f.Acts != 0 {
		describeLink(written, f)
	}
}

// hostOf reads what follows a scheme as a browser does, which forgives more than url.Parse.
func hostOf(rest string) string {
	host := strings.TrimLeft(rest, `/\`)
	if i := strings.IndexAny(host, `/\?#`); i >= 0 {
		host = host[:i]
	}
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	return strings.TrimSuffix(host, ".")
}

func under(domains []string, host string) bool {
	return slices.ContainsFunc(domains, func(d string) bool { return host == d || strings.HasSuffix(host, "."+d) })
}

var escape = lazy.Regexp(`%[0-9a-f]{2}`)

// unescape undoes each good escape, so that one bad one can't hide the others.
func unescape(text string) string {
	return strings.ToLower(escape().ReplaceAllStringFunc(text, func(e string) string {
		plain, _ := url.PathUnescape(e)
		return plain
	}))
}

func describeLink(written string, f *Finding) {
	u, err := url.Parse(strings.TrimSpace(written))
	if err != nil {
		return
	}
	query := u.Query()
	first := func(keys ...string) string {
		for _, key := range keys {
			if query.Has(key) {
				return strings.Join(query[key], ", ")
			}
		}
		return ""
	}
	f.Text = first("body", "text", "message")
	f.Amount, _ = money.Parse(first("am", "amount"))
	if !query.Has("am") || !query.Has("amount") {
		f.Most = f.Amount
	}
	if f.Recipient = first("pa", "phone", "recipients"); f.Recipient == "" {
		f.Recipient = u.Opaque
	}
}
