package extract_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/samples"
)

const rulesInHangul = "# 제3조(연차)\n\n제3조(연차) 연차는 15일이다.[^1]\n\n[^1]: 수습은 제외한다.\n\n" +
	"| 구분 | 직급 | 한도 |\n|---|---|---|\n| 국내 | 사원 | |\n| 국내 | 부장 | 90,000원 |"

// In hwpRules, units 13 and 14 are struck out, and 15 and 16 are a tracked deletion.
var (
	hwpLooks = samples.Record(21, 0, "") + samples.Record(21, 0, samples.Fields([46]byte{}, uint32(1<<18)))
	hwpRules = samples.HWPParagraph(0, "제3조(연차) 연차는  101215일이다."+samples.Anchor(17)) +
		samples.Record(68, 1, samples.Fields([]uint32{0, 0, 12, 1, 15, 0})) +
		samples.Record(70, 1, samples.Fields([]uint32{15, 17, 0x11 << 24})) +
		samples.Record(71, 1, "  nf") + samples.Record(72, 2, "") + samples.HWPParagraph(2, "수습은 제외한다.") +
		samples.HWPTable("구분|직급|한도", "국내|사원|", "^|부장|90,000원")
)

func TestHWP(t *testing.T) {
	wantText(t, "plain.hwp", samples.HWP(0, hwpLooks, hwpRules), rulesInHangul)
	wantText(t, "compressed.hwp", samples.HWP(1, hwpLooks, hwpRules), rulesInHangul)
	long := strings.Repeat("가😀", 2000)
	wantText(t, "a long record.hwp", samples.HWP(0, hwpLooks, samples.HWPParagraph(0, long)), long)
}

func hwpxCell(row, column, down, text string) string {
	return `<tc><subList><p><run><t>` + text + `</t></run></p></subList><cellAddr colAddr="` + column + `" rowAddr="` + row +
		`"/><cellSpan colSpan="1" rowSpan="` + down + `"/></tc>`
}

const hwpxLooks = `<charPr id="0"><strikeout shape="NONE"/></charPr><charPr id="1"><strikeout shape="SOLID"/></charPr>`

var hwpxRules = `<p><run charPrIDRef="0"><t>제3조(연차) 연차는 </t></run><run charPrIDRef="1"><t>10</t></run>` +
	`<run charPrIDRef="0"><ctrl><fieldBegin type="CLICK_HERE"><stringParam name="Command">set:1</stringParam></fieldBegin></ctrl>` +
	`<t><deleteBegin/>12<deleteEnd/>15일이다.</t><ctrl><footNote><subList><p><run><t>수습은 제외한다.</t></run></p></subList></footNote></ctrl>` +
	`</run></p><p><run><tbl><tr>` + hwpxCell("0", "0", "1", "구분") + hwpxCell("0", "1", "1", "직급") + hwpxCell("0", "2", "1", "한도") +
	`</tr><tr>` + hwpxCell("1", "0", "2", "국내") + hwpxCell("1", "1", "1", "사원") + hwpxCell("1", "2", "1", "") +
	`</tr><tr>` + hwpxCell("2", "1", "1", "부장") + hwpxCell("2", "2", "1", "90,000원") + `</tr></tbl></run></p>`

func TestHWPX(t *testing.T) {
	wantText(t, "a.hwpx", samples.HWPX(hwpxRules, hwpxLooks), rulesInHangul)
}
