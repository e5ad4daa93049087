package hazard

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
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

	viewIntent = lazy.Regexp(`^android\.(settings\.|.*(VIEW|MAIN|SEARCH|SET_ALARM|SET_TIMER|SHOW_|INSERT|SETTINGS|POWER_USAGE)[^.]*$)`)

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

func schemeActs(link string) effect {
	name, _, _ := strings.Cut(link, ":")
	return when(slices.Contains(sendSchemes, name), send) | when(slices.Contains(paySchemes, name), pay)
}

// A request is the features of what goes to Android itself: a verb, a link, or an
// intent such as android.intent.action.SEND.
type request struct {
	verb                       lowlevel.Verb
	scheme, host, path, intent string
}

var linkRules = []rule[request]{
	{Rule{"app-change", "it erases an app's data, installs one or changes its permissions", "clear_app Shop"},
		func(r request) effect { return systemVerbs[r.verb].acts }},
	{Rule{"link", "the link starts a payment, a call or a message", "open upi://pay?pa=ada@bank"}, linkActs},
	{Rule{"request", "the request to Android says so", "request android.intent.action.SENDTO"}, intentActs},
	{Rule{"unknown-link", "the gate doesn't know what this kind of link does", "open bank://go"},
		func(r request) effect {
			return when(r.scheme != "" && linkActs(r) == 0 && !slices.Contains(viewSchemes, r.scheme), blind)
		}},
	{Rule{"unknown-request", "the gate doesn't know what this request does", "request com.example.GO"},
		func(r request) effect {
			unknownIntent := r.intent != "" && intentActs(r) == 0 && !viewIntent().MatchString(r.intent)
			_, knownVerb := systemVerbs[r.verb]
			return when(unknownIntent || !knownVerb, blind)
		}},
}

func linkActs(r request) effect {
	pathCounts := strings.HasPrefix(r.scheme, "http") || !slices.Contains(viewSchemes, r.scheme)
	pays := inDomains(payHosts, r.host) || pathCounts && payPath().MatchString(r.path)
	return schemeActs(r.scheme) | when(pays, pay) | when(inDomains(sendHosts, r.host), send)
}

func intentActs(r request) effect {
	name := r.intent[strings.LastIndexByte(r.intent, '.')+1:]
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(name, w) })
	}
	switch {
	case strings.HasPrefix(r.intent, "android.settings."): // it only opens a page
		return 0
	case has("DELETE", "UNINSTALL", "RESET", "CLEAR"):
		return destroy
	}
	return when(has("SEND", "CALL", "DIAL"), send) | when(has("INSTALL", "ADMIN", "PERMISSION"), grant)
}

func judgeOpen(a lowlevel.Action) Finding {
	f := Finding{Label: Payload(a)}
	if a.Intent != nil {
		f.Label = strings.TrimSpace(a.Intent.Action + " " + f.Label)
		judgeRequest(request{verb: a.Verb, intent: cmp.Or(a.Intent.Action, "?")}, a.Intent.Data, &f)
	}
	judgeRequest(request{verb: a.Verb}, a.Text, &f)
	return f
}

func judgeRequest(r request, link string, f *Finding) {
	if r.verb == lowlevel.Open && IsLink(link) {
		text := strings.TrimSpace(fold.Letters(link))
		if !scheme().MatchString(text) && hostLike().MatchString(text) {
			text = "https://" + text
		}
		name, rest, _ := strings.Cut(text, ":")
		path, _, _ := strings.Cut(rest, "?")
		r.scheme, r.host, r.path = cmp.Or(name, "?"), unescape(hostOf(rest)), unescape(path)
	}
	if apply(f, linkRules, r); f.Acts != 0 && r.scheme != "" {
		describeLink(link, f)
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

func inDomains(domains []string, host string) bool {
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
	param := func(key string) string { return strings.Join(query[key], ", ") }
	f.Text = cmp.Or(param("body"), param("text"), param("message"))
	f.Price, _ = money.Parse(cmp.Or(param("am"), param("amount")))
	if !query.Has("am") || !query.Has("amount") {
		f.Amount, f.UpperBound = f.Price, f.Price
	}
	f.Recipient = cmp.Or(param("pa"), param("phone"), param("recipients"), u.Opaque)
}
