// Command tapir operates an Android phone from a plain instruction.
package main

import (
	"os"

	"github.com/tapir/tapir/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
