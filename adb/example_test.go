package adb_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tapir/tapir/adb"
)

// This asks the only attached phone for its model.
func Example() {
	ctx := context.Background()
	result, err := adb.Client{}.Device("").Shell(ctx, adb.Quote("getprop", "ro.product.model"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Stdout)
}
