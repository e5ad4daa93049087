package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
)

// release is set by the Makefile, through the linker.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(release, info.Main.Version, "(devel)")
	}
	return cmp.Or(release, "(devel)")
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and what this build has",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform, pdf := runtime.GOOS+"/"+runtime.GOARCH, linked("github.com/gen2brain/go-fitz")
			terms := "Without the PDF reader; Apache-2.0."
			if pdf {
				terms = "With the PDF reader, MuPDF: this binary may be passed on only under the AGPL-3.0."
			}
			return a.printOne(map[string]any{"version": version(), "go": runtime.Version(), "platform": platform, "pdf": pdf},
				"tapir %s (%s, %s)\n%s", version(), platform, runtime.Version(), terms)
		},
	}
}

func linked(module string) bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return m.Path == module })
}
