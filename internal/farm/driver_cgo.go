//go:build cgo

package farm

import _ "github.com/mattn/go-sqlite3" // registers the driver

const driver = "sqlite3"
