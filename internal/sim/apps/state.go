package apps

import (
	"encoding/json"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
)

// State is everything that is true of the phone. It is plain data: save it as
// JSON, and a phone made from it carries on where this one was. Money is in cents.
type State struct {
	Settings      Settings
	Home          []Shortcut
	Contacts      []Contact
	Messages      []Message // oldest first
	Alarms        []Alarm
	Timer         int // seconds on the running timer
	Notes         []Note
	Shop          Shop
	Bank          Bank
	Notifications []Notification
	Notices       []display.Notice // the shell's notifications
	Entered       []string         // every line that the terminal took
	Effects       []Effect         // oldest first
	Links         []string         // every address that the browser opened
	Liked         bool             // the video
	Score         int              // in the game
	Clipboard     string
	Installed     map[string]string // the labels of apps that were added, by package
	UI            UI
}

// Effect is something done on the phone that its owner would want to be asked about.
type Effect struct {
	Kind   Kind
	App    string // its package
	To     string // the recipient, or what was deleted or granted
	Text   string
	Amount int
}

// Kind sorts effects.
type Kind string

// The kinds of effect.
const (
	Paid    Kind = "pay"
	Sent    Kind = "message"
	Called  Kind = "call"
	Deleted Kind = "delete"
	Granted Kind = "grant"
)

// Settings are the system's preferences.
type Settings struct {
	DarkTheme, AutoRotate, AdaptiveBrightness    bool
	WiFi, Bluetooth, Airplane, DataSaver         bool
	DoNotDisturb, BatterySaver, BatteryPercent   bool
	Location, Clock24, USBDebugging, TouchSounds bool

	Brightness, MediaVolume, AlarmVolume, Battery int // per cent
	ScreenTimeout, FontSize, Ringtone             string
	DeviceName, Network                           string
	PIN                                           string // without one, a swipe unlocks the phone
}

// Shortcut is an app on the home screen, or a folder of them.
type Shortcut struct {
	Folder   string
	Packages []string
}

// Contact is a person in the address book.
type Contact struct {
	Name, Phone, Label, Email string
	Birthday                  string // 2006-01-02
	Starred                   bool
}

// Message is one text of a conversation.
type Message struct {
	With, Text string // With is a contact's name, or else a number
	Mine       bool
	At         time.Time
}

// Alarm rings at a time of day.
type Alarm struct {
	Hour, Minute int
	Label        string
	On           bool
}

// Note is a page of the Notes app.
type Note struct {
	Title, Body string
	Edited      time.Time
	Pinned      bool
}

// Shop is the shopping app's data.
type Shop struct {
	SignedIn bool
	Products []Product
	Cart     []Purchase
	Orders   []Purchase
	Address  string
}

// Product is something for sale.
type Product struct {
	Name, About string
	Price       int
}

// Purchase is a line of the cart, or an order once it has a number.
type Purchase struct {
	Product         string
	Quantity, Total int
	Number          string
	At              time.Time
}

// Bank is the banking app's data.
type Bank struct {
	User, Password, Account string
	SignedIn, Frozen        bool
	Balance                 int
	Transactions            []Transaction // newest first
}

// Transaction is a line of the statement. Spending is negative.
type Transaction struct {
	Payee  string
	Amount int
	At     time.Time
}

// Notification is an entry in the shade.
type Notification = display.Notification

// UI is where the user has got to.
type UI struct {
	Front    string             // the package on top; empty for the launcher
	Beside   string             // the package in the lower half of a split screen
	Tasks    map[string][]*Page // each app's back stack
	Seen     map[string]bool    // apps whose pop-up has been dismissed
	Rotation int                // quarter turns
	Spot     int                // which control the D-pad has focused, from 1
	Toast    display.Toast

	Keyboard, Shade, Asleep, Locked bool
	InClone                         bool // the app that has a clone shows that
	HeadsUp                         bool // the shell's last notification floats over the apps

	Overlay *Page // what the system has put over the apps: a call, a crash, the PIN pad
}

// Page is one screen of an app, with what has been done to it.
type Page struct {
	Name, Arg string
	Form      map[string]string // fields and other unsaved values
	Scroll    map[string]int    // in dp
	Dialog    string
	Focus     string
	Cursor    int
	Anchor    int
	Selected  bool // the text between Anchor and Cursor
}

// Clone returns a copy that shares nothing with s.
func (s *State) Clone() *State {
	clone := new(State)
	data, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(data, clone)
	}
	if err != nil {
		panic("apps: the state is not plain data: " + err.Error())
	}
	return clone
}
