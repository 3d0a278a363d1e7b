package sheet

// ReadHere reads a file in this process, which is quicker and lets the fuzzer see what it covers.
func ReadHere(folder, name string, data []byte, opts Options) (book Book, dsn string, err error) {
	book, err = read(job{Name: name, Options: opts, Folder: folder}, data)
	return book, fileURI(databasePath(folder)), err
}
