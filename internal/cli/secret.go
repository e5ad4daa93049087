package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/internal/text/textfile"
)

const maxSecret = 2048 // bytes; Windows keeps little more

func (a *app) secretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Keep passwords that models know only by name",
		Long: "A secret is kept in the system's keyring, or given as TAPIR_SECRET_NAME in the environment.\n" +
			"Write {{secret:NAME}} in typed text: the value reaches the field and nothing else.",
	}
	cmd.AddCommand(a.secretSetCommand(), &cobra.Command{
		Use: "list", Short: "List the secrets' names", Args: cobra.NoArgs,
		RunE: withKeyring(func(_ context.Context, k keyring.Store, _ []string) error {
			all, err := k.All()
			if err != nil {
				return err
			}
			return printList(a, all, "NAME\tAPP\tVALUE", "There are no secrets. Store one with: tapir secret set NAME", func(s secret.Secret) []string {
				state := "set"
				if s.Value == "" {
					state = "not available"
				}
				return []string{s.Name, cmp.Or(s.App, "any"), state}
			})
		}),
	}, &cobra.Command{
		Use: "rm NAME", Short: "Erase a secret", Args: cobra.ExactArgs(1),
		RunE: withKeyring(func(_ context.Context, k keyring.Store, args []string) error {
			if err := k.Remove(args[0]); err != nil {
				return err
			}
			return a.printErased(1, "secret")
		}),
	})
	return cmd
}

func withKeyring(use func(context.Context, keyring.Store, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, _, err := home.Load("")
		if err != nil {
			return err
		}
		return use(cmd.Context(), keyring.Store{Home: dir}, args)
	}
}

func (a *app) secretSetCommand() *cobra.Command {
	var stored secret.Secret
	var fromEnvironment bool
	cmd := &cobra.Command{
		Use:     "set NAME",
		Short:   "Store a secret, read from the terminal or from standard input",
		Example: "  tapir secret set bank --app com.example.bank",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return problem.New(problem.Usage, "a value on the command line would stay in the shell's history").Try("Give only the name. Type the value when asked, or pipe it in.")
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: withKeyring(func(ctx context.Context, k keyring.Store, args []string) (err error) {
			stored.Name = args[0]
			if !fromEnvironment {
				if stored.Value, err = a.readSecret(ctx); err != nil {
					return err
				}
			}
			if err := k.Set(stored); err != nil {
				return err
			}
			return a.printOne(stored, "Type it with {{secret:%s}}.", stored.Name)
		}),
	}
	cmd.Flags().StringVar(&stored.App, "app", "", "the `package` of the only app where it may be typed")
	cmd.Flags().BoolVar(&fromEnvironment, "env", false, "store only the name and app; the value will be in TAPIR_SECRET_NAME")
	return cmd
}

func (a *app) readSecret(ctx context.Context) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, 2*maxSecret+8)) }
	if fd := int(os.Stdin.Fd()); a.interactive {
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, state) }() // Ctrl-C would leave the echo off
		defer fmt.Fprintln(a.errOut)
		fmt.Fprint(a.errOut, "Value (not shown): ")
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	typed := make(chan typedLine, 1)
	go func() {
		data, err := read()
		text, decodeErr := textfile.Decode(data)
		typed <- typedLine{strings.TrimRight(text, "\r\n"), cmp.Or(err, decodeErr)}
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case line := <-typed:
		if line.err != nil || line.text == "" || len(line.text) > maxSecret {
			return "", problem.New(problem.Usage, "a secret must be text of 1 to %d bytes", maxSecret).Try("Type it when asked, or pipe it in.")
		}
		return line.text, nil
	}
}
