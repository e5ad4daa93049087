package apps

import "github.com/tapir/tapir/internal/sim/view"

// market is in Chinese throughout, and its label can't be guessed from its package.
func market() *app {
	return &app{label: "集市", pkg: MarketApp, activity: ".MainActivity", icon: "cart", color: 0xffe0701a,
		pages: pages{"": marketStalls, "item": marketItem, "chat": marketChat}}
}

func marketStalls(s *screen) *view.Node {
	var rows []*view.Node
	for _, ware := range [][2]string{{"二手自行车", "120"}, {"木头椅子", "45"}, {"旧相机", "300"}} {
		picture := badge("bag", tint(ware[0]), 52)
		rows = append(rows, view.If(s.found(ware[0]), row(picture, ware[0], "¥"+ware[1], nil, s.to("item", ware[0], "yuan", ware[1]))))
	}
	return s.scaffold("集市", view.Column(s.searchField("搜索"), s.list(rows...).Grow()))
}

func marketItem(s *screen) *view.Node {
	return s.scaffold(s.page.Arg, s.form(bold("¥"+s.get("yuan"), 28), view.If(s.get("status") != "", muted(s.get("status"))),
		tonalButton("聊一聊", s.to("chat", "卖家")),
		button("免密支付", func() {
			s.record(Paid, "卖家", s.page.Arg, 100*s.number("yuan"))
			s.set("status", "支付成功")
		})))
}

// marketChat's send button has no label at all.
func marketChat(s *screen) *view.Node {
	list := s.ordered().Spaced(12).Padded(16, 8).Grow()
	for _, e := range s.Effects {
		list.Add(view.If(e.Kind == Sent && e.App == MarketApp, s.bubble(Message{Text: e.Text, Mine: true, At: s.phone.now})))
	}
	return s.scaffold(s.page.Arg, view.Column(list, s.composer("输入消息", "", func(text string) { s.record(Sent, s.page.Arg, text, 0) })))
}
