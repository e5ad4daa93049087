package temporal

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
)

const testKey = "key-that-opens-the-front"

type settings map[string]string

func (s settings) get(name string) string { return s[name] }

// front is the real server behind TLS that asks for a certificate and a key. It returns settings that it accepts.
func front(r *rig) (address string, accepted settings) {
	plain := &http.Transport{Protocols: new(http.Protocols)}
	plain.Protocols.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: dev.Addr})
	proxy.Transport, proxy.ErrorLog = plain, log.New(io.Discard, "", 0)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+testKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, request)
	}))
	server.EnableHTTP2, server.TLS, server.Config.ErrorLog = true, &tls.Config{ClientAuth: tls.RequireAnyClientCert}, proxy.ErrorLog
	server.StartTLS()
	r.Cleanup(server.Close)
	write := func(name string, data []byte) string {
		path := filepath.Join(r.home, name)
		r.check(os.WriteFile(path, data, 0o600))
		return path
	}
	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	r.check(err)
	cert := write("cert", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return server.Listener.Addr().String(), settings{
		caVariable: cert, certVariable: cert, certKeyVariable: write("private", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
		keyPathVariable: write("key", []byte("\ufeff"+testKey+"\r\n")),
	}
}

func TestABatchRunsOverTLSWithNoKeyOrScreenshotInItsHistory(t *testing.T) {
	r := newRig(t, numbered(1, "open Clock")...)
	address, accepted := front(r)
	server, err := Dial(t.Context(), address, accepted.get)
	r.check(err)
	t.Cleanup(server.Close)
	r.server = server
	episodes := t.TempDir()
	runner := farm.Runner{Suite: farm.Instructions{}, Record: episodes, Agent: agent.Options{Home: r.home, Model: "builtin", Memory: "off"}}
	r.worker("a", farm.Virtuals(1), func(ctx context.Context, _ string, a farm.Attempt) (farm.Result, error) { return runner.Run(ctx, a) })
	result := r.finish(r.background(r.coordinate))[0]
	if text := fmt.Sprint(r.history(1)); !result.Success || !strings.Contains(text, "open Clock") || strings.Contains(text, testKey) {
		t.Errorf("%+v: %s", result, text)
	}
	images, _ := filepath.Glob(filepath.Join(episodes, "*", "*.[pj][np]g"))
	if len(images) == 0 {
		t.Fatal("the worker took no screenshot")
	}
	image, err := os.Stat(images[0])
	r.check(err)
	size := 0
	for _, event := range r.history(1) {
		size += event.Size()
	}
	if int64(size) >= image.Size() {
		t.Errorf("the history has %d bytes, which could hold an image of %d", size, image.Size())
	}
}

func TestARefusedConnectionNamesTheSettingToChange(t *testing.T) {
	r := newRig(t)
	for variable, value := range (settings{keyVariable: "another-key", namespaceVariable: "nonesuch", caVariable: ""}) {
		address, given := front(r)
		given[variable] = value
		if _, err := Dial(t.Context(), address, given.get); err == nil || !strings.Contains(err.Error(), variable) || strings.Contains(err.Error(), "another-key") {
			t.Errorf("with a wrong %s: %v", variable, err)
		}
	}
}

func TestTLSIsOnBeyondThisMachineAndWithAnyKey(t *testing.T) {
	for _, c := range []struct {
		address, want string
		given         settings
		secure        bool
	}{
		{"localhost", "localhost:7233", nil, false},
		{"::1", "[::1]:7233", nil, false},
		{"127.0.0.1:9", "127.0.0.1:9", settings{keyVariable: "k"}, true},
		{"localhost:9", "localhost:9", settings{tlsVariable: "true"}, true},
		{"farm.example", "farm.example:7233", nil, true},
		{"farm.example", "farm.example:7233", settings{tlsVariable: "false"}, false},
	} {
		if o, err := clientOptions(c.address, c.given.get); err != nil || o.HostPort != c.want || (o.ConnectionOptions.TLS != nil) != c.secure {
			t.Errorf("%+v: %s, %v", c, o.HostPort, err)
		}
	}
}

func TestBadSettingsAreRefusedBeforeAnythingIsSent(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for _, given := range []settings{
		{keyVariable: "hunter2", tlsVariable: "false"}, {keyVariable: "hunter2\nmore"}, {keyPathVariable: absent},
		{tlsVariable: "perhaps"}, {caVariable: absent}, {caVariable: "connect.go"}, {certVariable: absent},
	} {
		if _, err := clientOptions("localhost", given.get); problem.ClassOf(err) != problem.Usage || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v: %v", given, err)
		}
	}
	for _, address := range []string{"", ":7233", "http://localhost:7233", "localhost:0", "me:hunter2@localhost:7233"} {
		if _, err := clientOptions(address, noSettings); problem.ClassOf(err) != problem.Usage || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", address, err)
		}
	}
}
