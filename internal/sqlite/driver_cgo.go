//go:build cgo

package sqlite

import (
	"database/sql/driver"

	"github.com/mattn/go-sqlite3"
)

func newDriver() driver.Driver { return &sqlite3.SQLiteDriver{} }
