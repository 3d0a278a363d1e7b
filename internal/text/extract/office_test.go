package extract_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/samples"
	"github.com/switchboard/switchboard/internal/text/extract"
)

func wantText(t *testing.T, name, data, want string) {
	t.Helper()
	if got := read(t, name, data).Text(); got != want {
		t.Errorf("%s reads as\n%s\nwant\n%s", name, got, want)
	}
}

func styled(properties, text string) string {
	return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

func item(depth int, text string) string {
	return fmt.Sprintf(`<w:p><w:pPr><w:numPr><w:ilvl w:val="%d"/><w:numId w:val="7"/></w:numPr></w:pPr>%s</w:p>`, depth, samples.Run(text))
}

var wordParts = samples.Parts{
	"word/_rels/document.xml.rels": samples.Relations("a styles styles.xml", "b numbering numbering.xml", "c footnotes footnotes.xml",
		"d header header1.xml", "e header header2.xml", "link hyperlink https://example.com/form", "shot image media/1.png"),
	"word/styles.xml": samples.Root("w:styles", `<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>`+
		`<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>`),
	"word/numbering.xml": samples.Root("w:numbering", `<w:abstractNum w:abstractNumId="1">`+
		`<w:lvl w:ilvl="0"><w:start w:val="3"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>`+
		`<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1%2)"/></w:lvl>`+
		`</w:abstractNum><w:num w:numId="7"><w:abstractNumId w:val="1"/></w:num>`),
	"word/footnotes.xml": samples.Root("w:footnotes", `<w:footnote w:id="2">`+samples.Paragraph("Interns get 5.")+`</w:footnote>`),
	"word/header1.xml":   samples.Root("w:hdr", samples.Paragraph("Valid from March")),
	"word/header2.xml":   samples.Root("w:hdr", samples.Paragraph("Valid from March")),
	"word/media/1.png":   samples.PNG(3),
}

func wordPicture(centimetres int) string {
	return fmt.Sprintf(`<w:p><w:r><w:drawing><inline><extent cx="%d" cy="%[1]d"/><blip r:embed="shot"/></inline></w:drawing></w:r></w:p>`,
		centimetres*360_000)
}

var textBox = "<w:txbxContent>" + samples.Paragraph("Call 555") + "</w:txbxContent>"

var wordCases = map[string]struct{ body, want string }{
	"runs inside a number": {"<w:p>" + samples.Run("2") + samples.Run("5 days, 10") + styled(`<w:vertAlign w:val="superscript"/>`, "6") + "</w:p>",
		"25 days, 10^6"},
	"what is no longer said": {"<w:p>" + samples.Run("Due in ") + "<w:del><w:r><w:delText>14</w:delText></w:r></w:del>" +
		"<w:moveFrom>" + samples.Run("15") + "</w:moveFrom>" + styled("<w:strike/>", "16") + styled(`<w:rStyle w:val="Old"/>`, "17") +
		styled("<w:vanish/>", "18") + "<w:ins>" + styled(`<w:strike w:val="0"/>`, "30") + "</w:ins></w:p>", "Due in 30"},
	"a heading in another language": {`<w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr>` + samples.Run("Urlaub") + "</w:p>" +
		samples.Paragraph("25 Tage"), "# Urlaub\n\n25 Tage"},
	"numbers of a list": {item(0, "Ask") + item(1, "early") + item(1, "in writing") + item(0, "Go") + item(1, "far"),
		"3. Ask\n  3a) early\n  3b) in writing\n4. Go\n  4a) far"},
	"a link and a footnote": {`<w:p><w:hyperlink r:id="link">` + samples.Run("this form") +
		`</w:hyperlink><w:r><w:footnoteReference w:id="2"/></w:r></w:p>`, "[this form](https://example.com/form)[^1]\n\n[^1]: Interns get 5."},
	"a text box, once": {"<w:p><w:r><AlternateContent><Choice>" + textBox + "</Choice><Fallback>" + textBox +
		"</Fallback></AlternateContent></w:r></w:p>", "Call 555"},
	"blank, merged and deleted cells": {strings.Replace(samples.Table("Region|City|Limit",
		`<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>`+samples.Paragraph("Europe")+"|Lisbon|", "<w:tcPr><w:vMerge/></w:tcPr><w:p/>|Oslo|265"),
		"</w:tbl>", "<w:tr><w:trPr><w:del/></w:trPr><w:tc>"+samples.Paragraph("Rome")+"</w:tc></w:tr></w:tbl>", 1),
		"| Region | City | Limit |\n|---|---|---|\n| Europe | Lisbon | |\n| Europe | Oslo | 265 |"},
	"a title and a header of two rows": {samples.Table(`<w:tcPr><w:gridSpan w:val="3"/></w:tcPr>`+samples.Paragraph("Hotels"),
		`<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>`+samples.Paragraph("City")+`|<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>`+samples.Paragraph("Limit"),
		"<w:tcPr><w:vMerge/></w:tcPr><w:p/>|Staff|Director", "Oslo|190|265"),
		"Hotels\n\n| City | Limit: Staff | Limit: Director |\n|---|---|---|\n| Oslo | 190 | 265 |"},
	"a table in a cell": {samples.Table("City|Limit", "Seoul|"+samples.Table("Day|EUR", "Sunday|230")),
		"| City | Limit |\n|---|---|\n| Seoul | [inner table 1] |\n\n[inner table 1] Seoul\n\n| Day | EUR |\n|---|---|\n| Sunday | 230 |"},
	"a logo and a screenshot": {wordPicture(2) + wordPicture(12), "[picture 1, not read]"},
}

func TestWord(t *testing.T) {
	for name, c := range wordCases {
		wantText(t, name+".docx", samples.DOCX(c.body, wordParts), "Page header: Valid from March\n\n"+c.want)
	}
}

func TestAPictureIsNamedFetchedAndFilledIn(t *testing.T) {
	parts := samples.Parts{"word/_rels/document.xml.rels": samples.Relations("shot image media/1.png"), "word/media/1.png": samples.PNG(3)}
	data := []byte(samples.DOCX(wordPicture(12), parts))
	doc, err := extract.Read(t.Context(), "a.docx", data)
	if !errors.Is(err, extract.ErrOnlyPictures) || doc.Gaps(t.Context()) != "1 large picture was not read" {
		t.Fatalf("got %+v, %v", doc, err)
	}
	if got, err := extract.Pictures(t.Context(), data, doc.Pictures); err != nil || string(got[0]) != samples.PNG(3) {
		t.Errorf("Pictures = %q, %v", got, err)
	}
	doc.Fill(1, "Code 4471")
	if doc.Text() != "[picture 1]\n\nPicture 1, as a model read it:\nCode 4471" || !strings.HasPrefix(doc.Gaps(t.Context()), "a model read 1") {
		t.Errorf("after Fill: %+v", doc)
	}
}

func box(x, y int, text string) string {
	return fmt.Sprintf(`<sp><spPr><xfrm><off x="%d" y="%d"/><ext cx="900000" cy="300000"/></xfrm></spPr>`+
		`<txBody><p><r><t>%s</t></r><r><rPr strike="sngStrike"/><t>old</t></r></p></txBody></sp>`, x*1_000_000, y*1_000_000, text)
}

func slideCell(attributes, text string) string {
	return "<tc " + attributes + "><txBody><p><r><t>" + text + "</t></r></p></txBody></tc>"
}

var slideTable = "<graphicFrame><graphic><graphicData><tbl><tr>" + slideCell("", "Plan") + slideCell("", "Price") + "</tr><tr>" +
	slideCell(`rowSpan="2"`, "Pro") + slideCell("", "12") + "</tr><tr>" + slideCell(`vMerge="1"`, "") + slideCell("", "120") +
	"</tr></tbl></graphicData></graphic></graphicFrame>"

func TestSlides(t *testing.T) {
	more := samples.Parts{
		"ppt/slides/_rels/slide3.xml.rels": samples.Relations("n notesSlide ../notesSlides/1.xml", "c comments /ppt/c.xml"),
		"ppt/c.xml":                        "<cmLst><cm><text>Check this.</text></cm></cmLst>",
		"ppt/notesSlides/1.xml":            samples.Root("notes", samples.Placeholder("body", "Launch is 4 May.")+samples.Placeholder("sldNum", "1")),
		"ppt/slides/slide2.xml":            `<sld show="0"><cSld><spTree>` + samples.Placeholder("title", "Secret") + "</spTree></cSld></sld>",
	}
	cards := box(2, 2, "20 seats") + box(1, 1, "Basic") + box(2, 1, "Team") + box(1, 2, "5 seats") + "<grpSp>" + box(1, 4, "Ask us") + "</grpSp>"
	deck := samples.PPTX(more, slideTable+samples.Placeholder("title", "Prices"), "", cards)
	wantText(t, "a.pptx", deck, "# slide 1 › Prices\n\n| Plan | Price |\n|---|---|\n| Pro | 12 |\n| Pro | 120 |\n\n"+
		"Speaker's notes: Launch is 4 May.\n\nComment: Check this.\n\n# slide 3\n\n| Basic | Team |\n|---|---|\n| 5 seats | 20 seats |\n\nAsk us")
	if gaps := read(t, "named wrongly.docx", deck).Gaps(t.Context()); gaps != "1 hidden sheet or slide was left out" {
		t.Errorf("gaps = %q", gaps)
	}
}

func TestProtectedAndDamagedFilesNameTheCause(t *testing.T) {
	whole := samples.DOCX(samples.Paragraph("text"), nil)
	for _, c := range []struct{ name, data, want string }{
		{"a.docx", samples.Compound(samples.Parts{"EncryptedPackage": "x"}), "password"},
		{"a.doc", samples.Compound(samples.Parts{"WordDocument": "x"}), "old Office format"},
		{"a.docx", whole[:len(whole)/2], "damaged"},
		{"a.docx", samples.DOCX("<w:p>", nil), "damaged"},
		{"a.docx", samples.DOCX(strings.Repeat("<w:sdt>", 1000)+strings.Repeat("</w:sdt>", 1000), nil), "damaged"},
		{"a.docx", samples.DOCX(strings.Repeat(" ", 161<<20), nil), "unpacks to more than 160 MB"},
		{"a.docx", samples.Zip(samples.Parts{"a.txt": "x"}), "unpack it"},
		{"a.odt", samples.Zip(samples.Parts{"mimetype": "x"}), "OpenDocument"},
		{"a.rtf", `{\rtf1 text}`, "save it as DOCX"},
		{"a.hwp", samples.HWP(2, "", "x"), "password"},
		{"a.hwp", samples.HWP(4, "", "x"), "배포용"},
		{"a.hwp", samples.HWP(0, "", samples.HWPParagraph(0, "text")[:33]), "damaged"},
		{"a.hwp", "HWP Document File V3.00", "Hangul 97"},
		{"a.hwpx", samples.Zip(samples.Parts{"Contents/section0.xml": "x", "META-INF/manifest.xml": "<m><encryption-data/></m>"}), "password"},
	} {
		if err := extract.Check(t.Context(), c.name, []byte(c.data)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error = %v, want %q", c.name, err, c.want)
		}
	}
}
