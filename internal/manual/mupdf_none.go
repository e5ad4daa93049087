//go:build !cgo || nopdf

package manual

func render(string) rendering { return rendering{Fault: notBuilt} }
