package privacy

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zalando/go-keyring"

	"github.com/tapir/tapir/internal/lazy"
	"github.com/tapir/tapir/internal/problem"
)

// Secret is a value that models know only by name.
type Secret struct {
	Name  string `json:"name"`
	Value string `json:"-"`             // empty if its store can't be read now
	App   string `json:"app,omitempty"` // the only app where it may be typed; empty for any
}

// Secrets is a store of secrets.
type Secrets interface {
	All() ([]Secret, error)
}

// Keyring keeps secrets in the system's keyring. TAPIR_SECRET_NAME in the
// environment stands in for one, or overrides it.
type Keyring struct {
	Home string // the folder that lists their names and apps, which a keyring can't
}

const (
	prefix    = "TAPIR_SECRET_"
	indexFile = "secrets.json"
)

var secretName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// variable is a secret's name in the environment. Names that share one are the same name.
func variable(name string) string {
	return prefix + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
}

// service keeps one home's secrets apart from another's.
func (k Keyring) service() string {
	home, err := filepath.Abs(k.Home)
	if err != nil {
		home = k.Home
	}
	return "tapir:" + home
}

// All returns every secret, by name. With none stored it doesn't touch the keyring.
func (k Keyring) All() ([]Secret, error) {
	all, err := k.index()
	if err != nil {
		return nil, err
	}
	for _, entry := range os.Environ() {
		key, value, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, prefix); ok && value != "" && secretName().MatchString(name) {
			known := all[variable(name)]
			all[variable(name)] = Secret{Name: cmp.Or(known.Name, strings.ToLower(name)), Value: value, App: known.App}
		}
	}
	for key, s := range all {
		if s.Value == "" {
			// A locked keyring stops only the step that needs it.
			s.Value, _ = keyring.Get(k.service(), key)
			all[key] = s
		}
	}
	return sorted(all), nil
}

// Cached returns secrets that are read again only after a Set or a Remove, by any
// process. A locked keyring may prompt the user at every read. They are not safe
// for concurrent use.
func (k Keyring) Cached() Secrets { return &cachedKeyring{keyring: k} }

type cachedKeyring struct {
	keyring Keyring
	index   fs.FileInfo // as it was when all was read
	all     []Secret
}

func (c *cachedKeyring) All() ([]Secret, error) {
	index, _ := os.Stat(filepath.Join(c.keyring.Home, indexFile)) // All reports what is wrong with it
	if index != nil && c.index != nil && os.SameFile(index, c.index) && index.ModTime().Equal(c.index.ModTime()) {
		return c.all, nil
	}
	all, err := c.keyring.All()
	if err == nil {
		c.index, c.all = index, all
	}
	return all, err
}

// Set stores a secret. One with no value is only named and bound to its app,
// and gets its value from the environment. A new value keeps the old one's app
// unless it names another.
func (k Keyring) Set(s Secret) error {
	if !secretName().MatchString(s.Name) {
		return problem.New(problem.Usage, "%q can't be a secret's name", s.Name).Try("Use up to 64 letters, digits, dots, dashes and underscores.")
	}
	all, err := k.index()
	if err != nil {
		return err
	}
	// The binding goes first: a value must never be usable without it.
	before := maps.Clone(all)
	s.App = cmp.Or(s.App, all[variable(s.Name)].App)
	all[variable(s.Name)] = s
	if err := k.save(all); err != nil || s.Value == "" {
		return err
	}
	if err := keyring.Set(k.service(), variable(s.Name), s.Value); err != nil {
		return errors.Join(problem.New(problem.Usage, "the system's keyring didn't take the secret: %w", err).
			Try("Unlock it. Where there is none, set %s in the environment, and bind that to an app with: tapir secret set %s --env --app APP", variable(s.Name), s.Name),
			k.save(before))
	}
	return nil
}

// Remove forgets a stored secret.
func (k Keyring) Remove(name string) error {
	all, err := k.index()
	if err != nil {
		return err
	}
	key := variable(name)
	if _, ok := all[key]; !ok {
		return problem.New(problem.Usage, "no secret named %q is stored", name).Try("See: tapir secret list. If it comes from the environment, unset %s.", key)
	}
	if _, err := keyring.Get(k.service(), key); err == nil {
		if err := keyring.Delete(k.service(), key); err != nil {
			return problem.New(problem.Usage, "the system's keyring didn't erase the secret: %w", err).Try("Unlock it, and run this again.")
		}
	}
	delete(all, key)
	return k.save(all)
}

func (k Keyring) index() (map[string]Secret, error) {
	all := map[string]Secret{}
	path := filepath.Join(k.Home, indexFile)
	data, err := os.ReadFile(path)
	if k.Home == "" || errors.Is(err, fs.ErrNotExist) {
		return all, nil
	}
	var listed []Secret
	if err == nil {
		err = json.Unmarshal(data, &listed)
	}
	if err != nil {
		// Going on would let a secret from the environment loose of its app.
		return nil, problem.New(problem.Usage, "%s can't be read: %w", path, err).Try("Delete it, and store your secrets again with: tapir secret set")
	}
	for _, s := range listed {
		all[variable(s.Name)] = s
	}
	return all, nil
}

func (k Keyring) save(all map[string]Secret) error {
	data, err := json.MarshalIndent(sorted(all), "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(k.Home, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(k.Home, indexFile)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(k.Home, indexFile))
}

func sorted(all map[string]Secret) []Secret {
	return slices.SortedFunc(maps.Values(all), func(a, b Secret) int { return strings.Compare(a.Name, b.Name) })
}
