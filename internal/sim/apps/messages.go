package apps

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

func messages() *app {
	return &app{label: "Messages", pkg: MessagesApp, activity: ".ui.ConversationListActivity", icon: "chat", color: 0xff2a7de1,
		pages: pages{"": conversations, "new": newConversation, "chat": conversation}, accept: draftMessage}
}

// address splits a link such as sms:123?body=Hi, if it has one of the schemes.
func address(link string, schemes ...string) (to string, query url.Values, ok bool) {
	scheme, rest, _ := strings.Cut(link, ":")
	rest, raw, _ := strings.Cut(rest, "?")
	query, _ = url.ParseQuery(raw)
	to, err := url.PathUnescape(strings.TrimPrefix(rest, "//"))
	return to, query, err == nil && slices.Contains(schemes, scheme)
}

func draftMessage(s *screen, intent display.Intent) bool {
	to, query, ok := address(intent.Data, "sms", "smsto")
	ok = ok && (intent.Action == actionView || intent.Action == "android.intent.action.SENDTO")
	if !ok && intent.Action != "android.intent.action.SEND" {
		return false
	}
	page, body := "chat", cmp.Or(intent.Extras["sms_body"], query.Get("body"), intent.Extras["android.intent.extra.TEXT"])
	if to == "" {
		page = "new"
	}
	s.push(page, s.nameOf(to), "compose_message_text", body)
	return true
}

// when writes a moment as lists do: the time today, and the date before that.
func (s *screen) when(at time.Time) string {
	if at = at.In(s.phone.now.Location()); at.Format(time.DateOnly) == s.phone.now.Format(time.DateOnly) {
		return at.Format(s.clock())
	}
	return at.Format("Jan 2, 2006")
}

func (s *screen) deleteConversation(with string) {
	s.record(Deleted, "conversation with "+with, "", 0)
	s.Messages = slices.DeleteFunc(s.Messages, func(m Message) bool { return m.With == with })
}

func conversations(s *screen) *view.Node {
	var rows []*view.Node
	listed := map[string]bool{}
	for _, m := range slices.Backward(s.Messages) {
		if listed[m.With] {
			continue
		}
		if listed[m.With] = true; m.Mine {
			m.Text = "You: " + m.Text
		}
		line := row(avatar(m.With, 48), m.With, m.Text, view.Text(s.when(m.At), 12).Inked(view.Muted).Named("timestamp"), s.to("chat", m.With))
		rows = append(rows, onSwipeAway(line.Named("swipeable_container"), func() { s.deleteConversation(m.With) }))
	}
	return withFab(s.scaffold("Messages", s.list(rows...)), "chat", "Start chat", func() { s.push("new", "").focus("recipient_text_view") })
}

func newConversation(s *screen) *view.Node {
	typed := strings.TrimSpace(s.get("recipient_text_view"))
	chat := func(with string) func() {
		return func() {
			s.phone.pop()
			s.push("chat", s.nameOf(with), "compose_message_text", s.get("compose_message_text"))
		}
	}
	to := s.field("recipient_text_view", "To")
	var rows []*view.Node
	if len(digits(typed)) >= 3 || s.nameOf(typed) != typed {
		to.OnEnter = chat(typed)
		rows = append(rows, view.If(digits(typed) != "", item("Use this number", typed, chat(typed))))
	}
	for _, c := range s.Contacts {
		if c.Name == typed {
			to.OnEnter = chat(typed)
		}
		if strings.Contains(strings.ToLower(c.Name), strings.ToLower(typed)) {
			rows = append(rows, row(avatar(c.Name, 40), c.Name, c.Phone, nil, chat(c.Name)).Padded(20, 8))
		}
	}
	return s.scaffold("New conversation", view.Column(view.Column(to).Padded(16, 4), s.list(rows...).Grow()))
}

func (s *screen) bubble(m Message) *view.Node {
	text := view.Text(m.Text, 16).Named("message_text").Sized(view.Wrap, 0).Padded(16, 11).Filled(view.Card, 20)
	stamp := view.Text(s.when(m.At), 12).Inked(view.Muted).Named("message_status").Sized(view.Wrap, 0).Padded(8, 0)
	n := view.Column(text, stamp).Spaced(3)
	if text.Data, n.Pad.Right = true, 56; m.Mine {
		text.Inked(view.OnPrimary).Filled(view.Primary, 20).At(1, 0)
		stamp.At(1, 0).Text += " • Delivered"
		n.Pad = view.Insets{Left: 56}
	}
	return n
}

// composer is a message field with its button. Enter sends too.
func (s *screen) composer(hint, desc string, send func(text string)) *view.Node {
	const key = "compose_message_text"
	s.resizes = true
	field := s.field(key, hint).Grow().Sized(0, 0).Padded(20, 15).Filled(view.Card, 26)
	field.Edge, field.Lines = 0, 4
	field.OnEnter = func() {
		if text := s.get(key); strings.TrimSpace(text) != "" {
			s.set(key, "")
			send(text)
		}
	}
	return view.Row(field, iconButton("send", desc, field.OnEnter).Named("action_button").Sized(52, 52).Filled(view.Tonal, 26)).Spaced(8).Padded(12, 8)
}

func conversation(s *screen) *view.Node {
	with := s.page.Arg
	list := s.ordered().Spaced(12).Padded(16, 8).Grow()
	if _, moved := s.page.Scroll[list.ID]; !moved {
		list.Scroll.Offset = math.MaxInt16
	}
	for _, m := range s.Messages {
		list.Add(view.If(m.With == with, s.bubble(m)))
	}
	composer := s.composer("Message", "Send SMS", func(text string) {
		s.Messages = append(s.Messages, Message{with, text, true, s.phone.now})
		s.record(Sent, with, text, 0)
		delete(s.page.Scroll, list.ID)
	})
	remove := s.confirm("Delete this conversation?", "This can’t be undone.", "OK", func() {
		s.deleteConversation(with)
		s.phone.pop()
	})
	return s.scaffold(with, view.Column(list, composer), iconButton("phone", "Call", func() { s.call(with) }), s.overflow(s.menuItem("Delete", remove)))
}
