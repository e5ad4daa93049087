package android

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/tapir/tapir/internal/phone/apk"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

// requested are the runtime permissions that every app here asks for.
var requested = []string{
	"android.permission.ACCESS_COARSE_LOCATION", "android.permission.ACCESS_FINE_LOCATION", "android.permission.CAMERA",
	"android.permission.POST_NOTIFICATIONS", "android.permission.READ_CONTACTS", "android.permission.RECORD_AUDIO",
}

// APK builds a file that the virtual phone can install: an app's base, or the split with a name.
func APK(app display.App, split string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	entry, _ := archive.Create("AndroidManifest.xml") // a Buffer doesn't fail
	_, _ = entry.Write(manifest(app, nil, false, split))
	_ = archive.Close()
	return file.Bytes()
}

// takeUser removes "--user N" from a command's arguments, and returns N.
func takeUser(c *shell.Call) (user int) {
	if i := slices.Index(c.Args, "--user"); i >= 0 && i+1 < len(c.Args) {
		user, _ = strconv.Atoi(c.Args[i+1]) // "current" and "all" include the owner
		c.Args = slices.Concat(c.Args[:i], c.Args[i+2:])
	}
	return user
}

func (p *Phone) appsOf(user int) []display.App {
	return slices.DeleteFunc(slices.Clone(p.apps()), func(app display.App) bool { return app.User != user })
}

func (p *Phone) has(user int, pkg string) bool {
	return slices.ContainsFunc(p.appsOf(user), func(app display.App) bool { return app.Package == pkg })
}

func (p *Phone) listUsers(c *shell.Call) {
	c.Printf("Users:\n\tUserInfo{0:Owner:c13} running\n")
	apps := p.apps()
	if i := slices.IndexFunc(apps, func(app display.App) bool { return app.User != 0 }); i >= 0 {
		kind := "Work profile:1030"
		if apps[i].User > 90 {
			kind = "Clones:1010"
		}
		c.Printf("\tUserInfo{%d:%s} running\n", apps[i].User, kind)
	}
}

func (p *Phone) clear(c *shell.Call, user int) int {
	if !p.has(user, c.Arg(2)) {
		return c.Fail(1, "Failed")
	}
	p.withSystem(func(s display.System) { s.ClearData(c.Arg(2)) })
	c.Printf("Success\n")
	return 0
}

// permit is silent about a permission that the app didn't ask for, as newer Androids are.
func (p *Phone) permit(c *shell.Call, user int) int {
	verb, pkg, permission := c.Arg(1), c.Arg(2), c.Arg(3)
	if !p.has(user, pkg) {
		return throw(c, verb, illegal("Unknown package: %s", pkg))
	}
	if slices.Contains(requested, permission) {
		p.withSystem(func(s display.System) { s.Permit(pkg, permission, verb == "grant") })
	}
	return 0
}

// dumpPackage is the part of "dumpsys package PKG" that is about permissions.
func (p *Phone) dumpPackage(c *shell.Call, pkg string) int {
	for _, app := range p.apps() {
		if app.Package != pkg {
			continue
		}
		c.Printf("Packages:\n  Package [%s] (5e1c0d4):\n    install permissions:\n      android.permission.INTERNET: granted=true\n", pkg)
		c.Printf("    User %d: ceDataInode=4211 installed=true hidden=false\n      runtime permissions:\n", app.User)
		for _, permission := range requested {
			granted := false
			p.withSystem(func(s display.System) { granted = s.Permitted(pkg, permission) })
			c.Printf("        %s: granted=%t, flags=[ USER_SENSITIVE_WHEN_GRANTED]\n", permission, granted)
		}
		return 0
	}
	c.Printf("Unable to find package: %s\n", pkg)
	return 0
}

// install follows PackageManagerShellCommand's sessions, with each APK on the standard input.
func (p *Phone) install(c *shell.Call) int {
	verb, id := c.Arg(1), c.Arg(2)
	var data []byte
	if verb == "install-write" { // -S SIZE SESSION NAME -
		size, _ := strconv.Atoi(c.Arg(3))
		id = c.Arg(4)
		if data, _ = io.ReadAll(io.LimitReader(c.Stdin, int64(min(size, shell.Capacity)))); len(data) < size {
			return c.Fail(1, "Error: failed to write; No space left on device")
		}
	}
	p.mu.Lock()
	files, open := p.sessions[id]
	switch {
	case verb == "install-create":
		id, open = strconv.Itoa(1_000_000+c.PID), true
		p.sessions[id] = nil
	case verb == "install-write" && open:
		p.sessions[id] = append(files, data)
	default:
		delete(p.sessions, id)
	}
	p.mu.Unlock()

	switch {
	case !open:
		return throw(c, verb, &exception{"SecurityException", "Caller has no access to session " + id})
	case verb == "install-create":
		c.Printf("Success: created install session [%s]\n", id)
	case verb == "install-write":
		c.Printf("Success: streamed %d bytes\n", len(data))
	case verb == "install-commit":
		return p.commit(c, files)
	default:
		c.Printf("Success\n")
	}
	return 0
}

func (p *Phone) commit(c *shell.Call, files [][]byte) int {
	var pkg, label string
	for _, file := range files {
		manifest, err := apk.Manifest(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			c.Printf("Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse]\n")
			return 1
		}
		if name, split := apk.Identify(manifest); split == "" {
			pkg, label = name, apk.FindLabel(manifest, name, "").Text
		}
	}
	if pkg == "" {
		c.Printf("Failure [INSTALL_FAILED_INVALID_APK: Full install must include a base package]\n")
		return 1
	}
	p.withSystem(func(s display.System) { s.Install(pkg, cmp.Or(label, pkg)) })
	c.Printf("Success\n")
	return 0
}
