package step

// Opening is the step that opens an app, with quotes only if its label needs them.
func Opening(label string) string {
	bare := "open " + label
	if s, err := Parse(bare, nil); err == nil && s.Text == label && Escape(label) == label {
		return bare
	}
	return "open " + Quote(label)
}
