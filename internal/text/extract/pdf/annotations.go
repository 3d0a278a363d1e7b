package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/layout"
)

const maxAnnotations = 2000

// annotations are what lies on top of a page.
type annotations struct {
	links    []annotation
	fields   []annotation // those that are filled in, and all boxes to tick
	comments []form.Block
	struck   []layout.Box
}

type annotation struct {
	layout.Box
	label, text string
}

func (f *file) annotations(page requests.Page, v view) (all annotations) {
	count := value(f.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})).Count
	for i := range min(count, maxAnnotations) {
		a := value(f.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})).Annotation
		const unseen = enums.FPDF_ANNOT_FLAG_HIDDEN | enums.FPDF_ANNOT_FLAG_NOVIEW
		if value(f.FPDFAnnot_GetFlags(&requests.FPDFAnnot_GetFlags{Annotation: a})).Flags&unseen == 0 {
			f.annotation(&all, a, v)
		}
		_, _ = f.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: a}) // the file's closing frees it otherwise
	}
	return all
}

func (f *file) annotation(all *annotations, a references.FPDF_ANNOTATION, v view) {
	r := value(f.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: a})).Rect
	found := annotation{Box: v.box(rectOf(r.Left, r.Top, r.Right, r.Bottom))}
	contents := value(f.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: a, Key: "Contents"})).Value
	switch value(f.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: a})).Subtype {
	case enums.FPDF_ANNOT_SUBTYPE_LINK:
		if found.text = f.address(a); found.text != "" {
			all.links = append(all.links, found)
		}
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		if found.label, found.text = f.field(a); found.text != "" {
			all.fields = append(all.fields, found)
		}
	case enums.FPDF_ANNOT_SUBTYPE_FREETEXT: // which is how a form with no fields is filled in
		if found.text = clip.OneLine(contents); found.text != "" {
			all.fields = append(all.fields, found)
		}
	case enums.FPDF_ANNOT_SUBTYPE_STRIKEOUT:
		for i := range value(f.FPDFAnnot_CountAttachmentPoints(&requests.FPDFAnnot_CountAttachmentPoints{Annotation: a})).Count {
			q := value(f.FPDFAnnot_GetAttachmentPoints(&requests.FPDFAnnot_GetAttachmentPoints{Annotation: a, Index: i})).QuadPoints
			all.struck = append(all.struck, v.box(rectOf(q.X1, q.Y1, q.X4, q.Y4)).Union(v.box(rectOf(q.X2, q.Y2, q.X3, q.Y3))))
		}
	case enums.FPDF_ANNOT_SUBTYPE_TEXT, enums.FPDF_ANNOT_SUBTYPE_HIGHLIGHT, enums.FPDF_ANNOT_SUBTYPE_CARET:
		all.comments = append(all.comments, form.Labelled("Comment", form.Text(form.Paragraph, 0, contents))...)
	}
}

func (f *file) address(a references.FPDF_ANNOTATION) string {
	link := value(f.FPDFAnnot_GetLink(&requests.FPDFAnnot_GetLink{Annotation: a})).Link
	action := value(f.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: link})).Action
	if action == nil {
		return ""
	}
	return value(value(f.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: f.doc, Action: *action})).URIPath, nil)
}

