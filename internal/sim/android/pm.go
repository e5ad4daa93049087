package android

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

func componentOf(app display.App) string {
	if strings.Contains(app.Activity, "/") {
		return app.Activity
	}
	return app.Package + "/" + app.Activity
}

func apkPath(app display.App) string {
	return "/data/app/~~c2lt==/" + app.Package + "-YXBr==/base.apk"
}

func (p *Phone) pm(_ context.Context, c *shell.Call) int {
	last := c.Args[len(c.Args)-1]
	switch verb := c.Arg(1); {
	case verb == "list" && c.Arg(2) == "packages":
		for _, app := range p.apps() {
			switch {
			case len(c.Args) > 3 && strings.Contains(last, ".") && !strings.Contains(app.Package, last):
			case slices.Contains(c.Args, "-f"):
				c.Printf("package:%s=%s\n", apkPath(app), app.Package)
			default:
				c.Printf("package:%s\n", app.Package)
			}
		}
	case verb == "path":
		for _, app := range p.apps() {
			if app.Package == last {
				c.Printf("package:%s\n", apkPath(app))
				return 0
			}
		}
		return 1
	case (verb == "query-activities" || verb == "resolve-activity") && p.api >= 24:
		return p.query(c, verb)
	default:
		return c.Fail(255, "Unknown command: %s", verb)
	}
	return 0
}

// query knows only the activities that the launcher shows.
func (p *Phone) query(c *shell.Call, verb string) int {
	args := c.Args[2:]
	if i := slices.Index(args, "--query-flags"); i >= 0 {
		args = slices.Concat(args[:i], args[min(i+2, len(args)):])
	}
	intent, switches, err := parseIntent(args, "--brief", "--components")
	if err != nil {
		return throw(c, verb, err)
	}
	var handler string
	if intent.Action != actionMain && intent.Action != "" {
		p.withSystem(func(s display.System) { handler = s.Handler(time.Now(), intent) })
	}
	found := slices.DeleteFunc(slices.Clone(p.apps()), func(app display.App) bool {
		if handler != "" {
			return longComponent(handler) != longComponent(componentOf(app))
		}
		return intent.Action != actionMain && intent.Action != "" || slices.Contains(intent.Categories, categoryHome) ||
			intent.Package != "" && intent.Package != app.Package
	})
	const match = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false"
	switch {
	case verb == "resolve-activity" && len(found) == 0:
		c.Printf("No activity found\n")
	case len(found) == 0:
		c.Printf("No activities found\n")
	case slices.Contains(switches, "--components"):
		for _, app := range found {
			c.Printf("%s\n", shortComponent(componentOf(app)))
		}
	case verb == "resolve-activity":
		c.Printf("%s\n%s\n", match, shortComponent(componentOf(found[0])))
	default:
		c.Printf("%d activities found:\n", len(found))
		for i, app := range found {
			c.Printf("  Activity #%d:\n    %s\n    %s\n", i, match, shortComponent(componentOf(app)))
		}
	}
	return 0
}

// unzip serves the one thing of an app's APK that is modelled: its manifest.
func (p *Phone) unzip(_ context.Context, c *shell.Call) int {
	if c.Arg(1) != "-p" {
		return c.Fail(1, "usage: unzip [-d DIR] [-lnopqv] ZIP [FILE...] [-x FILE...]")
	}
	icons := slices.DeleteFunc(slices.Clone(p.apps()), func(app display.App) bool { return apkPath(app) != c.Arg(2) })
	if len(icons) == 0 {
		return c.Fail(1, "unzip: couldn't open %s: I/O error", c.Arg(2))
	}
	if slices.Contains(c.Args[3:], "AndroidManifest.xml") {
		_, _ = c.Stdout.Write(manifest(icons[0], icons[1:]))
	}
	return 0
}

func littleEndian(fields ...any) (data []byte) {
	for _, field := range fields {
		data, _ = binary.Append(data, binary.LittleEndian, field)
	}
	return data
}

// resChunk is a ResChunk_header of androidfw/ResourceTypes.h, with what follows.
func resChunk(kind uint16, header, body []byte) []byte {
	return littleEndian(kind, uint16(8+len(header)), uint32(8+len(header)+len(body)), header, body)
}

// manifest compiles an app's manifest to Android's binary XML. The label is a
// literal, where most real apps refer to their resources.
func manifest(app display.App, siblings []display.App) []byte {
	const none, typeString = ^uint32(0), 3 << 24
	pool := []string{"label", "name"} // first, in the order of their resource ids
	index := func(text string) uint32 {
		if !slices.Contains(pool, text) {
			pool = append(pool, text)
		}
		return uint32(slices.Index(pool, text))
	}
	line, android := littleEndian(uint32(1), none), index("http://schemas.android.com/apk/res/android")
	element := func(name string, namespace uint32, attribute, value string, children ...[]byte) []byte {
		start := littleEndian(none, index(name), []uint16{20, 20, 0, 0, 0, 0})
		if attribute != "" {
			start = littleEndian(none, index(name), []uint16{20, 20, 1, 0, 0, 0},
				[]uint32{namespace, index(attribute), index(value), typeString | 8, index(value)})
		}
		return slices.Concat(resChunk(0x102, line, start), slices.Concat(children...), resChunk(0x103, line, littleEndian(none, index(name))))
	}
	_, activity, _ := strings.Cut(longComponent(componentOf(app)), "/")
	namespace := littleEndian(index("android"), android)
	var aliases []byte
	for _, s := range siblings {
		_, name, _ := strings.Cut(longComponent(componentOf(s)), "/")
		attribute := func(key, value string) []uint32 {
			return []uint32{android, index(key), index(value), typeString | 8, index(value)}
		}
		tag := littleEndian(none, index("activity-alias"))
		start := littleEndian(tag, []uint16{20, 20, 2, 0, 0, 0}, attribute("label", s.Label), attribute("name", name))
		aliases = slices.Concat(aliases, resChunk(0x102, line, start), resChunk(0x103, line, tag))
	}
	tree := element("manifest", none, "package", app.Package,
		element("application", android, "label", app.Label,
			element("activity", android, "name", activity,
				element("intent-filter", none, "", "",
					element("action", android, "name", actionMain),
					element("category", android, "name", categoryLauncher))), aliases))
	return resChunk(0x3, nil, slices.Concat(stringPool(pool), resChunk(0x180, nil, littleEndian([]uint32{0x01010001, 0x01010003})),
		resChunk(0x100, line, namespace), tree, resChunk(0x101, line, namespace)))
}

func stringPool(pool []string) []byte {
	var offsets []uint32
	var data []byte
	for _, text := range pool {
		units := utf16.Encode([]rune(text))
		offsets = append(offsets, uint32(len(data)))
		data = append(data, littleEndian(uint16(len(units)), units, uint16(0))...)
	}
	data = append(data, make([]byte, len(data)%4)...)
	header := littleEndian([]uint32{uint32(len(pool)), 0, 0, uint32(28 + 4*len(pool)), 0})
	return resChunk(0x1, header, littleEndian(offsets, data))
}
