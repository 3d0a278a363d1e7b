package slacksim

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/switchboard/switchboard/internal/testserver"
)

type file struct {
	testserver.File
	id     string
	size   int // as declared
	shared *message
}

func (s *Server) addFile(content testserver.File, size int) *file {
	f := &file{File: content, id: s.id("F"), size: size}
	s.files[f.id] = f
	return f
}

func (s *Server) describe(f *file) object {
	return object{"id": f.id, "name": f.Name, "title": f.Name, "size": f.size, "url_private_download": s.web.URL + "/files/" + f.id}
}

func (s *Server) uploadURL(_ *channel, args object) (object, string) {
	size, err := strconv.Atoi(first(args["length"]))
	if err != nil || size < 1 || first(args["filename"]) == "" {
		return nil, "invalid_arguments"
	}
	f := s.addFile(testserver.File{Name: first(args["filename"])}, size)
	return object{"file_id": f.id, "upload_url": s.web.URL + "/upload/" + f.id}, ""
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	body := io.Reader(r.Body)
	if part, _, err := r.FormFile("file"); err == nil {
		defer part.Close()
		body = part
	}
	data, err := io.ReadAll(body)
	s.write(w, r, "upload "+string(data), func() result {
		f := s.files[r.PathValue("id")]
		if err != nil || f == nil || f.Data != nil || len(data) != f.size {
			return result{status: http.StatusBadRequest, body: "wrong file or length"}
		}
		f.Data = data
		return result{status: http.StatusOK, body: "OK"}
	})
}

func (s *Server) completeUpload(c *channel, args object) (object, string) {
	m := s.compose(c, args)
	m.text, m.blocks = first(args["initial_comment"]), as[[]any](args["blocks"])
	if !s.validBlocks(m.blocks) {
		return nil, "invalid_blocks"
	}
	for _, v := range as[[]any](args["files"]) {
		f := s.files[first(as[object](v)["id"])]
		if f == nil || f.Data == nil || f.shared != nil {
			return nil, "file_not_found"
		}
		f.shared, m.files = m, append(m.files, f)
	}
	s.inspect(m.text, m.blocks, object{})
	s.publish(c, m)
	return object{"files": args["files"]}, ""
}

func (s *Server) fileInfo(_ *channel, args object) (object, string) {
	f := s.files[first(args["file"])]
	if f == nil {
		return nil, "file_not_found"
	}
	return object{"file": s.describe(f)}, ""
}

func (s *Server) deleteFile(_ *channel, args object) (object, string) {
	f := s.files[first(args["file"])]
	if f == nil || f.shared == nil {
		return nil, "file_not_found"
	}
	f.shared.deleted = true
	delete(s.files, f.id)
	return object{}, ""
}

func (s *Server) serveDownload(w http.ResponseWriter, r *http.Request) {
	var f *file
	allowed := r.Header.Get("Authorization") == "Bearer "+BotToken
	s.do(func() { f, allowed = s.files[r.PathValue("id")], allowed && slices.Contains(s.scopes, "files:read") })
	switch {
	case !allowed:
		http.Redirect(w, r, "/signin?redir="+url.QueryEscape(r.URL.Path), http.StatusFound)
	case f == nil:
		http.NotFound(w, r)
	default:
		_, _ = w.Write(f.Data) // a client that has left is no fault of the server's
	}
}

func serveSignIn(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "<!DOCTYPE html><title>Sign in | Slack</title>")
}
