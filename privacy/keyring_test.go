package privacy_test

import (
	"testing"

	"github.com/tapir/tapir/privacy"
)

func TestCachedSecretsAreReadAgainOnlyAfterAChange(t *testing.T) {
	keyring := privacy.Keyring{Home: t.TempDir()}
	cached := keyring.Cached()
	check := func(want string) {
		t.Helper()
		if all, err := cached.All(); err != nil || len(all) != 1 || all[0].Value != want {
			t.Fatalf("got %+v, %v; want %q", all, err, want)
		}
	}
	set := func() {
		if err := keyring.Set(privacy.Secret{Name: "pin"}); err != nil {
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
