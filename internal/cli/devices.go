package cli

import (
	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/phone"
)

func (a *app) devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices",
		Short: "List the connected phones, and what any of them needs",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			devices, err := phone.Devices(cmd.Context(), "")
			if err != nil {
				return err
			}
			const none = "No phone is connected. Plug one in with USB debugging on, use `tapir connect` for Wi-Fi, or try -d demo."
			return printList(a, devices, "SERIAL\tMODEL\tSTATE", none, func(d phone.Device) []string {
				state := "ready"
				if d.Remedy != "" {
					state = d.State + ": " + d.Remedy
				}
				return []string{d.Serial, d.Model, state}
			})
		},
	}
}
