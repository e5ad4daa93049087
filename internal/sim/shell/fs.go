package shell

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Capacity is how many bytes the files of one phone may hold in all.
const Capacity = 128 << 20

// An errno is worded as Android's C library words it.
type errno string

func (e errno) Error() string { return string(e) }

func (e errno) Is(target error) bool { return e == errMissing && target == fs.ErrNotExist }

const (
	errMissing  errno = "No such file or directory"
	errReadOnly errno = "Read-only file system"
	errDenied   errno = "Permission denied"
	errIsDir    errno = "Is a directory"
	errNotDir   errno = "Not a directory"
	errFull     errno = "No space left on device"
	errExists   errno = "File exists"
)

// FS is a phone's files, in memory. As for Android's shell user, only
// /data/local/tmp and the shared storage can be written. Relative names start
// at the root. It is safe for concurrent use.
type FS struct {
	mu    sync.Mutex
	files map[string]*file
	used  int

	bootID file // the kernel's, and so no part of the storage
}

type file struct {
	name     string
	data     []byte // only ever appended to, so readers may keep it
	mode     fs.FileMode
	modified time.Time
}

func (f file) Name() string       { return f.name }
func (f file) Size() int64        { return int64(len(f.data)) }
func (f file) Mode() fs.FileMode  { return f.mode }
func (f file) ModTime() time.Time { return f.modified }
func (f file) IsDir() bool        { return f.mode.IsDir() }
func (f file) Sys() any           { return nil }

// NewFS returns the folders of a phone that was just set up.
func NewFS() *FS {
	f := &FS{files: map[string]*file{}}
	for _, dir := range []string{"/", "/data", "/data/local", "/data/local/tmp", "/dev", "/system", "/system/bin",
		"/sdcard", "/sdcard/DCIM", "/sdcard/Download", "/sdcard/Pictures"} {
		f.files[dir] = &file{name: path.Base(dir), mode: fs.ModeDir | 0o771, modified: time.Now()}
	}
	id := make([]byte, 16)
	rand.Read(id)
	f.bootID = file{name: "boot_id", mode: 0o444, modified: time.Now(),
		data: fmt.Appendf(nil, "%x-%x-%x-%x-%x\n", id[:4], id[4:6], id[6:8], id[8:10], id[10:])}
	return f
}

func canonical(name string) string {
	name = path.Join("/", filepath.ToSlash(name))
	if rest, ok := strings.CutPrefix(name+"/", "/storage/emulated/0/"); ok {
		return path.Join("/sdcard", rest)
	}
	return name
}

func writable(name string) error {
	switch {
	case strings.HasPrefix(name, "/sdcard/"), strings.HasPrefix(name, "/data/local/tmp/"):
		return nil
	case strings.HasPrefix(name, "/data/"), strings.HasPrefix(name, "/dev/"):
		return errDenied
	}
	return errReadOnly
}

// Stat describes a file or folder.
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if found := f.files[canonical(name)]; found != nil {
		return *found, nil
	}
	if canonical(name) == "/proc/sys/kernel/random/boot_id" {
		return f.bootID, nil
	}
	return nil, errMissing
}

// ReadFile returns a file's content, which the caller must not change.
func (f *FS) ReadFile(name string) ([]byte, error) {
	info, err := f.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errIsDir
	}
	return slices.Clip(info.(file).data), nil
}

// ReadDir lists a folder by name.
func (f *FS) ReadDir(name string) ([]fs.FileInfo, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = canonical(name)
	if err := f.isDir(name); err != nil {
		return nil, err
	}
	var list []fs.FileInfo
	for full, entry := range f.files {
		if full != "/" && path.Dir(full) == name {
			list = append(list, *entry)
		}
	}
	slices.SortFunc(list, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return list, nil
}

// Paths lists every regular file, so that a test can show nothing was left.
func (f *FS) Paths() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var paths []string
	for full, entry := range f.files {
		if !entry.IsDir() {
			paths = append(paths, full)
		}
	}
	slices.Sort(paths)
	return paths
}

func (f *FS) isDir(name string) error {
	switch dir := f.files[name]; {
	case dir == nil:
		return errMissing
	case !dir.IsDir():
		return errNotDir
	}
	return nil
}

// WriteFile creates or replaces a file in a folder that exists.
func (f *FS) WriteFile(name string, data []byte, perm fs.FileMode) error {
	return f.write(name, data, perm, true)
}

func (f *FS) write(name string, data []byte, perm fs.FileMode, replace bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = canonical(name)
	next := file{name: path.Base(name), mode: perm.Perm(), modified: time.Now()}
	used := f.used + len(data)
	switch old := f.files[name]; {
	case old == nil:
	case old.IsDir():
		return errIsDir
	case replace:
		used -= len(old.data)
	default:
		next.data, next.mode = old.data, old.mode
	}
	if err := f.isDir(path.Dir(name)); err != nil {
		return err
	}
	if err := writable(name); err != nil {
		return err
	}
	if used > Capacity {
		return errFull
	}
	next.data = append(next.data, data...)
	f.files[name], f.used = &next, used
	return nil
}

// MkdirAll makes a folder and those above it.
func (f *FS) MkdirAll(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.mkdirAll(canonical(name))
}

func (f *FS) mkdirAll(name string) error {
	if err := f.isDir(name); !errors.Is(err, errMissing) {
		return err
	}
	if err := writable(name); err != nil {
		return err
	}
	if err := f.mkdirAll(path.Dir(name)); err != nil {
		return err
	}
	f.files[name] = &file{name: path.Base(name), mode: fs.ModeDir | 0o771, modified: time.Now()}
	return nil
}

// RemoveAll deletes a file, or a folder with what is in it.
func (f *FS) RemoveAll(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = canonical(name)
	if f.files[name] == nil {
		return errMissing
	}
	if err := writable(name); err != nil {
		return err
	}
	for full, entry := range f.files {
		if full == name || strings.HasPrefix(full, name+"/") {
			f.used -= len(entry.data)
			delete(f.files, full)
		}
	}
	return nil
}

func (f *FS) chmod(name string, perm fs.FileMode) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = canonical(name)
	found := f.files[name]
	if found == nil {
		return errMissing
	}
	if err := writable(name); err != nil {
		return err
	}
	found.mode = found.mode.Type() | perm.Perm()
	return nil
}
