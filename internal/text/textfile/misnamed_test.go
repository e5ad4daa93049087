package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
)

func TestAFileThatLooksMeantButIsNeverReadIsRefused(t *testing.T) {
	for files, refused := range map[string]bool{
		"policy.yml": true, "policy.yaml.txt": true, "policy.yaml.yaml": true, "policy": true, "policy.json": true, ".policy.yaml": true,
		"POLICY.YML": true, "policies.yaml": true, "polciy.yaml": true, "policy (1).yaml": true, "tapir-policy.yaml": true,
		"policy.yaml|policy.yml": true,

		"policy.yaml": false, "policy.yaml~": false, "policy.yaml.bak": false, ".policy.yaml.swp": false, "policy-renewal.yaml": false,
		"policy.yaml|policy (1).yaml": false, "policy.yaml|policy.old.yaml": false, "config.yaml|tapir.db": false,
	} {
		folder := t.TempDir()
		for name := range strings.SplitSeq(files, "|") {
			if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		err := Misnamed(filepath.Join(folder, "policy.yaml"))
		if (err != nil) != refused || refused && problem.ClassOf(err) != problem.Usage {
			t.Errorf("%s: %v", files, err)
		}
	}
}
