package discordsim

import (
	"encoding/json"
	"os"
)

// RecordTo is the environment variable that names a file to which every server appends each REST call, as a line of JSON.
const RecordTo = "DISCORDSIM_RECORD"

// A Recorded is one line of that file. Body is the call's JSON, without any files.
type Recorded struct{ Method, Path, Query, Body string }

func (s *Server) record(c *call) {
	name := os.Getenv(RecordTo)
	if name == "" {
		return
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		defer file.Close()
		err = json.NewEncoder(file).Encode(Recorded{c.Method, c.URL.Path, c.URL.RawQuery, string(c.payload)})
	}
	if err != nil {
		s.violations = append(s.violations, "could not record a call: "+err.Error())
	}
}
