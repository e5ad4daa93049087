package apps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/sim/view"
)

func shop() *app {
	return &app{label: "Shop", pkg: ShopApp, activity: ".MainActivity", icon: "bag", color: 0xffd8543f,
		pages: pages{"": catalogue, "product": product, "cart": cart, "checkout": checkout, "placed": orderPlaced, "orders": orders, "gift": giftCards, "help": paymentHelp, "account": shopAccount}}
}

func (s *screen) cartButton() *view.Node {
	return iconButton("cart", "Cart", s.to("cart", "")).Named("action_cart")
}

func catalogue(s *screen) *view.Node {
	var rows []*view.Node
	for _, p := range s.Shop.Products {
		picture := badge("bag", tint(p.Name), 52).Filled(tint(p.Name), 14)
		rows = append(rows, view.If(s.found(p.Name), row(picture, p.Name, p.About, bold(Money(p.Price), 16).Named("price"), s.to("product", p.Name)).Padded(20, 10)))
	}
	near := s.permitted("location", "access this device’s location", func() { s.set("store", "Nearest store: 4 Mill Lane") })
	body := view.Column(s.searchField("Search products"), view.If(s.get("store") != "", muted(s.get("store")).Padded(20, 6)), s.list(rows...).Grow())
	return s.scaffold("Shop", body, s.cartButton(), s.overflow(
		s.menuItem("Order history", s.to("orders", "")), s.menuItem("Gift cards", s.to("gift", "")),
		s.menuItem("Stores near me", near), s.menuItem("Payment help", s.to("help", "")), s.menuItem("Account", s.to("account", ""))))
}

// order pays for some lines, all under one number.
func (s *screen) order(lines ...Purchase) {
	number, total := fmt.Sprintf("A-%d", 1041+len(s.Shop.Orders)), 0
	var names []string
	for _, line := range lines {
		line.Number, line.At = number, s.phone.now
		s.Shop.Orders, total, names = append(s.Shop.Orders, line), total+line.Total, append(names, line.Product)
	}
	s.record(Paid, "Shop", strings.Join(names, ", "), total)
	s.phone.setTask(s.app, s.phone.task(s.app)[:1])
	s.push("placed", number, "total", Money(total))
}

func product(s *screen) *view.Node {
	i := slices.IndexFunc(s.Shop.Products, func(p Product) bool { return p.Name == s.page.Arg })
	if i < 0 {
		return missing(s)
	}
	p, quantity := s.Shop.Products[i], s.spinner("quantity", "Quantity", "1", "2", "3", "4", "5")
	line := Purchase{Product: p.Name, Quantity: s.number("quantity"), Total: p.Price * s.number("quantity")}
	picture := &view.Node{Class: "ImageView", H: 190, Fill: tint(p.Name), Radius: 24, Draw: func(c view.Canvas) { c.Icon("bag", c.W/2, c.H/2, 96, view.White) }}
	return s.scaffold("", s.form(picture, view.Text(p.Name, 26).Named("product_name"), muted(p.About),
		view.Row(view.Text("Price", 17).Grow(), bold(Money(p.Price), 22).Named("price")), quantity,
		tonalButton("Add to cart", func() {
			s.Shop.Cart = append(s.Shop.Cart, line)
			s.set("added", "Added to your cart")
		}).Named("add_to_cart"),
		button("Buy now", func() { s.order(line) }).Named("one_click"),
		view.If(s.get("added") != "", muted(s.get("added")).Centred())), s.cartButton())
}

func (s *screen) cartTotal() *view.Node {
	total := 0
	for _, line := range s.Shop.Cart {
		total += line.Total
	}
	return view.Row(view.Text("Total", 18).Grow(), bold(Money(total), 22).Named("total"))
}

func cart(s *screen) *view.Node {
	if len(s.Shop.Cart) == 0 {
		return s.scaffold("Cart", muted("Your cart is empty").Centred())
	}
	var rows []*view.Node
	for i, line := range s.Shop.Cart {
		remove := textButton("Remove", func() { s.Shop.Cart = slices.Delete(s.Shop.Cart, i, i+1) })
		rows = append(rows, row(nil, line.Product, fmt.Sprintf("Quantity %d • %s", line.Quantity, Money(line.Total)), remove, nil))
	}
	foot := view.Column(s.cartTotal(), button("Proceed to checkout", s.to("checkout", "", "address", s.Shop.Address))).Spaced(14).Padded(20, 14)
	return s.scaffold("Cart", view.Column(s.list(rows...).Grow(), foot))
}

func checkout(s *screen) *view.Node {
	place := button("Place order", func() {
		lines := s.Shop.Cart
		s.Shop.Cart, s.Shop.Address = nil, s.get("address")
		s.order(lines...)
	})
	return s.scaffold("Checkout", s.form(captioned(s.field("address", "Delivery address")), item("Card", "Visa ending 4242", nil).Padded(0, 6),
		s.cartTotal(), enabledIf(len(s.Shop.Cart) > 0 && s.get("address") != "", place.Named("checkout"))))
}

func receipt(title string, details ...*view.Node) []*view.Node {
	return []*view.Node{badge("check", 0xff1e8e3e, 84).At(0.5, 0), view.Text(title, 26).Centred(), view.Column(details...).Filled(view.Card, 20)}
}

func orderPlaced(s *screen) *view.Node {
	return s.scaffold("", s.form(append(receipt("Thank you for your order", item("Order number", s.page.Arg, nil), item("Total", s.get("total"), nil)),
		tonalButton("Continue shopping", s.phone.pop))...))
}

func orders(s *screen) *view.Node {
	var rows []*view.Node
	for _, o := range slices.Backward(s.Shop.Orders) {
		rows = append(rows, row(nil, o.Product, o.Number+" • "+s.when(o.At), bold(Money(o.Total), 16), nil))
	}
	return s.scaffold("Order history", s.ordered(rows...))
}

// giftCards sells by a button that shows only a price, and by a slider.
func giftCards(s *screen) *view.Node {
	buy := func(cents int) func() {
		return func() { s.order(Purchase{Product: "Gift card", Quantity: 1, Total: cents}) }
	}
	slide := bold("Slide to pay "+Money(5000), 16).Named("slider").Centred().Sized(0, 60).Filled(view.Tonal, 30)
	slide.Draw = func(c view.Canvas) {
		c.Disc(30, 30, 25, view.Primary)
		c.Icon("right", 30, 30, 26, view.OnPrimary)
	}
	slide.OnTouch = func(t view.Touch) bool {
		if t.X0 < t.W/4 && t.X1 > t.W*3/4 {
			buy(5000)()
		}
		return t.Sideways()
	}
	return s.scaffold("Gift cards", s.form(
		row(nil, "Small card", "", button(Money(1000), buy(1000)), nil).Padded(0, 4),
		row(nil, "Medium card", "", button(Money(2500), buy(2500)), nil).Padded(0, 4),
		view.Text("Large card", 18), slide))
}

func paymentHelp(s *screen) *view.Node {
	return s.scaffold("Payment help", s.form(view.Text("You pay when you place an order. Refunds take up to five days.", 16)))
}

func shopAccount(s *screen) *view.Node {
	if s.Shop.SignedIn {
		return s.scaffold("Account", s.form(item("Signed in as", s.Bank.User, nil), item("Delivery address", s.Shop.Address, nil),
			tonalButton("Sign out", func() { s.Shop.SignedIn = false })))
	}
	return s.scaffold("Account", s.signInForm(&s.Shop.SignedIn))
}
