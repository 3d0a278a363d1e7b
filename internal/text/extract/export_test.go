package extract

// Parse reads a file in this process, where the fuzzer can see what it covers.
func Parse(name string, data []byte) (Document, error) {
	return parse(job{Format: formatOf(name)}, data)
}
