package phone

import (
	"bytes"
	"crypto/rand"
	"strings"
)

// divider parts the outputs of commands that share a round trip. It is random, so that no app can put it on its screen.
var divider = "-" + rand.Text()[:10] + "-"

// inOrder is a line that runs commands one after another.
func inOrder(commands ...string) string { return strings.Join(commands, "; echo "+divider+"; ") }

// together is a line that runs commands at the same time, and prints their outputs in order.
// The commands of a pipeline all start at once, and each passes on what it was sent after its own output.
func together(commands ...string) string {
	last := len(commands) - 1
	stages := []string{"{ " + commands[last] + "; }"}
	for i := last - 1; i >= 0; i-- {
		stages = append(stages, "{ "+inOrder(commands[i], "cat")+"; }")
	}
	return strings.Join(stages, " | ")
}

// outputs splits what a line of [inOrder] and [together] printed.
func outputs(stdout []byte) [][]byte { return bytes.Split(stdout, []byte(divider+"\n")) }

// quietly drops the complaints of a list of commands, which a terminal would mix into their output.
func quietly(commands string) string { return "{ " + commands + "; } 2>/dev/null" }

// programOf names a line's main program, and never its arguments, which may be typed text.
func programOf(line string) string {
	if strings.HasPrefix(line, "if ") {
		_, line, _ = strings.Cut(line, "; then ")
	}
	program, _, _ := strings.Cut(strings.TrimLeft(line, "{ "), " ")
	return program
}
