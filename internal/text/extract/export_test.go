package extract

// Parse reads a file in this process, where the fuzzer can see what it covers. A spreadsheet's rows go in folder.
func Parse(name, folder string, data []byte) (Document, error) {
	return parse(job{Format: formatOf(name), Name: name, Folder: folder}, data)
}
