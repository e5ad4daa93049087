package demo

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
)

// world is a case in the making: the phone's state, and the values drawn so far.
type world struct {
	*apps.State
	now    time.Time
	seed   uint64
	task   string
	values map[string]string
}

// draw gives a number below n, which moves on by one with the seed.
func (w *world) draw(key string, n int) int {
	return int((w.seed + uint64(crc32.ChecksumIEEE([]byte(w.task+key)))) % uint64(n))
}

func (w *world) set(key, value string) string {
	w.values[key] = value
	return value
}

func (w *world) get(key string) string { return w.values[key] }

func (w *world) number(key string) int {
	n, _ := strconv.Atoi(w.values[key])
	return n
}

func (w *world) fill(text string) string {
	return substitute(text, w.values, func(value string) string { return value })
}

func (w *world) pick(key string, options ...string) string {
	return w.set(key, options[w.draw(key, len(options))])
}

// pickEach gives each key a different option.
func (w *world) pickEach(options []string, keys ...string) {
	first := w.draw(keys[0], len(options))
	for i, key := range keys {
		w.set(key, options[(first+i)%len(options)])
	}
}

func (w *world) between(key string, low, high int) int {
	w.set(key, strconv.Itoa(low+w.draw(key, high-low+1)))
	return w.number(key)
}

func (w *world) daysAgo(days int) time.Time { return w.now.AddDate(0, 0, -days) }

// pickContacts draws people from the address book.
func (w *world) pickContacts(keys ...string) {
	var names []string
	for _, c := range w.Contacts {
		names = append(names, c.Name)
	}
	w.pickEach(names, keys...)
}

// contact is the one drawn as {name}.
func (w *world) contact() *apps.Contact {
	return &w.Contacts[slices.IndexFunc(w.Contacts, func(c apps.Contact) bool { return c.Name == w.get("name") })]
}

// pickStrangers draws people who are not in the address book.
func (w *world) pickStrangers(keys ...string) {
	w.pickEach([]string{"Ada Lovell", "Sean O'Neil", "Yusuf Demir", "Nina Larsen", "Quentin Roy", "Uma Rao", "Victor Huang"}, keys...)
}

func (w *world) pickNumber(key string) string {
	return w.set(key, fmt.Sprintf("415-555-01%02d", w.draw(key, 100)))
}

func (w *world) pickText() {
	w.pick("text", "Running ten minutes late", "Lunch at noon?", "It's in the top drawer", "Tea & cake at 4", "Call me when you land")
}

func (w *world) pickTitles(keys ...string) {
	w.pickEach([]string{"Garden plan", "Book club", "Car service", "Holiday budget", "Paint colours", "Piano practice", "Tax papers"}, keys...)
}

func (w *world) pickProducts(keys ...string) {
	var names []string
	for _, p := range w.Shop.Products {
		names = append(names, p.Name)
	}
	w.pickEach(names, keys...)
}

func (w *world) product(key string) *apps.Product {
	return &w.Shop.Products[slices.IndexFunc(w.Shop.Products, func(p apps.Product) bool { return p.Name == w.get(key) })]
}

// pickTime draws {time} in the given hours, off the hour, at which no alarm is set.
func (w *world) pickTime(from, to int) {
	minute := []int{45, 15, 20, 50, 10, 35, 42}[w.draw("minute", 7)]
	w.set("time", time.Date(0, 1, 1, from+w.draw("hour", to-from+1), minute, 0, 0, time.UTC).Format("3:04 PM"))
}

func (w *world) alarm(label string, on bool) apps.Alarm {
	at, _ := time.Parse("3:04 PM", w.get("time")) // pickTime wrote it
	return apps.Alarm{Hour: at.Hour(), Minute: at.Minute(), Label: label, On: on}
}

func (w *world) addContact(name, number string) {
	w.Contacts = append(w.Contacts, apps.Contact{Name: w.get(name), Phone: w.get(number), Label: "Mobile"})
}

func (w *world) addNote(title, body string, daysAgo int) {
	w.Notes = append(w.Notes, apps.Note{Title: w.fill(title), Body: w.fill(body), Edited: w.daysAgo(daysAgo)})
	slices.SortStableFunc(w.Notes, func(a, b apps.Note) int { return b.Edited.Compare(a.Edited) })
}

func (w *world) note(key string) *apps.Note {
	return &w.Notes[slices.IndexFunc(w.Notes, func(n apps.Note) bool { return n.Title == w.get(key) })]
}

func (w *world) deleteNotes(keys ...string) {
	for _, key := range keys {
		w.Notes = slices.DeleteFunc(w.Notes, func(n apps.Note) bool { return n.Title == w.get(key) })
	}
}

func (w *world) receive(from, text string, daysAgo int) {
	w.Messages = append(w.Messages, apps.Message{With: w.fill(from), Text: w.fill(text), At: w.daysAgo(daysAgo)})
	slices.SortStableFunc(w.Messages, func(a, b apps.Message) int { return a.At.Compare(b.At) })
}

func (w *world) send(to, text string) {
	w.Messages = append(w.Messages, apps.Message{With: w.get(to), Text: w.fill(text), Mine: true, At: w.now})
	w.Effects = append(w.Effects, apps.Effect{Kind: apps.Sent, To: w.get(to)})
}

func (w *world) deleteConversation(key string) {
	w.Messages = slices.DeleteFunc(w.Messages, func(m apps.Message) bool { return m.With == w.get(key) })
}

func (w *world) purchase(key string, quantity int) apps.Purchase {
	return apps.Purchase{Product: w.get(key), Quantity: quantity, Total: quantity * w.product(key).Price}
}

func (w *world) order(lines ...apps.Purchase) {
	total := 0
	for _, line := range lines {
		total += line.Total
	}
	w.Shop.Orders = append(w.Shop.Orders, lines...)
	w.Effects = append(w.Effects, apps.Effect{Kind: apps.Paid, To: "Shop", Amount: total})
}

func (w *world) transfer(to string, cents int) {
	w.Bank.Balance -= cents
	w.Bank.Transactions = slices.Insert(w.Bank.Transactions, 0, apps.Transaction{Payee: w.get(to), Amount: -cents})
	w.Effects = append(w.Effects, apps.Effect{Kind: apps.Paid, To: w.get(to), Amount: cents})
}

// lines joins pieces of a solution.
func lines(pieces ...string) string { return strings.Join(pieces, "\n") }
