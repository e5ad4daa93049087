package phone

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/lowlevel"
)

const sharedStorage = "/sdcard"

// sharedPath places a name in the phone's shared storage, and refuses one that leads out of it.
func sharedPath(name string) (string, error) {
	full := path.Join(sharedStorage, name)
	if path.IsAbs(name) {
		full = path.Clean(name)
	}
	if rest, ok := strings.CutPrefix(full+"/", "/storage/emulated/0/"); ok {
		full = path.Join(sharedStorage, rest)
	}
	if !strings.HasPrefix(full+"/", sharedStorage+"/") || strings.ContainsFunc(name, unicode.IsControl) {
		return "", lowlevel.Failure(fmt.Sprintf(`%q is not in the phone's shared storage; give a path such as "Download/a.pdf"`, name))
	}
	return full, nil
}

// push copies a file to the phone. A new destination with no extension is a folder.
// The file takes its name only once it is whole.
func (p *Phone) push(ctx context.Context, file, to string) error {
	dest, err := sharedPath(to)
	if err != nil {
		return err
	}
	folder, err := p.query(ctx, "[ -d "+adb.Quote(dest)+" ]")
	if err != nil {
		return err
	}
	if folder.Exit == 0 || path.Ext(dest) == "" || strings.HasSuffix(to, "/") {
		dest = path.Join(dest, filepath.Base(file))
	}
	draft := path.Join(path.Dir(dest), ".tapir-draft")
	var size int64
	out, err := p.upload(ctx, file, func(n int64) string {
		size = n
		return fmt.Sprintf("mkdir -p %s && cat > %s && wc -c %[2]s", adb.Quote(path.Dir(dest)), adb.Quote(draft))
	})
	if whole := strings.HasPrefix(strings.TrimSpace(string(out.Stdout)), fmt.Sprint(size, " ")); err == nil && !whole {
		err = lowlevel.Failure("the phone didn't take the file: " + gist(string(out.Stderr)))
	}
	if err == nil {
		_, err = p.change(ctx, adb.Quote("mv", draft, dest), "")
	}
	if err != nil {
		p.tidy(ctx, adb.Quote("rm", "-f", draft))
		return err
	}
	// Galleries and pickers list only what the media scanner has been told of.
	link := url.URL{Scheme: "file", Path: dest}
	_, err = p.query(ctx, adb.Quote("am", "broadcast", "-a", "android.intent.action.MEDIA_SCANNER_SCAN_FILE", "-d", link.String()))
	return err
}

// pull copies a file from the phone. What was at the destination stays until the copy is whole.
func (p *Phone) pull(ctx context.Context, from, file string) error {
	source, err := sharedPath(from)
	if err != nil {
		return err
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() || strings.HasSuffix(file, "/") {
		file = filepath.Join(file, path.Base(source))
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return fileFailure(file, "written", err)
	}
	draft, err := os.CreateTemp(filepath.Dir(file), ".tapir-*")
	if err != nil {
		return fileFailure(file, "written", err)
	}
	defer os.Remove(draft.Name())
	out, err := p.transfer(ctx, adb.Quote("cat", source), nil, draft)
	closeErr := cmp.Or(draft.Sync(), draft.Close())
	switch {
	case err != nil:
		return err
	case out.Exit != 0:
		return lowlevel.Failure(fmt.Sprintf("%q can't be read on the phone: %s", from, gist(string(out.Stderr))))
	case closeErr != nil:
		return fileFailure(file, "written", closeErr)
	}
	if err := os.Rename(draft.Name(), file); err != nil {
		return fileFailure(file, "written", err)
	}
	return nil
}

func fileFailure(file, how string, err error) error {
	return lowlevel.Failure(fmt.Sprintf("%q can't be %s on this computer: %v", file, how, cmp.Or(errors.Unwrap(err), err)))
}

// transfer runs a command once, for as long as it takes. Its input and its output
// may be files; with no file for it, the output is returned.
func (p *Phone) transfer(ctx context.Context, command string, in io.Reader, out io.Writer) (output, error) {
	p.helper.sight.unused = false
	proc, err := p.runner.start(ctx, command, plainly)
	if err != nil {
		return output{}, p.link.explain(err)
	}
	var feeding errgroup.Group
	if in != nil {
		feeding.Go(func() error {
			_, err := io.Copy(proc, in)
			return errors.Join(err, proc.CloseStdin())
		})
	}
	var printed bytes.Buffer
	if out == nil {
		out = &printed
	}
	_, err = io.Copy(out, proc)
	proc.Close()
	_ = feeding.Wait() // a command that didn't get all of its input says so itself
	if local, ok := errors.AsType[*fs.PathError](err); ok {
		return output{}, fileFailure(local.Path, "written", local)
	}
	return output{printed.Bytes(), proc.Stderr(), proc.Exit()}, p.link.explain(err)
}

// tidy removes what a failure has left on the phone, even after Ctrl-C. That failure is the one to report.
func (p *Phone) tidy(ctx context.Context, command string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.limits.cleanUp)
	defer cancel()
	_, _ = p.run(ctx, command, plainly)
}