// field returns what a form's field is called, if it has been filled in, and what it shows.
func (f *file) field(a references.FPDF_ANNOTATION) (label, text string) {
	if f.form == "" {
		f.form = value(f.FPDFDOC_InitFormFillEnvironment(&requests.FPDFDOC_InitFormFillEnvironment{Document: f.doc, FormFillInfo: noScreen()})).FormHandle
	}
	label = cmp.Or(
		value(f.FPDFAnnot_GetFormFieldAlternateName(&requests.FPDFAnnot_GetFormFieldAlternateName{FormHandle: f.form, Annotation: a})).FormFieldAlternateName,
		value(f.FPDFAnnot_GetFormFieldName(&requests.FPDFAnnot_GetFormFieldName{FormHandle: f.form, Annotation: a})).FormFieldName)
	text = value(f.FPDFAnnot_GetFormFieldValue(&requests.FPDFAnnot_GetFormFieldValue{FormHandle: f.form, Annotation: a})).FormFieldValue
	switch value(f.FPDFAnnot_GetFormFieldType(&requests.FPDFAnnot_GetFormFieldType{FormHandle: f.form, Annotation: a})).FormFieldType {
	case enums.FPDF_FORMFIELD_TYPE_CHECKBOX, enums.FPDF_FORMFIELD_TYPE_RADIOBUTTON:
		if !value(f.FPDFAnnot_IsChecked(&requests.FPDFAnnot_IsChecked{FormHandle: f.form, Annotation: a})).IsChecked {
			return "", clip.OneLine(form.Checkbox(false))
		}
		return label + " (" + text + ")", clip.OneLine(form.Checkbox(true))
	case enums.FPDF_FORMFIELD_TYPE_COMBOBOX, enums.FPDF_FORMFIELD_TYPE_LISTBOX:
		text = cmp.Or(f.chosen(a), text)
	case enums.FPDF_FORMFIELD_TYPE_TEXTFIELD:
		const password = 1 << 13
		if value(f.FPDFAnnot_GetFormFieldFlags(&requests.FPDFAnnot_GetFormFieldFlags{FormHandle: f.form, Annotation: a})).Flags&password != 0 {
			return "", ""
		}
	case enums.FPDF_FORMFIELD_TYPE_PUSHBUTTON, enums.FPDF_FORMFIELD_TYPE_SIGNATURE:
		return "", ""
	default: // the file does not list it among its fields
		own := func(key string) string {
			return value(f.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: a, Key: key})).Value
		}
		label, text = cmp.Or(own("TU"), own("T")), own("V")
	}
	return label, clip.OneLine(text)
}

// chosen returns the options that are selected as they are shown, since their values may be codes.
func (f *file) chosen(a references.FPDF_ANNOTATION) string {
	var labels []string
	for i := range value(f.FPDFAnnot_GetOptionCount(&requests.FPDFAnnot_GetOptionCount{FormHandle: f.form, Annotation: a})).OptionCount {
		if value(f.FPDFAnnot_IsOptionSelected(&requests.FPDFAnnot_IsOptionSelected{FormHandle: f.form, Annotation: a, Index: i})).IsOptionSelected {
			option := value(f.FPDFAnnot_GetOptionLabel(&requests.FPDFAnnot_GetOptionLabel{FormHandle: f.form, Annotation: a, Index: i}))
			labels = append(labels, option.OptionLabel)
		}
	}
	return strings.Join(labels, ", ")
}

// noScreen has the callbacks that PDFium requires of a program that shows forms.
func noScreen() structs.FPDF_FORMFILLINFO {
	return structs.FPDF_FORMFILLINFO{
		FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
		FFI_SetCursor:          func(enums.FXCT) {},
		FFI_SetTimer:           func(int, func(int)) int { return 0 },
		FFI_KillTimer:          func(int) {},
		FFI_GetLocalTime:       func() (never structs.FPDF_SYSTEMTIME) { return never },
		FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
		FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return enums.FPDF_PAGE_ROTATION_NONE },
		FFI_ExecuteNamedAction: func(string) {},
	}
}

func (all annotations) link(at layout.Box) string {
	if i := slices.IndexFunc(all.links, func(l annotation) bool { return l.Holds(at) }); i >= 0 {
		return all.links[i].text
	}
	return ""
}

// words sets each field's value on the page, level with the printed word that is nearest to it.
func (all annotations) words(printed []layout.Word) (values []layout.Word) {
	for _, field := range all.fields {
		w := layout.Word{Box: field.Box, Text: field.text, Size: min(max(field.Bottom-field.Top, 1), 10), Then: layout.Implied}
		w.Bottom = min(field.Bottom, field.Top+2*w.Size) - 0.2*w.Size
		nearest, level := 1e9, layout.Box{Left: -1e9, Top: field.Top, Right: 1e9, Bottom: field.Bottom}
		for _, p := range printed {
			if distance := max(field.Left-p.Right, p.Left-field.Right); level.Holds(p.Box) && distance < nearest {
				nearest, w.Bottom, w.Size = distance, p.Bottom, p.Size
			}
		}
		w.Top, w.Right = w.Bottom-capHeight*w.Size, min(w.Right, w.Left+float64(utf8.RuneCountInString(w.Text))*w.Size/2)
		values = append(values, w)
	}
	return values
}

// blocks lists the values again by the names of their fields, since a label is not always beside its value.
func (all annotations) blocks() []form.Block {
	rows := [][]string{{"Form field", "Value"}}
	for _, field := range all.fields {
		if field.label != "" {
			rows = append(rows, []string{field.label, field.text})
		}
	}
	if len(rows) == 1 {
		return all.comments
	}
	return append(all.comments, form.Block{Kind: form.Table, Rows: rows})
}
