//go:build !cgo

package sqlite

import (
	"database/sql/driver"

	pure "modernc.org/sqlite"
)

func newDriver() driver.Driver { return &pure.Driver{} }
