// Package android is the virtual phone's operating system: the commands that
// Android gives its shell, with their real outputs and quirks, in front of any
// display.Display.
package android

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/wire"
)

// Options describe a phone. Only Display is required.
type Options struct {
	Display     display.Display
	Serial      string
	API         int  // Android's API level, from 23; 34 unless set
	ADBKeyboard bool // it is installed, though not enabled
	Delays      Delays
	Album       *Album // shared with other phones; may be nil
	// ScreenTimeout, unless zero, is how long the phone stays awake with no input.
	ScreenTimeout time.Duration
	Props         map[string]string // add to or replace what getprop says
	Settings      map[string]string // as returned by Phone.Settings
	// Translations are the labels in apps' resources, by package and then by a
	// locale such as "de" or "zh-TW"; "" is the default. Other apps' labels are literals.
	Translations map[string]map[string]string
	// Receivers answer broadcasts with data, by their action, as an app's receiver may.
	Receivers map[string]func() string
}

// Phone is a virtual phone. It is safe for concurrent use.
type Phone struct {
	api     int
	delays  Delays
	props   map[string]string
	imes    []string
	booted  time.Time
	shell   shell.Shell
	timeout time.Duration

	sharedAlbum *Album
	ownAlbum    Album

	translations map[string]map[string]string
	receivers    map[string]func() string

	mu         sync.Mutex // also serialises the display
	display    display.Display
	faults     Faults
	programs   map[string]shell.Program
	settings   map[string]string
	processes  map[int]process
	lastPID    int
	automation bool // a client holds UiAutomation
	digitizer  digitizer
	lines      []string
	commands   [][]string
	inputs     []Input
	onChange   func()
	activeAt   time.Time
	sessions   map[string][][]byte // the APKs of each install in progress
}

// New starts a phone.
func New(o Options) *Phone {
	p := &Phone{api: cmp.Or(o.API, 34), delays: o.Delays, imes: []string{StockIME}, booted: time.Now().Add(-time.Hour),
		translations: o.Translations, receivers: o.Receivers, display: o.Display, settings: defaultSettings(), processes: map[int]process{}, lastPID: 4000}
	p.timeout, p.activeAt, p.sessions = o.ScreenTimeout, time.Now(), map[string][][]byte{}
	p.sharedAlbum = o.Album
	if o.ADBKeyboard {
		p.imes = append(p.imes, ADBKeyboardIME)
	}
	p.props = defaultProps(cmp.Or(o.Serial, "virtual"), p.api)
	maps.Copy(p.props, o.Props)
	maps.Copy(p.settings, o.Settings)
	p.programs = map[string]shell.Program{
		"input": p.input, "uiautomator": p.uiautomator, "screencap": p.screencap, "getevent": p.getevent,
		"getprop": p.getprop, "kill": p.kill, "unzip": p.unzip,
	}
	for name, program := range map[string]shell.Program{
		"am": p.am, "cmd": p.cmd, "content": p.queryContacts, "dumpsys": p.dumpsys, "ime": p.ime, "logcat": p.logcat, "pm": p.pm, "settings": p.settingsTool, "wm": p.wm,
	} {
		p.programs[name] = func(ctx context.Context, c *shell.Call) int {
			if pause.For(ctx, p.delays.Service) != nil {
				return shell.HungUp
			}
			return program(ctx, c)
		}
	}
	p.shell = shell.Shell{FS: shell.NewFS(), Lookup: p.lookup, Around: p.supervise}
	return p
}

// Identity is what the phone tells an ADB server.
func (p *Phone) Identity() wire.Identity {
	id := wire.Identity{Product: p.props["ro.product.name"], Model: p.props["ro.product.model"], Device: p.props["ro.product.device"]}
	if p.api >= 24 {
		id.Features = []string{"shell_v2", "cmd"}
	}
	return id
}

// Files are the phone's storage.
func (p *Phone) Files() *shell.FS { return p.shell.FS }

// Run carries out a command line that came over ADB.
func (p *Phone) Run(ctx context.Context, line string, streams shell.Streams) int {
	p.mu.Lock()
	p.lines = keep(p.lines, line)
	p.mu.Unlock()
	if pause.For(ctx, p.delays.Command) != nil {
		return shell.HungUp
	}
	return p.shell.Run(ctx, line, streams)
}

// Shell runs a command line directly, with no terminal and no input.
func (p *Phone) Shell(line string) (stdout, stderr string, exit int) {
	var out, errs lockedBuffer
	exit = p.Run(context.Background(), line, shell.Streams{Stdout: &out, Stderr: &errs})
	return out.String(), errs.String(), exit
}

