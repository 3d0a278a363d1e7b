package layout_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/layout"
)

// checkNoWordIsLost makes a word or a rule of each four bytes.
func checkNoWordIsLost(t *testing.T, data []byte) {
	var page layout.Page
	for data = data[:min(len(data), 1200)]; len(data) >= 4; data = data[4:] {
		x, y, length := float64(data[1]%32)*16, float64(data[2]%64)*7, float64(data[3])
		switch size := float64(8 + data[3]%3*2); data[0] % 8 {
		case 0:
			page.Rules = append(page.Rules, layout.Box{Left: x, Top: y, Right: x + 2*length, Bottom: y})
		case 1:
			page.Rules = append(page.Rules, layout.Box{Left: x, Top: y, Right: x, Bottom: y + 2*length})
		default:
			width := 4 + length/4
			if data[1] >= 192 { // a font may give its letters no width
				width = 0
			}
			page.Words = append(page.Words, layout.Word{Box: layout.Box{Left: x, Top: y, Right: x + width, Bottom: y + 0.7*size},
				Text: fmt.Sprintf("<%d>", len(page.Words)), Size: size, Then: layout.Gap(data[0] % 3)})
		}
	}
	text := form.Flat(layout.Read(page))
	for _, w := range page.Words {
		if !strings.Contains(text, w.Text) {
			t.Fatalf("%+v is not in %q", w, text)
		}
	}
}

func TestNoWordIsLost(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for n := range 600 {
		data := make([]byte, 2*n)
		_, _ = random.Read(data)
		checkNoWordIsLost(t, data)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x80\x01\x04\x00\x40\x01\x00\x00\x40\x02\x01\x01\x20\x02\x06\x01\x20\x02\x01\x03\x20\x02\x06\x03\x20"))
	f.Fuzz(checkNoWordIsLost)
}
