package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/phone"
)

func (a *app) appsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "apps",
		Short: "List the phone's apps by label and package",
		Long: "List the apps that the phone's launcher offers. Nothing on the phone is touched.\n" +
			"The first listing reads each label out of its app, which can take a minute; labels are then remembered.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, _, err := a.openPhone(cmd.Context(), "")
			if err != nil {
				return err
			}
			apps, err := p.Apps(cmd.Context(), true)
			if err := cmp.Or(err, p.Close()); err != nil {
				return err
			}
			return printList(a, apps, "LABEL\tPACKAGE", "The phone has no apps.", func(app phone.App) []string {
				return []string{cmp.Or(app.Label, "?"), app.Package}
			})
		},
	}
}
