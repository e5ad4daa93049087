package android

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/shell"
)

// The keyboards.
const (
	StockIME       = "com.android.inputmethod.latin/.LatinIME"
	ADBKeyboardIME = "com.android.adbkeyboard/.AdbIME"
)

const currentIME, enabledIMEs = "secure/default_input_method", "secure/enabled_input_methods"

// A settingsKeeper is a display whose apps own some of the system's settings.
type settingsKeeper interface {
	Setting(namespace, key string) (value string, ok bool)
	PutSetting(now time.Time, namespace, key, value string) (ok bool)
}

func defaultSettings() map[string]string {
	return map[string]string{
		currentIME: StockIME, enabledIMEs: StockIME, "global/adb_enabled": "1",
		"global/animator_duration_scale": "1.0", "global/transition_animation_scale": "1.0",
		"global/window_animation_scale": "1.0", "system/accelerometer_rotation": "0", "system/user_rotation": "0",
	}
}

// Settings returns those that the system keeps, by "namespace/key".
func (p *Phone) Settings() map[string]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.settings)
}

// IME returns the keyboard in use.
func (p *Phone) IME() string { return p.Settings()[currentIME] }

func (p *Phone) settingsTool(_ context.Context, c *shell.Call) int {
	if c.Arg(1) == "--user" && len(c.Args) > 2 {
		c.Args = c.Args[2:]
	}
	verb, namespace, key := c.Arg(1), c.Arg(2), c.Arg(3)
	switch {
	case !slices.Contains([]string{"system", "secure", "global"}, namespace):
		return c.Fail(255, "Invalid namespace '%s'", namespace)
	case verb == "list":
		all := p.Settings()
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if key, ok := strings.CutPrefix(name, namespace+"/"); ok {
				c.Printf("%s=%s\n", key, all[name])
			}
		}
	case verb == "get" && key != "":
		c.Printf("%s\n", cmp.Or(p.setting(namespace, key), "null"))
	case verb == "put" && len(c.Args) > 4, verb == "delete" && key != "":
		p.putSetting(namespace, key, c.Arg(4))
	default:
		return c.Fail(255, "Bad arguments")
	}
	return 0
}

func (p *Phone) setting(namespace, key string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if keeper, ok := p.display.(settingsKeeper); ok {
		if value, ok := keeper.Setting(namespace, key); ok {
			return value
		}
	}
	return p.settings[namespace+"/"+key]
}

func (p *Phone) putSetting(namespace, key, value string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if keeper, ok := p.display.(settingsKeeper); ok && keeper.PutSetting(time.Now(), namespace, key, value) {
		return
	}
	if p.settings[namespace+"/"+key] = value; value == "" {
		delete(p.settings, namespace+"/"+key)
	}
}

func (p *Phone) ime(_ context.Context, c *shell.Call) int {
	text, ok := p.changeIME(c.Arg(1), c.Args[len(c.Args)-1], c.Args)
	if !ok {
		return c.Fail(255, "%s", text)
	}
	c.Printf("%s\n", text)
	return 0
}

func (p *Phone) changeIME(verb, id string, args []string) (text string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	enabled := strings.Split(p.settings[enabledIMEs], ":")
	others := slices.DeleteFunc(slices.Clone(enabled), func(other string) bool { return other == id })
	was := len(others) < len(enabled)
	switch verb {
	case "list":
		if slices.Contains(args, "-a") {
			enabled = p.imes
		}
		if slices.Contains(args, "-s") {
			return strings.Join(enabled, "\n"), true
		}
		for _, id := range enabled {
			text += id + ":\n  mId=" + id + " mSettingsActivityName=null\n"
		}
		return strings.TrimSuffix(text, "\n"), true
	case "enable":
		if !slices.Contains(p.imes, id) || spend(&p.faults.IMEEnableFails) {
			return "Unknown input method " + id + " cannot be enabled for user #0", false
		}
		p.settings[enabledIMEs] = strings.Join(append(others, id), ":")
		return "Input method " + id + ": " + map[bool]string{true: "already", false: "now"}[was] + " enabled for user #0", true
	case "disable":
		if p.settings[enabledIMEs] = strings.Join(others, ":"); p.settings[currentIME] == id {
			p.settings[currentIME] = StockIME
		}
		return "Input method " + id + ": " + map[bool]string{true: "now", false: "already"}[was] + " disabled for user #0", true
	case "set":
		if !was {
			return "Unknown input method " + id + " cannot be selected for user #0", false
		}
		p.settings[currentIME] = id
		return "Input method " + id + " selected for user #0", true
	case "reset":
		p.settings[currentIME], p.settings[enabledIMEs] = StockIME, StockIME
		return "Reset current and enabled IMEs for user #0", true
	}
	return "Unknown command: " + verb, false
}

func defaultProps(serial string, api int) map[string]string {
	release := cmp.Or(map[int]string{23: "6.0", 24: "7.0", 25: "7.1", 26: "8.0.0", 27: "8.1.0", 28: "9", 29: "10",
		30: "11", 31: "12", 32: "12"}[api], strconv.Itoa(api-20))
	return map[string]string{
		"ro.product.name": "tapir_virtual", "ro.product.model": "Virtual Phone", "ro.product.device": "virtual",
		"ro.product.brand": "tapir", "ro.product.manufacturer": "Tapir", "ro.product.cpu.abi": "arm64-v8a",
		"ro.product.locale": "en-US", "ro.serialno": serial, "ro.kernel.qemu": "1", "ro.boot.qemu": "1",
		"ro.build.version.sdk": strconv.Itoa(api), "ro.build.version.release": release, "sys.boot_completed": "1",
		"ro.build.fingerprint": "tapir/tapir_virtual/virtual:" + release + "/TPR1/1:user/release-keys",
	}
}

func (p *Phone) getprop(_ context.Context, c *shell.Call) int {
	if len(c.Args) > 1 {
		c.Printf("%s\n", cmp.Or(p.props[c.Arg(1)], c.Arg(2)))
		return 0
	}
	for _, name := range slices.Sorted(maps.Keys(p.props)) {
		c.Printf("[%s]: [%s]\n", name, p.props[name])
	}
	return 0
}

// kill treats every signal but 0 as fatal.
func (p *Phone) kill(_ context.Context, c *shell.Call) (exit int) {
	for _, arg := range c.Args[1:] {
		if strings.HasPrefix(arg, "-") {
			continue
		}
		pid, _ := strconv.Atoi(arg)
		p.mu.Lock()
		found, ok := p.processes[pid]
		p.mu.Unlock()
		if !ok {
			exit = c.Fail(1, "/system/bin/sh: kill: %s: No such process", arg)
		} else if c.Arg(1) != "-0" {
			found.kill()
		}
	}
	return exit
}
