// Package keyring keeps the user's secrets in the system's keyring.
package keyring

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

	system "github.com/zalando/go-keyring"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/textfile"
)

// Store is the secrets of one home. TAPIR_SECRET_NAME in the
// environment stands in for one, or overrides it.
type Store struct {
	Home string // the folder that lists their names and apps, which a keyring can't
}

const indexFile = "secrets.json"

var secretName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// An entry is what the index says of a secret, which is never its value.
type entry struct {
	secret.Secret
	Kept bool `json:"kept,omitempty"` // the keyring has a value for it
}

// service keeps one home's secrets apart from another's.
func (k Store) service() string {
	home, err := filepath.Abs(k.Home)
	if err != nil {
		home = k.Home
	}
	return "tapir:" + home
}

// All returns every secret, by name. With none stored it doesn't touch the keyring.
func (k Store) All() ([]secret.Secret, error) {
	all, err := k.index()
	if err != nil {
		return nil, err
	}
	for _, variable := range os.Environ() {
		key, value, _ := strings.Cut(variable, "=")
		if name, ok := strings.CutPrefix(key, secret.Prefix); ok && value != "" && secretName().MatchString(name) {
			e := all[secret.Variable(name)]
			e.Name, e.Value = cmp.Or(e.Name, strings.ToLower(name)), value
			all[secret.Variable(name)] = e
		}
	}
	var secrets []secret.Secret
	for _, e := range sorted(all) {
		if e.Value == "" {
			// A locked keyring stops only the step that needs it.
			e.Value, _ = system.Get(k.service(), secret.Variable(e.Name))
		}
		secrets = append(secrets, e.Secret)
	}
	return secrets, nil
}

// Cached returns secrets that are read again only after a Set or a Remove, by any
// process. A locked keyring may prompt the user at every read. They are not safe
// for concurrent use.
func (k Store) Cached() secret.Store { return &cached{store: k} }

type cached struct {
	store Store
	index fs.FileInfo // as it was when all was read
	all   []secret.Secret
}

func (c *cached) All() ([]secret.Secret, error) {
	index, _ := os.Stat(filepath.Join(c.store.Home, indexFile)) // All reports what is wrong with it
	if index != nil && c.index != nil && os.SameFile(index, c.index) && index.ModTime().Equal(c.index.ModTime()) {
		return c.all, nil
	}
	all, err := c.store.All()
	if err == nil {
		c.index, c.all = index, all
	}
	return all, err
}

// Set stores a secret. One with no value is only named and bound to its app,
// and gets its value from the environment. A new value keeps the old one's app
// unless it names another.
func (k Store) Set(s secret.Secret) error {
	if !secretName().MatchString(s.Name) {
		return problem.New(problem.Usage, "%q can't be a secret's name", s.Name).Try("Use up to 64 letters, digits, dots, dashes and underscores.")
	}
	all, err := k.index()
	if err != nil {
		return err
	}
	// The binding goes first: a value must never be usable without it.
	before := maps.Clone(all)
	old := all[secret.Variable(s.Name)]
	s.App = cmp.Or(s.App, old.App)
	all[secret.Variable(s.Name)] = entry{s, old.Kept || s.Value != ""}
	if err := k.save(all); err != nil || s.Value == "" {
		return err
	}
	if err := system.Set(k.service(), secret.Variable(s.Name), s.Value); err != nil {
		return errors.Join(problem.New(problem.Usage, "the system's keyring didn't take the secret: %w", err).
			Try("Unlock it. Where there is none, set %s in the environment, and bind that to an app with: tapir secret set %s --env --app APP", secret.Variable(s.Name), s.Name),
			k.save(before))
	}
	return nil
}

// Remove forgets a stored secret.
func (k Store) Remove(name string) error {
	all, err := k.index()
	if err != nil {
		return err
	}
	key := secret.Variable(name)
	if _, ok := all[key]; !ok {
		return problem.New(problem.Usage, "no secret named %q is stored", name).Try("See: tapir secret list. If it comes from the environment, unset %s.", key)
	}
	if all[key].Kept {
		if err := system.Delete(k.service(), key); err != nil && !errors.Is(err, system.ErrNotFound) {
			return problem.New(problem.Usage, "the system's keyring didn't erase the secret: %w", err).Try("Unlock it, and run this again.")
		}
	}
	delete(all, key)
	return k.save(all)
}

func (k Store) index() (map[string]entry, error) {
	all := map[string]entry{}
	path := filepath.Join(k.Home, indexFile)
	data, err := os.ReadFile(path)
	if k.Home == "" || errors.Is(err, fs.ErrNotExist) {
		return all, nil
	}
	var listed []entry
	if err == nil {
		err = json.Unmarshal(data, &listed)
	}
	if err != nil {
		// Going on would let a secret from the environment loose of its app.
		return nil, problem.New(problem.Usage, "%s can't be read: %w", path, err).Try("Delete it, and store your secrets again with: tapir secret set")
	}
	for _, s := range listed {
		all[secret.Variable(s.Name)] = s
	}
	return all, nil
}

func (k Store) save(all map[string]entry) error {
	data, err := json.MarshalIndent(sorted(all), "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(k.Home, 0o700); err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(k.Home, indexFile), data)
}

func sorted(all map[string]entry) []entry {
	return slices.SortedFunc(maps.Values(all), func(a, b entry) int { return strings.Compare(a.Name, b.Name) })
}
