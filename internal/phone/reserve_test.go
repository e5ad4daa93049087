package phone

import (
	"crypto/rand"
	"errors"
	"testing"

	"github.com/tapir/tapir/internal/problem"
)

func TestASecondRunIsRefusedWhateverItsTemporaryFolder(t *testing.T) {
	second := newRig(t).another()
	t.Setenv("TMPDIR", t.TempDir())
	wantProblem(t, second.Free(), problem.Device, "in use by another run")
}

// Phones are reserved this way on macOS and Windows.
func TestALockFileHasOneHolderAtATime(t *testing.T) {
	name := "tapir-test-" + rand.Text()
	for range 2 {
		release, err := lockFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := lockFile(name); !errors.Is(err, errReserved) {
			t.Errorf("a second try gave %v", err)
		}
		release()
	}
}
