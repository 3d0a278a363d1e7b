package extract

// StartPDF compiles the PDF reader, which under the race detector can take
// longer than a document is allowed.
func StartPDF() (release func(), err error) {
	_, err = acquireEngine()
	return releaseEngine, err
}
