//go:build !cgo

package farm

import _ "modernc.org/sqlite" // registers the driver

const driver = "sqlite"
