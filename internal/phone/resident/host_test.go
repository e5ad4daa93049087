package resident_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tapir/tapir/internal/phone/resident"
	"github.com/tapir/tapir/internal/test/testenv"
)

// hostPhone runs the client's command lines in mksh, which is Android's shell,
// with a script as app_process and a test's folder as /data/local/tmp.
type hostPhone struct {
	mksh, bin, tmp string
	last           *hostProcess
}

func newHostPhone(t *testing.T, appProcess string) *hostPhone {
	p := &hostPhone{mksh: testenv.Program(t, "mksh"), bin: t.TempDir(), tmp: t.TempDir()}
	p.install(t, "app_process", appProcess)
	return p
}

func (p *hostPhone) install(t *testing.T, name, script string) {
	if err := os.WriteFile(filepath.Join(p.bin, name), []byte("#!"+p.mksh+"\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
}

func (p *hostPhone) shell(ctx context.Context, command string) (resident.Process, error) {
	cmd := exec.Command(p.mksh, "-c", strings.ReplaceAll(command, "/data/local/tmp", p.tmp))
	cmd.Env = append(os.Environ(), "PATH="+p.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	stdout, out := io.Pipe()
	proc := &hostProcess{cmd: cmd, PipeReader: stdout, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = out, &proc.stderr
	var err error
	if proc.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait()
		out.Close()
		close(proc.exited)
	}()
	context.AfterFunc(ctx, func() { proc.Close() })
	p.last = proc
	return proc, nil
}

type hostProcess struct {
	*io.PipeReader
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stderr bytes.Buffer
	exited chan struct{}
	once   sync.Once
}

func (p *hostProcess) Write(b []byte) (int, error) { return p.stdin.Write(b) }
func (p *hostProcess) CloseStdin() error           { return p.stdin.Close() }
func (p *hostProcess) Stderr() []byte              { return p.stderr.Bytes() }

// Close does what adbd does when its socket closes.
func (p *hostProcess) Close() error {
	p.once.Do(func() {
		_ = p.cmd.Process.Signal(syscall.SIGHUP)
		p.stdin.Close()
		p.PipeReader.Close()
	})
	return nil
}
