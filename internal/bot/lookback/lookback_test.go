package lookback

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
)

func TestCueOf(t *testing.T) {
	for want, questions := range map[Cue][]string{
		Plain: {
			"What did we decide about pricing last month?", "Has anyone mentioned the outage?", "remind me what we agreed on for the launch",
			"What was decided about the logo?", "What was our decision on hiring?", "search this channel for the wifi password",
			"Did the team talk about Berlin?", "지난달에 가격 어떻게 하기로 했지?", "우리 배포 일정 뭐라고 결정했어?", "이 채널에서 로고 찾아 줘",
		},
		Named: {"What did Ada say about refunds?", "민준 님이 환불에 대해 뭐라고 했어?"},
		Faint: {"List our decisions on hiring", "Who proposed the theory of relativity?", "얄타 회담의 결론은 무엇인가요?"},
		None: {
			"How many orders did we get last month?", "Which customers did we talk to?", "How many leads have we discussed?",
			"We agreed to meet; write the invitation.", "Should we decide today?", "Post revenue in this channel every Monday",
			"Find revenue by channel", "지난달 채널별 매출 알려 줘", "재미있는 이야기 하나 써 줘", "",
		},
	} {
		for _, q := range questions {
			if got := CueOf(q); got != want {
				t.Errorf("CueOf(%q) = %d, want %d", q, got, want)
			}
		}
	}
}

var now = time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)

func talk() (entries []chat.Entry) {
	for i, line := range []string{
		"04-20 09:00 Ada: Prices are too low, I think.",
		"05-04 09:00 Ada: Should the price go up?",
		"05-04 09:05 김민준: Yes, to 49.",
		"05-04 15:00 Olu: Lunch?",
		"05-10 09:00 Bot: The average price is 31.",
		"05-20 09:00 김민준: 환불정책은 14일로 하기로 했습니다",
		"05-21 09:00 Olu: The price list is on the wiki.",
		"06-02 09:00 Olu: The logo will be green.",
	} {
		at, _ := time.Parse("2006-01-02 15:04", "2026-"+line[:11])
		speaker, text, _ := strings.Cut(line[12:], ": ")
		entries = append(entries, chat.Entry{ID: fmt.Sprint(i), Own: speaker == "Bot", Line: adapters.Line{Speaker: speaker, Time: at, Text: text}})
	}
	return entries
}

func TestSearch(t *testing.T) {
	for question, want := range map[string]string{
		"What did we decide about pricing last month?":  "12 6",
		"What did we decide about pricing?":             "0 12 6",
		"What did Olu say about prices?":                "6 by name",
		"What did we decide about the logo last month?": "7 later",
		"What did we discuss this month?":               "7",
		"What did we decide about hiring?":              "",
		"지난달에 환불은 어떻게 하기로 했지?":                          "5",
		"민준 님이 환불 정책에 대해 뭐라고 했어?":                       "5 by name",
	} {
		found := For(question, now).In(talk())
		got := ""
		for _, passage := range found.Passages {
			for _, e := range passage {
				got += e.ID
			}
			got += " "
		}
		if found.Later {
			got += "later"
		}
		if found.ByName {
			got += "by name"
		}
		if got = strings.TrimSpace(got); got != want {
			t.Errorf("%s found %q, want %q", question, got, want)
		}
	}
}

func TestADecisionOutranksChatter(t *testing.T) {
	entries := []chat.Entry{{ID: "decision", Line: adapters.Line{Time: now.Add(-100 * time.Hour), Text: "Agreed: the price is 49."}}}
	for i := range 20 {
		entries = append(entries, chat.Entry{Line: adapters.Line{Time: now.Add(time.Duration(i-50) * time.Hour), Text: "price, again"}})
	}
	if found := For("What did we decide on price?", now).In(entries); found.Passages[0][0].ID != "decision" || found.More != 21-maxFound {
		t.Errorf("found %+v", found)
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("What did Ada say about 가격 before May?")
	f.Fuzz(func(t *testing.T, question string) {
		CueOf(question)
		for _, passage := range For(question, now).In(talk()).Passages {
			if len(passage) == 0 || passage[0].Own {
				t.Errorf("a passage is %+v", passage)
			}
		}
	})
}
