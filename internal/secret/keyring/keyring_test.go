package keyring

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	system "github.com/zalando/go-keyring"

	"github.com/tapir/tapir/internal/secret"
)

func TestCachedSecretsAreReadAgainOnlyAfterAChange(t *testing.T) {
	store := Store{Home: t.TempDir()}
	cached := store.Cached()
	check := func(want string) {
		t.Helper()
		if all, err := cached.All(); err != nil || len(all) != 1 || all[0].Value != want {
			t.Fatalf("got %+v, %v; want %q", all, err, want)
		}
	}
	set := func() {
		if err := store.Set(secret.Secret{Name: "pin"}); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("TAPIR_SECRET_PIN", "first")
	set()
	check("first")
	t.Setenv("TAPIR_SECRET_PIN", "second")
	check("first")
	set()
	check("second")
}

func TestTheKeyringKeepsValuesOffTheDisk(t *testing.T) {
	system.MockInit()
	k := Store{Home: t.TempDir()}
	must(t, k.Set(secret.Secret{Name: "my-bank", Value: "old", App: "bank"}))
	must(t, k.Set(secret.Secret{Name: "my-bank", Value: "hunter2"})) // a changed password stays bound
	must(t, k.Set(secret.Secret{Name: "mail", App: "mail"}))
	t.Setenv("TAPIR_SECRET_MAIL", "from-env")
	all, err := k.All()
	if want := []secret.Secret{{Name: "mail", Value: "from-env", App: "mail"}, {Name: "my-bank", Value: "hunter2", App: "bank"}}; err != nil || !slices.Equal(all, want) {
		t.Errorf("got %v, %v", all, err)
	}
	if index, _ := os.ReadFile(filepath.Join(k.Home, indexFile)); strings.Contains(string(index), "hunter2") {
		t.Errorf("on disk: %s", index)
	}
	must(t, k.Remove("MY_BANK"))
	if _, err := system.Get(k.service(), secret.Variable("my-bank")); err == nil {
		t.Error("the value is still in the keyring")
	}

	system.MockInitWithError(errors.New("no bus"))
	err = k.Set(secret.Secret{Name: "door", Value: "x"})
	if all, _ := k.All(); err == nil || !strings.Contains(err.Error(), "TAPIR_SECRET_DOOR") || len(all) != 1 {
		t.Errorf("with no keyring: %v, leaving %v", err, all)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestASecretThatALockedKeyringStillHoldsIsNotSaidToBeErased(t *testing.T) {
	system.MockInit()
	k := Store{Home: t.TempDir()}
	must(t, k.Set(secret.Secret{Name: "bank", Value: "hunter2"}))
	must(t, k.Set(secret.Secret{Name: "mail", App: "mail"}))
	system.MockInitWithError(errors.New("locked"))
	must(t, k.Remove("mail")) // it was never in there
	err := k.Remove("bank")
	if all, _ := k.All(); err == nil || len(all) != 1 {
		t.Errorf("got %v, leaving %v", err, all)
	}
}
