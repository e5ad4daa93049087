package cli

import (
	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/phone"
)

func (a *app) connectCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "connect HOST[:PORT]",
		Short: "Connect to a phone over the network",
		Long: "Connect to a phone or an emulator over the network. The port is 5555 unless given.\n" +
			"A phone shows its address under Developer options > Wireless debugging; pair with it once before this.",
		Example: "  tapir connect 192.168.1.20:41234",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			serial, err := phone.Connect(cmd.Context(), "", args[0])
			if err != nil {
				return err
			}
			return a.printOne(phone.Device{Serial: serial, State: "device"}, "Connected. With more than one phone, choose it with -d %s", serial)
		},
	}
}

func (a *app) pairCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pair HOST:PORT CODE",
		Short: "Pair with a phone for wireless debugging",
		Long: "Pair with a phone that has Android 11 or later. Open Developer options > Wireless debugging >\n" +
			"\"Pair device with pairing code\", keep it open, and give the address and code that it shows.",
		Example: "  tapir pair 192.168.1.20:37000 123456",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := phone.Pair(cmd.Context(), "", args[0], args[1]); err != nil {
				return err
			}
			return a.printOne(map[string]string{"paired": args[0]},
				"Paired. If `tapir devices` doesn't list the phone, use `tapir connect` with the address\non the Wireless debugging page: its port is not the pairing one.")
		},
	}
}
