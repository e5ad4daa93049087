package daemon

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	if addr := os.Getenv("TAPIR_TEST_SERVE"); addr != "" {
		fmt.Println(http.ListenAndServe(addr, nil)) //nolint:gosec // a stand-in
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// losing is a server that finds its port taken the first few times.
func losing(t *testing.T, times int) Options {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { taken.Close() })
	return Options{Command: func(addr string) *exec.Cmd {
		if times--; times >= 0 {
			addr = taken.Addr().String()
		}
		cmd := exec.Command(os.Args[0])
		cmd.Env = append(os.Environ(), "TAPIR_TEST_SERVE="+addr)
		return cmd
	}}
}

func TestAServerThatLosesItsPortIsStartedOnAnother(t *testing.T) {
	s, err := Start(losing(t, 2))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Stop()
	reply, err := http.Get("http://" + s.Addr)
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
}

func TestAServerThatNeverStartsSaysWhy(t *testing.T) {
	if _, err := Start(losing(t, tries)); err == nil || !strings.Contains(err.Error(), "bind:") {
		t.Error(err)
	}
}
