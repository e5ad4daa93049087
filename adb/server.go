package adb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// dial connects to the server, first starting it if that is ours to do.
func (c Client) dial(ctx context.Context, timeout time.Duration) (net.Conn, error) {
	addr, err := c.ResolveAddr()
	if err != nil {
		return nil, err
	}
	dial := c.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: timeout}).DialContext
	}
	host, port, _ := net.SplitHostPort(addr)
	network, listen, local := "tcp", "tcp:"+port, host == "127.0.0.1"
	if path, ok := strings.CutPrefix(addr, fileSocket); ok {
		network, listen, local, addr = "unix", addr, true, path
	}
	socket, err := dial(ctx, network, addr)
	mayStart := local && c.Addr == "" && c.Dial == nil // a server that the caller named is the caller's to start
	if err != nil && ctx.Err() == nil && mayStart {
		if err := startServer(ctx, listen, timeout); err != nil {
			return nil, err
		}
		socket, err = dial(ctx, network, addr)
	}
	switch {
	case err == nil:
		return socket, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("%w: %w", ErrNoServer, err)
}

func startServer(ctx context.Context, listen string, timeout time.Duration) error {
	program, ok := findProgram()
	if !ok {
		return fmt.Errorf("%w\n  %s", ErrNotInstalled, howToInstall(runtime.GOOS))
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(bounded, program, "-L", listen, "start-server")
	cmd.WaitDelay = 200 * time.Millisecond // the daemon may inherit the pipe and never close it
	out, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("%w: %s start-server failed (%w): %s", ErrNoServer, program, err, bytes.TrimSpace(out))
	}
	return nil
}

// findProgram also looks where Android Studio puts adb, which is off the PATH.
func findProgram() (string, bool) {
	home, _ := os.UserHomeDir()
	candidates := []string{"adb"}
	for _, sdk := range [][]string{
		{os.Getenv("ANDROID_HOME")},
		{os.Getenv("ANDROID_SDK_ROOT")},
		{home, "Android", "Sdk"},
		{home, "Library", "Android", "sdk"},
		{os.Getenv("LOCALAPPDATA"), "Android", "Sdk"},
	} {
		if sdk[0] != "" {
			candidates = append(candidates, filepath.Join(append(sdk, "platform-tools", "adb")...))
		}
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}

func howToInstall(goos string) string {
	switch goos {
	case "darwin":
		return "Install it with: brew install --cask android-platform-tools"
	case "windows":
		return "Install it with: winget install Google.PlatformTools"
	case "android":
		return "Install it with: pkg install android-tools"
	}
	return "Install it with: sudo apt install adb (on Fedora and Arch the package is android-tools)"
}
