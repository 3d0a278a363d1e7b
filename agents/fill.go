package agents

import "strings"

// filled returns the model's text as the person is to read it.
func (l *loop) filled(w Work, text string) (string, Evidence) {
	if l.Fill == nil {
		return text, Evidence{}
	}
	return l.Fill(w, text)
}

// filling returns a function that shows drafts as filled.
func (l *loop) filling(w *Work, show func(Progress)) func(Progress) {
	if l.Fill == nil {
		return show
	}
	var written, shown string
	return func(p Progress) {
		if p.Restart {
			written, shown = "", ""
		}
		written += p.Text
		draft, _ := l.Fill(*w, written)
		added, continues := strings.CutPrefix(draft, shown)
		shown = draft
		p.Text, p.Restart = added, p.Restart || !continues
		if p != (Progress{}) {
			show(p)
		}
	}
}