// A lockedBuffer can be written by the programs of a pipeline at once.
type lockedBuffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}

// Install adds a program, or replaces one.
func (p *Phone) Install(name string, program shell.Program) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.programs[name] = program
}

func (p *Phone) lookup(name string) shell.Program {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.programs[name]
}

// Use lends the display, which nothing else touches meanwhile. What it is given
// counts as input. The function must not call the Phone's methods.
func (p *Phone) Use(use func(d display.Display, now time.Time)) {
	inputs, after, changed := p.lend(use)
	if changed != nil && len(inputs) > 0 {
		changed()
	}
	for _, input := range inputs {
		if after != nil {
			after(input)
		}
	}
}

// OnChange sets a function to be called after input has reached the display.
func (p *Phone) OnChange(changed func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.onChange = changed
}

func (p *Phone) lend(use func(display.Display, time.Time)) (inputs []Input, after func(Input), changed func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	log := &inputLog{Display: p.display}
	if p.timeout > 0 && time.Since(p.activeAt) > p.timeout {
		p.display.Key(time.Now(), display.KeySleep)
	}
	use(log, time.Now())
	if log.active || len(log.inputs) > 0 {
		p.activeAt = time.Now()
	}
	for _, input := range log.inputs {
		p.inputs = keep(p.inputs, input)
	}
	return log.inputs, p.faults.AfterInput, p.onChange
}

// UseSystem lends the display's own parts of Android, and reports whether it has them.
func (p *Phone) UseSystem(use func(display.System)) (ok bool) {
	p.withSystem(func(s display.System) {
		ok = true
		use(s)
	})
	return ok
}

// Frame says what is showing. It leaves out XML and Image, which are only valid
// inside Use.
func (p *Phone) Frame() (frame display.Frame) {
	p.Use(func(d display.Display, now time.Time) { frame = d.Frame(now) })
	frame.XML, frame.HelperXML, frame.Image = nil, nil, nil
	return frame
}

// Tree returns the active window's true XML, whatever the faults.
func (p *Phone) Tree() (xml string) {
	p.Use(func(d display.Display, now time.Time) { xml = string(d.Frame(now).XML(false)) })
	return xml
}

func (p *Phone) apps() (apps []display.App) {
	p.Use(func(d display.Display, _ time.Time) { apps = d.Apps() })
	return apps
}

// ClaimAutomation takes the phone's one UiAutomation connection, if it is free.
func (p *Phone) ClaimAutomation() (release func(), ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.automation || p.faults.DumpKilled {
		return nil, false
	}
	p.automation = true
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.automation = false
	}), true
}

type process struct {
	args []string
	kill context.CancelFunc
}

const exitKilled = 128 + 9

// supervise runs a program as a process: logged, open to faults, and killable.
func (p *Phone) supervise(parent context.Context, c *shell.Call, program shell.Program) (exit int) {
	ctx, kill := context.WithCancel(parent)
	defer kill()
	p.mu.Lock()
	p.lastPID++
	pid, faults := p.lastPID, p.faults
	p.processes[pid] = process{c.Args, kill}
	p.commands = keep(p.commands, slices.Clone(c.Args))
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.processes, pid)
		if ctx.Err() != nil && parent.Err() == nil {
			exit = exitKilled
		}
	}()
	c.PID = pid
	if faults.Intercept != nil {
		if exit, handled := faults.Intercept(c); handled {
			return exit
		}
	}
	switch {
	case slices.Contains(faults.Missing, c.Args[0]):
		return c.Fail(127, "/system/bin/sh: %s: inaccessible or not found", c.Args[0])
	case faults.Hang != "" && strings.HasPrefix(strings.Join(c.Args, " "), faults.Hang):
		<-ctx.Done()
		return shell.HungUp
	case faults.ThemeNoise && (c.Args[0] == "uiautomator" || c.Args[0] == "input" && p.api < 31):
		c.Fail(0, "java.io.FileNotFoundException: /data/system/theme_config/theme_compatibility.xml: open failed: ENOENT (No such file or directory)\n"+
			"\tat miui.content.res.ThemeCompatibilityLoader.getVersion(ThemeCompatibilityLoader.java:108)\n"+
			"Caused by: android.system.ErrnoException: open failed: ENOENT (No such file or directory)")
	}
	return program(ctx, c)
}
