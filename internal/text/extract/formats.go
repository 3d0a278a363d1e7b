package extract

import (
	"bytes"
	"mime"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

type format int

const (
	unsupported format = iota
	textFile
	markdownFile
	jsonFile
	htmlFile
	pdfFile
	officeFile // of any of the programs, since their files are often named for another
	sheetFile
	textPage
	htmlPage
)

// plainText lists the extensions, and the whole names, of logs, data and code. Those of keys and of .env files are not among them.
const plainText = " txt text log out err rst adoc asciidoc org tex srt vtt eml ics diff patch" +
	" jsonl ndjson yaml yml toml ini cfg conf properties xml proto graphql tf hcl lkml" +
	" sql go py js jsx mjs ts tsx vue java kt kts scala gradle c h cc cpp hpp cs rs rb php swift dart lua pl r jl ex exs" +
	" sh bash zsh ps1 bat css scss" +
	" readme license changelog contributing makefile dockerfile "

// binary lists the extensions of files that are surely not text.
const binary = " zip gz tgz bz2 xz zst 7z rar tar jar exe dll so dylib bin dmg iso apk deb rpm class pyc wasm" +
	" sqlite db parquet avro pkl png jpg jpeg gif webp bmp tif tiff heic ico psd ai" +
	" mp3 mpga m4a wav ogg oga opus flac aac amr mp4 mov avi mkv webm ttf otf woff woff2 pages numbers key "

// rotatedLog matches names such as app.log.1 and app.log-20260301.
var rotatedLog = lazy.AnyCase(`\.log[._-]\d[\d._-]*$`)

func listed(list, name string) bool {
	name = strings.ToLower(filepath.Base(name))
	word := name[strings.LastIndexByte(name, '.')+1:]
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

func formatOf(name string) format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return markdownFile
	case ".json":
		return jsonFile
	case ".html", ".htm", ".xhtml":
		return htmlFile
	case ".pdf":
		return pdfFile
	case ".docx", ".docm", ".dotx", ".pptx", ".pptm", ".ppsx", ".hwp", ".hwpx":
		return officeFile
	case ".csv", ".tsv", ".xlsx", ".xlsm":
		return sheetFile
	}
	if listed(plainText, name) || rotatedLog().MatchString(name) {
		return textFile
	}
	return unsupported
}

// Supported reports whether a name is that of a kind of file that [Read] knows.
func Supported(name string) bool { return formatOf(name) != unsupported }

// Possible reports whether [Read] may find text in a file of this name, or else say how to convert it.
func Possible(name string) bool { return Supported(name) || !listed(binary, name) }

// formatFor goes by content where the name says nothing, or is wrong.
func formatFor(name string, data []byte) format {
	named := formatOf(name)
	switch {
	case named == sheetFile:
	case isZip(data), isCompound(data):
		return officeFile
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return pdfFile
	case named == unsupported && slices.Contains([]string{".doc", ".xls", ".ppt", ".rtf"}, strings.ToLower(filepath.Ext(name))):
		return officeFile
	case named == unsupported && Possible(name):
		return textFile
	}
	return named
}

func isZip(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

func isCompound(data []byte) bool { return bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) }

func pageFormatOf(contentType string) format {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	kind, subtype, _ := strings.Cut(mediaType, "/")
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(subtype, w) })
	}
	switch {
	case kind != "text" && kind != "application":
		return unsupported
	case has("html"):
		return htmlPage
	case subtype == "pdf", subtype == "x-pdf":
		return pdfFile
	case has("csv", "tab-separated", "ms-excel"):
		return sheetFile
	case has("officedocument", "ms-word", "msword", "ms-powerpoint", "hwp", "haansoft"), subtype == "zip":
		return officeFile
	case subtype == "plain", has("markdown"):
		return textPage
	case strings.HasSuffix(subtype, "json") && !has("ndjson"):
		return jsonFile
	case kind == "text", has("xml", "yaml", "toml", "ndjson", "javascript"), subtype == "sql", subtype == "x-sh":
		return textFile
	}
	return unsupported
}

// SupportedPage reports whether [ReadPage] takes this Content-Type.
func SupportedPage(contentType string) bool { return pageFormatOf(contentType) != unsupported }
