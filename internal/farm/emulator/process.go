package emulator

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// process is a running emulator, with the programs that it has started.
type process struct {
	cmd    *exec.Cmd
	output tail // to be read only once it has exited
	exited chan struct{}
}

func launch(program string, args []string, env ...string) (*process, error) {
	p := &process{cmd: exec.Command(program, args...), exited: make(chan struct{})}
	p.cmd.Env, p.cmd.SysProcAttr = append(os.Environ(), env...), attributes()
	// Its crash reporter inherits the pipe, and may outlive it.
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = &p.output, &p.output, time.Second
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		if started <- err; err == nil {
			_ = p.cmd.Wait() // ProcessState says how it went
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// stop asks first, so that the emulator deletes its copies of the AVD's disks.
func (p *process) stop(grace time.Duration) error {
	select {
	case <-p.exited:
		return nil // and its id may be another's by now
	default:
	}
	for _, force := range []bool{false, true} {
		end(p.cmd.Process.Pid, force)
		select {
		case <-p.exited:
			return nil
		case <-time.After(grace):
			grace = defaultGrace
		}
	}
	return fmt.Errorf("the emulator with process id %d can't be stopped", p.cmd.Process.Pid)
}

const tailSize = 16 << 10

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(0, len(t.kept)-tailSize):]
	return len(data), nil
}

func (t *tail) String() string { return string(t.kept) }
