package modelsim

import (
	"encoding/json"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/testserver"
)

const dimensions = 256

// embeddings counts each text's words, so texts that share words are close.
func embeddings(w http.ResponseWriter, r *http.Request) {
	var req struct{ Input []string }
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil || len(req.Input) == 0 || slices.Contains(req.Input, "") {
		refuse(w, http.StatusBadRequest, "invalid_request", "input must be a list of non-empty strings")
		return
	}
	var data []object
	for i, text := range req.Input {
		vector := make([]float32, dimensions)
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
			vector[crc32.ChecksumIEEE([]byte(word))%dimensions]++
		}
		data = append(data, object{"object": "embedding", "index": i, "embedding": vector})
	}
	testserver.WriteJSON(w, http.StatusOK, object{"object": "list", "data": data})
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
